#include "core/takeover/heat_stack.h"

#include "base/error.h"
#include "base/text.h"
#include "core/state/state.h"

static void resource_free(gpointer data) {
  HeatResource *resource = data;
  value_unref(resource->listed);
  value_unref(resource->members);
  resource_row_clear(&resource->inherited);
  g_free(resource);
}

void heat_stack_free(HeatStack *heat) {
  heat_api_clear(&heat->api);
  g_ptr_array_unref(heat->stacks);
  g_hash_table_unref(heat->resources);
  value_unref(heat->outputs);
  value_unref(heat->hidden);
  g_clear_pointer(&heat->input, input_free);
  g_free(heat);
}

Value *heat_physical_ids(const Value *resources) {
  g_auto(Builder) ids = {0};
  for (size_t i = 0; i < value_count(resources); i++)
    builder_set(&ids, text_at_key(value_item(resources, i), "resource_name"),
                value_string(text_at_key(value_item(resources, i), "physical_resource_id")));
  return builder_map(&ids);
}

/* After a failure, Heat's objects may follow two templates, and it shows only one. */
static void check_settled(const HeatStack *heat, const char *path, const char *status) {
  bool is_settled = g_str_has_suffix(status, "_COMPLETE") && !g_str_has_prefix(status, "INIT") &&
                    !g_str_has_prefix(status, "SUSPEND") && !g_str_has_prefix(status, "DELETE");
  g_autoptr(Diagnostics) problems = diagnostics_new();
  if (!is_settled)
    diagnostics_error(problems, PROBLEM_REFUSED, NOWHERE, "%s is %s in Heat; %s there first",
                      path ? "it" : "the stack", status,
                      g_str_has_prefix(status, "SUSPEND") ? "resume it" : "let an update complete");
  diagnostics_move(heat->api.engine->diagnostics, problems, path);
}

/* The link ends in stacks/NAME/ID. Only that end is used, so the token goes to no other host. */
static Value *nested_stack_of(const Value *resource) {
  const Value *links = value_get(resource, "links");
  for (size_t i = 0; i < value_count(links); i++) {
    g_auto(GStrv) parts = g_strsplit(text_at_key(value_item(links, i), "href"), "/", -1);
    guint count = g_strv_length(parts);
    if (!value_is_text(value_get(value_item(links, i), "rel"), "nested") || count < 2)
      continue;
    g_autofree char *name = g_uri_unescape_string(parts[count - 2], NULL);
    return value_map_of("name", value_string_take(g_utf8_make_valid(name ? name : "", -1)), "id",
                        value_string(parts[count - 1]), NULL);
  }
  return NULL;
}

static int compare_ages(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data) {
  const Value *first = *(Value *const *)a, *second = *(Value *const *)b;
  int order = strcmp(text_at_key(first, "creation_time"), text_at_key(second, "creation_time"));
  return order ? order
               : strcmp(text_at_key(first, "resource_name"), text_at_key(second, "resource_name"));
}

static Value *names_by_age(const Value *resources) {
  g_auto(Builder) sorted = {0};
  g_auto(Builder) names = {0};
  builder_extend(&sorted, resources);
  g_qsort_with_data(builder_parts(&sorted), (gint)sorted.count, sizeof(Value *), compare_ages,
                    NULL);
  for (size_t i = 0; i < sorted.count; i++)
    builder_add(&names, value_string(text_at_key(builder_parts(&sorted)[i], "resource_name")));
  return builder_list(&names);
}

/* `path` and `owner` are NULL at the root. */
static bool read_tree(HeatStack *heat, const Value *identity, const char *path, HeatResource *owner,
                      GError **error) {
  g_autoptr(Value) shown =
      heat_get(&heat->api, heat_path(identity, NULL, "?resolve_outputs=false"), "stack", error);
  g_autoptr(Value) resources =
      shown ? heat_get(&heat->api, heat_path(identity, NULL, "/resources"), "resources", error)
            : NULL;
  if (!resources)
    return false;
  Value *stack = value_map_of("name", value_string(text_at_key(identity, "name")), "id",
                              value_string(text_at_key(identity, "id")), "path",
                              value_string(path ? path : ""), "updated_time",
                              value_string(text_at_key(shown, "updated_time")), "resources",
                              heat_physical_ids(resources), NULL);
  g_ptr_array_add(heat->stacks, stack);
  check_settled(heat, path, text_at_key(shown, "stack_status"));
  if (owner) {
    owner->child = stack;
    owner->members = names_by_age(resources);
  }
  for (size_t i = 0; i < value_count(resources); i++) {
    const Value *listed = value_item(resources, i);
    g_autoptr(Value) name = value_string(text_at_key(listed, "resource_name"));
    g_autoptr(Value) nested = nested_stack_of(listed);
    g_autofree char *inner = path_join(path, name);
    HeatResource *resource = g_new(HeatResource, 1);
    *resource = (HeatResource){.stack = stack, .listed = value_ref(listed)};
    g_hash_table_insert(heat->resources, g_strdup(inner), resource);
    check_settled(heat, inner, text_at_key(listed, "resource_status"));
    if (nested && !read_tree(heat, nested, inner, resource, error))
      return false;
  }
  return true;
}

static Value *find_root(const HeatStack *heat, const char *name, GError **error) {
  g_autofree char *word = g_uri_escape_string(name, NULL, false);
  g_autoptr(Value) stacks = heat_get(
      &heat->api, g_strconcat("stacks?show_hidden=true&name=", word, NULL), "stacks", error);
  const char *project = text_at_key(heat->api.binding, "project");
  for (size_t i = 0; i < value_count(stacks); i++) {
    const Value *stack = value_item(stacks, i), *owner = value_get(stack, "project");
    if (value_is_text(value_get(stack, "stack_name"), name) &&
        (!owner || value_is_text(owner, project)))
      return value_map_of("name", value_string(name), "id", value_string(text_at_key(stack, "id")),
                          NULL);
  }
  return stacks ? fail_null(error, ERROR_NOT_FOUND, "Heat has no stack %s in the project %s", name,
                            text_at_key(heat->api.binding, "project_name"))
                : NULL;
}

static Value *outputs_of(const Value *shown) {
  const Value *listed = value_get(shown, "outputs");
  g_auto(Builder) outputs = {0};
  for (size_t i = 0; i < value_count(listed); i++)
    if (!value_get(value_item(listed, i), "output_error"))
      builder_set(&outputs, text_at_key(value_item(listed, i), "output_key"),
                  value_ref(value_get(value_item(listed, i), "output_value")));
  return builder_map(&outputs);
}

HeatStack *heat_stack_read(Engine *engine, const char *name, const Value *parameters,
                           GError **error) {
  g_autoptr(HeatStack) heat = g_new0(HeatStack, 1);
  heat->stacks = g_ptr_array_new_with_free_func((GDestroyNotify)value_unref);
  heat->resources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, resource_free);
  g_autoptr(Value) root =
      heat_api_open(&heat->api, engine, NULL, error) ? find_root(heat, name, error) : NULL;
  if (!root || !read_tree(heat, root, NULL, NULL, error))
    return NULL;
  g_autoptr(Value) shown = heat_get(&heat->api, heat_path(root, NULL, NULL), "stack", error);
  if (!shown || !heat_read_input(heat, shown, parameters, error))
    return NULL;
  heat->outputs = outputs_of(shown);
  return g_steal_pointer(&heat);
}
