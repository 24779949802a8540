#include "core/execute/stand_ins.h"

#include "base/suggest.h"
#include "core/host/guest_names.h"
#include "core/plan/selection.h"

struct StandIns {
  Value *entries;
  gint is_used[]; /* atomic */
};

StandIns *stand_ins_new(const Value *entries) {
  StandIns *stand_ins = g_malloc0(sizeof *stand_ins + value_count(entries) * sizeof(gint));
  stand_ins->entries = value_ref(entries);
  return stand_ins;
}

void stand_ins_free(StandIns *stand_ins) {
  value_unref(stand_ins->entries);
  g_free(stand_ins);
}

static bool entry_names(const StandIns *stand_ins, size_t index, const char *path) {
  g_autoptr(Value) patterns =
      value_list((Value *[]){value_ref(value_key(stand_ins->entries, index))}, 1);
  return patterns_name(patterns, path);
}

bool stand_ins_name(const StandIns *stand_ins, const char *path) {
  for (size_t i = 0; i < value_count(stand_ins->entries); i++)
    if (entry_names(stand_ins, i, path))
      return true;
  return false;
}

bool stand_ins_were_used(const StandIns *stand_ins, size_t index) {
  return g_atomic_int_get(&stand_ins->is_used[index]);
}

/* All the entries for one path, as one. */
static Value *describe(StandIns *stand_ins, const char *path) {
  g_auto(Builder) fields = {0};
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; i < value_count(stand_ins->entries); i++) {
    const Value *entry = value_item(stand_ins->entries, i);
    if (!entry_names(stand_ins, i, path))
      continue;
    g_atomic_int_set(&stand_ins->is_used[i], true);
    builder_extend(&fields, entry);
    builder_extend(&attributes, value_get(entry, "attributes"));
  }
  builder_set(&fields, "attributes", builder_map(&attributes));
  return builder_map(&fields);
}

static void check_among(ResourceCall *call, const Value *name, const Value *declared,
                        const char *what) {
  if (value_lookup(declared, name))
    return;
  g_autofree char *guess = suggest_from(value_text(name), declared);
  call_refuse(&call->call, PROBLEM_TEST, "its stand-in names \"%s\", which is no %s of %s%s",
              value_text(name), what, call->type->api.name, guess);
}

/* Never null, which a test could mistake for a real value. */
static Value *make_up_attribute(const ResourceCall *call, const Value *name) {
  const Value *property = value_lookup(call->fields[HEARTH_FIELD_PROPERTIES], name);
  return value_is_absent(property)
             ? value_string_take(g_strdup_printf("<%s.%s>", call->path, value_text(name)))
             : value_ref(property);
}

static void give_object(ResourceCall *call, const Value *description) {
  const Value *declared = call->type->attributes;
  const Value *given = value_get(description, "attributes");
  const Value *id = value_get(description, "physical_id");
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; i < given->length && !is_deployment_type(call->type->name); i++)
    check_among(call, value_key(given, i), declared, "attribute");
  for (size_t i = 0; i < declared->length; i++)
    builder_put(&attributes, value_key(declared, i),
                make_up_attribute(call, value_key(declared, i)));
  builder_extend(&attributes, given);
  value_replace(&call->fields[HEARTH_FIELD_ATTRIBUTES], builder_map(&attributes));
  if (id)
    resource_call_give(call, HEARTH_FIELD_PHYSICAL_ID, id);
  else if (!call->fields[HEARTH_FIELD_PHYSICAL_ID] || !call->call.is_on_thread)
    value_replace(&call->fields[HEARTH_FIELD_PHYSICAL_ID],
                  value_string_take(g_strdup_printf("<%s>", call->path)));
  if (g_str_equal(call->type->api.name, STACK_REFERENCE_TYPE))
    resource_call_give(call, HEARTH_FIELD_REFERENCE,
                       value_get(call->fields[HEARTH_FIELD_PROPERTIES], "stack"));
  call->has_set_fields = true;
}

/* A whole plan needs the real service, so the test's `replace_on` decides instead. */
static void give_plan(ResourceCall *call, const Value *description) {
  const Value *before = call->fields[HEARTH_FIELD_OLD_PROPERTIES];
  const Value *after = call->fields[HEARTH_FIELD_PROPERTIES];
  const Value *forcing = value_get(description, "replace_on");
  const Value *names = call->type->properties->names;
  g_auto(Builder) decisions = {0};
  for (size_t i = 0; i < value_count(forcing); i++)
    check_among(call, value_item(forcing, i), names, "property");
  for (size_t i = 0; before && i < names->length; i++) {
    const Value *name = value_key(names, i);
    if (value_equal(value_lookup(before, name), value_lookup(after, name), LIKENESS_TYPED))
      continue;
    if (!forcing)
      call_refuse(&call->call, PROBLEM_TEST,
                  "only its provider can tell whether a change of \"%s\" replaces it; give its "
                  "stand-in replace_on, with the properties that do, or []",
                  value_text(name));
    builder_put(
        &decisions, name,
        value_integer(value_holds(forcing, name) ? HEARTH_CHANGE_REPLACE : HEARTH_CHANGE_UPDATE));
  }
  value_replace(&call->decisions, builder_map(&decisions));
}

void stand_in(HearthCall *call) {
  ResourceCall *resource = call->resource;
  g_assert(resource->callback_name && resource->path);
  g_autoptr(Value) description = describe(call->settings->stand_ins, resource->path);
  bool plans_whole = resource->type->api.flags & HEARTH_TYPE_WHOLE_PLAN;
  if (value_get(description, "replace_on") && !plans_whole)
    call_refuse(call, PROBLEM_TEST, "its stand-in has replace_on, but %s decides that itself",
                resource->type->api.name);
  else if (g_str_equal(resource->callback_name, "plan"))
    give_plan(resource, description);
  else if (!g_str_equal(resource->callback_name, "destroy"))
    give_object(resource, description);
}
