#include "core/plan/policy.h"

#include "base/error.h"

struct Policies {
  const CallSettings *settings;
  GPtrArray *all;       /* Policy */
  GPtrArray *undecided; /* the tree policies that have met an unknown */
  GPtrArray *resources; /* Value */
  GHashTable *places;   /* path to its place in `resources`, from 1 */
};

Policies *policies_load(Engine *engine, const Value *plugins, GError **error) {
  g_autoptr(Policies) policies = g_new(Policies, 1);
  policies->settings = &engine->config.settings;
  policies->all = g_ptr_array_new();
  policies->undecided = g_ptr_array_new();
  policies->resources = g_ptr_array_new_with_free_func((GDestroyNotify)value_unref);
  policies->places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < value_count(plugins); i++) {
    const Plugin *plugin = host_load(engine->host, value_text(value_item(plugins, i)), error);
    if (!plugin)
      return NULL;
    if (!plugin->policies->len)
      return fail_null(error, ERROR_PLUGIN, "the plugin %s has no policy", plugin->about.name);
    g_ptr_array_extend(policies->all, plugin->policies, NULL, NULL);
  }
  return g_steal_pointer(&policies);
}

void policies_free(Policies *policies) {
  g_ptr_array_unref(policies->all);
  g_ptr_array_unref(policies->undecided);
  g_ptr_array_unref(policies->resources);
  g_hash_table_unref(policies->places);
  g_free(policies);
}

/* Tells whether it met an unknown. */
static bool ask(const Policies *policies, const Policy *policy, const Value *subject, Place place,
                Diagnostics *problems) {
  bool is_tree = subject->kind == VALUE_LIST;
  void (*callback)(HearthCall *, const Value *) = is_tree ? policy->api.tree : policy->api.resource;
  if (!callback)
    return false;
  g_auto(HearthCall) call;
  call_init(&call, policies->settings, policy->plugin, PROBLEM_POLICY);
  call.callee = policy->api.name;
  call_run(&call, &(Callback){.check = callback, .value = subject});
  /* An unknown elsewhere in the tree must not delay a verdict on what is known. */
  call.failed_on_known |= is_tree && call.failure;
  call_report(&call, place, policy->api.name, problems);
  return call.met_unknown;
}

static void ask_of_tree(Policies *policies, const GPtrArray *asked, Diagnostics *problems) {
  g_auto(Builder) items = {0};
  for (guint i = 0; i < policies->resources->len; i++)
    builder_add(&items, value_ref(policies->resources->pdata[i]));
  g_autoptr(Value) resources = builder_list(&items);
  GPtrArray *undecided = g_ptr_array_new();
  for (guint i = 0; i < asked->len; i++) {
    Policy *policy = asked->pdata[i];
    if (ask(policies, policy, resources, NOWHERE, problems))
      g_ptr_array_add(undecided, policy);
  }
  g_ptr_array_unref(policies->undecided);
  policies->undecided = undecided;
}

void policies_ask_tree(Policies *policies, Diagnostics *problems) {
  ask_of_tree(policies, policies->all, problems);
}

static Value *describe(const Step *step, const ResourceRow *row) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "path", value_string(step->path));
  builder_set(&fields, "type", value_ref(row->implementation));
  builder_set(&fields, "action", value_string(action_names[step->action]));
  builder_set(&fields, "destructive", value_boolean(step_destroys(step)));
  builder_set(&fields, "properties",
              row->properties ? value_ref(row->properties) : value_empty_map());
  return builder_map(&fields);
}

/* Takes `resource`, and gives the one that it replaces, or NULL. */
static Value *remember(Policies *policies, const char *path, Action action, Value *resource) {
  g_autofree char *key = g_strconcat(action == ACTION_DELETE ? "-" : "+", path, NULL);
  guint known = GPOINTER_TO_UINT(g_hash_table_lookup(policies->places, key));
  Value *before = known ? policies->resources->pdata[known - 1] : NULL;
  if (known) {
    policies->resources->pdata[known - 1] = resource;
  } else {
    g_ptr_array_add(policies->resources, resource);
    g_hash_table_insert(policies->places, g_steal_pointer(&key),
                        GUINT_TO_POINTER(policies->resources->len));
  }
  return before;
}

void policies_note_kept(Policies *policies, const Instance *instance) {
  g_autofree char *path = instance->row.physical_id ? instance_path(instance) : NULL;
  if (path)
    value_unref(
        remember(policies, path, ACTION_SAME, describe(&(Step){.path = path}, &instance->row)));
}

void policies_ask_resource(Policies *policies, const Step *step, const ResourceRow *row,
                           bool applies, Place place, Diagnostics *problems) {
  Value *resource = describe(step, row);
  g_autoptr(Value) before = remember(policies, step->path, step->action, resource);
  for (guint i = 0; i < policies->all->len; i++)
    ask(policies, policies->all->pdata[i], resource, place, problems);
  /* Every tree policy is asked again about a resource that the preview could not see. */
  if (applies && (!before || (value_has_unknown(before) && policies->undecided->len)))
    ask_of_tree(policies, before ? policies->undecided : policies->all, problems);
}
