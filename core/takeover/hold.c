#include "core/takeover/hold.h"

#include "base/json.h"
#include "base/text.h"
#include "core/guests/inherit.h"
#include "core/host/containers.h"
#include "core/host/guest_names.h"

#define HOLD_KEY "OS::Heat" /* no plugin can have this name */

const Value *hold_of(const StackRow *root) {
  const Value *stacks = value_get(root->bindings, HOLD_KEY);
  return value_count(stacks) ? stacks : NULL;
}

bool came_from_heat(const StackRow *root) { return value_get(root->bindings, HOLD_KEY); }

static void set_hold(StackRow *root, Value *stacks) {
  value_replace(&root->bindings, value_map_set(root->bindings, HOLD_KEY, stacks));
}

static Value *list_external(const Stack *stack) {
  g_auto(Builder) names = {0};
  for (guint i = 0; i < stack->instances->len; i++)
    if (stack_instance(stack, i)->row.external)
      builder_add(&names, value_ref(stack_instance(stack, i)->row.name));
  return builder_list(&names);
}

void hold_begin(StackRow *root, const HeatStack *heat, const Stack *tree) {
  g_auto(Builder) stacks = {0};
  for (guint i = 0; i < heat->stacks->len; i++) {
    const Value *stack = heat->stacks->pdata[i];
    const Instance *owner = i ? stack_descend(tree, text_at_key(stack, "path")) : NULL;
    bool scales = owner && container_of(owner->row.implementation) == CONTAINER_SCALING;
    g_auto(Builder) fields = {0};
    builder_extend(&fields, stack);
    builder_set(&fields, "scales", value_boolean(scales));
    builder_set(&fields, "external", list_external(owner ? owner->child : tree));
    builder_add(&stacks, builder_map(&fields));
  }
  set_hold(root, builder_list(&stacks));
}

void hold_end(StackRow *root) { set_hold(root, value_null()); }

typedef struct {
  GPtrArray *policy_urls;
  Builder advice;
} Pointers;

/* A scaling policy taken over from Heat has URLs, but no credential of hearth's. */
static void note_policy(Instance *instance, void *data) {
  const ResourceRow *row = &instance->row;
  if (!value_is_text(row->implementation, SCALING_POLICY_TYPE) || row->guest)
    return;
  for (size_t i = 0; i < value_count(row->attributes); i++)
    if (value_is(value_item(row->attributes, i), VALUE_STRING) &&
        value_item(row->attributes, i)->length)
      g_ptr_array_add(((Pointers *)data)->policy_urls,
                      (gpointer)value_text(value_item(row->attributes, i)));
}

static bool holds_any(const Value *properties, const GPtrArray *urls) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (properties && urls->len)
    json_append(text, properties, JSON_COMPACT);
  for (guint i = 0; i < urls->len; i++)
    if (strstr(text->str, urls->pdata[i]))
      return true;
  return false;
}

static const char *advice_for(const ResourceRow *row, const GPtrArray *policy_urls) {
  if (guest_points_at_heat(row))
    return value_get(row->guest, "takes")
               ? "its URL leads to Heat; replace it before anything waits for it again"
               : "its guest polls Heat; replace it before a deployment is to run there";
  if (value_is_text(row->implementation, SCALING_POLICY_TYPE) && !row->guest &&
      value_has_secret(row->attributes))
    return "its URLs lead to Heat; for new ones, deploy with --signal-url and --replace it";
  return row->token && holds_any(row->properties, policy_urls)
             ? "it signals Heat, until its scaling policy is replaced"
             : NULL;
}

static void note_pointer(Instance *instance, void *data) {
  Pointers *pointers = data;
  const char *advice = advice_for(&instance->row, pointers->policy_urls);
  g_autofree char *path = instance_path(instance);
  if (advice && !instance->row.retired)
    builder_set(&pointers->advice, path, value_string(advice));
}

Value *hold_list_pointers(const Stack *tree) {
  g_autoptr(GPtrArray) urls = g_ptr_array_new();
  Pointers pointers = {.policy_urls = urls};
  stack_foreach(tree, note_policy, &pointers);
  stack_foreach(tree, note_pointer, &pointers);
  return builder_map(&pointers.advice);
}
