#include "core/takeover/agreement.h"

#include "base/text.h"

typedef struct {
  const HeatStack *heat;
  GError *error;
} Check;

/* A resource that Heat has, but the template does not produce, would be left unmanaged. */
static void report_unmatched(const HeatStack *heat) {
  g_autoptr(GList) paths =
      g_list_sort(g_hash_table_get_keys(heat->resources), (GCompareFunc)strcmp);
  for (const GList *path = paths; path; path = path->next) {
    g_autoptr(Diagnostics) problems = diagnostics_new();
    if (!heat_resource(heat, path->data)->is_claimed)
      diagnostics_error(problems, PROBLEM_REFUSED, NOWHERE,
                        "Heat has this resource, but the stack's template does not define it; "
                        "update the stack in Heat first");
    diagnostics_move(heat->api.engine->diagnostics, problems, path->data);
  }
}

/* The first given parameter that is in our text and not in Heat's; NULL if there is none. */
static const Value *find_mistyped(const Value *hidden, const Value *ours, const Value *heats) {
  for (size_t i = 0; i < hidden->length; i++) {
    const char *given = value_text(value_item(hidden, i));
    if (strstr(value_text(ours), given) && !strstr(value_text(heats), given))
      return value_key(hidden, i);
  }
  return NULL;
}

/* Reports secrets that differ from Heat's. A UUID is skipped: Heat has a config's id where hearth
 * has its text. */
static void compare_secret(const HeatStack *heat, const Value *property, const Value *ours,
                           const Value *heats, Diagnostics *problems) {
  if (!value_has_secret(ours) || !value_is(heats, ours->kind) ||
      value_equal(ours, heats, LIKENESS_TYPED))
    return;
  for (size_t i = 0; i < value_count(ours); i++)
    compare_secret(heat, property, value_item(ours, i),
                   ours->kind == VALUE_MAP ? value_lookup(heats, value_key(ours, i))
                   : value_count(ours) == value_count(heats) ? value_item(heats, i)
                                                             : NULL,
                   problems);
  if (ours->kind != VALUE_STRING || g_uuid_string_is_valid(value_text(heats)))
    return;
  const Value *mistyped = find_mistyped(heat->hidden, ours, heats);
  if (mistyped)
    diagnostics_error(
        problems, PROBLEM_PARAMETER, NOWHERE,
        "Heat deployed properties.%s with another value of the parameter \"%s\" than the one given",
        value_text(property), value_text(mistyped));
  else
    diagnostics_warn(
        problems, PROBLEM_PARAMETER, NOWHERE,
        "properties.%s is not what Heat deployed; check the hidden parameters that it is made from",
        value_text(property));
}

/* A mistyped password would be stored as if the object had it. */
static void check_secrets(Instance *instance, void *data) {
  Check *check = data;
  g_autofree char *path = instance_path(instance);
  const HeatResource *resource = heat_resource(check->heat, path);
  const Value *ours = resource ? resource->inherited.properties : NULL;
  if (check->error || instance->child || !value_has_secret(ours))
    return;
  g_autoptr(Value) heats =
      heat_stored_properties(&check->heat->api, resource->stack, resource->listed, &check->error);
  g_autoptr(Diagnostics) problems = diagnostics_new();
  for (size_t i = 0; i < value_count(ours); i++)
    compare_secret(check->heat, value_key(ours, i), value_item(ours, i),
                   value_lookup(heats, value_key(ours, i)), problems);
  diagnostics_move(check->heat->api.engine->diagnostics, problems, path);
}

static void compare_outputs(const HeatStack *heat, const Value *outputs) {
  for (size_t i = 0; i < heat->outputs->length; i++) {
    const Value *name = value_key(heat->outputs, i), *ours = value_lookup(outputs, name);
    g_autoptr(Value) heats =
        value_with_secrecy(value_item(heat->outputs, i), value_has_secret(ours));
    g_autofree char *here = text_describe(ours ? ours : value_null());
    g_autofree char *there = text_describe(heats);
    if (!value_equal(ours, heats, LIKENESS_LOOSE))
      diagnostics_warn(heat->api.engine->diagnostics, PROBLEM_OUTPUT, NOWHERE,
                       "the output \"%s\" differs: it is %s here, and %s in Heat", value_text(name),
                       here, there);
  }
}

bool heat_check_agreement(const HeatStack *heat, const Stack *tree, GError **error) {
  Check check = {heat, NULL};
  report_unmatched(heat);
  if (heat->hidden->length)
    stack_foreach(tree, check_secrets, &check);
  compare_outputs(heat, tree->row.outputs);
  if (check.error)
    g_propagate_error(error, check.error);
  return !check.error;
}
