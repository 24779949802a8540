#include "core/operations/review.h"

#include "core/state/consumers.h"
#include "core/state/load.h"

#include <string.h>

static Value *action_between(bool was, bool will_be) {
  return value_string(action_names[!was ? ACTION_CREATE : will_be ? ACTION_UPDATE : ACTION_DELETE]);
}

/* So that it is the same in every checkout. */
static char *path_from_template(const Input *input, const char *path) {
  if (path_is_sent(path))
    return input_display_name(path);
  const char *from = value_text(input->template_path);
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == path[i]; i++)
    shared = from[i] == '/' ? i + 1 : shared;
  GString *relative = g_string_new(NULL);
  for (const char *at = from + shared; (at = strchr(at, '/')); at++)
    g_string_append(relative, "../");
  return g_string_free(g_string_append(relative, path + shared), false);
}

static void index_files(GTree *by_name, const Input *input) {
  GHashTableIter each;
  gpointer path;
  for (g_hash_table_iter_init(&each, input->files); g_hash_table_iter_next(&each, &path, NULL);)
    g_tree_insert(by_name, path_from_template(input, path), path);
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data) {
  return strcmp(a, b);
}

static void add_file(Builder *files, const char *name, bool was, bool will_be) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "path", value_string(name));
  builder_set(&fields, "action", action_between(was, will_be));
  builder_add(files, builder_map(&fields));
}

Value *review_files(Operation *operation, GError **error) {
  const Input *input = operation->request->input;
  int64_t stored_id = operation->root->row.input_id;
  if (!input || !stored_id)
    return value_empty_list();
  g_autoptr(Input) stored = input_load(operation->engine->store, stored_id, error);
  if (!stored)
    return NULL;
  g_autoptr(GTree) before = g_tree_new_full(compare_names, NULL, g_free, NULL);
  g_autoptr(GTree) after = g_tree_new_full(compare_names, NULL, g_free, NULL);
  index_files(before, stored);
  index_files(after, input);
  g_auto(Builder) files = {0};
  g_auto(Builder) changed = {0};
  for (GTreeNode *node = g_tree_node_first(after); node; node = g_tree_node_next(node)) {
    const char *name = g_tree_node_key(node), *path = g_tree_node_value(node);
    const char *old = g_tree_lookup(before, name);
    if (old && g_bytes_equal(g_hash_table_lookup(stored->files, old),
                             g_hash_table_lookup(input->files, path)))
      continue;
    add_file(&files, name, old, true);
    builder_set(&changed, path, value_string(name));
  }
  for (GTreeNode *node = g_tree_node_first(before); node; node = g_tree_node_next(node))
    if (!g_tree_lookup(after, g_tree_node_key(node)))
      add_file(&files, g_tree_node_key(node), true, false);
  operation->changed_files = builder_map(&changed);
  return builder_list(&files);
}

static void add_change(Builder *changes, const Value *name, const Value *before, const Value *after,
                       const GArray *consumers) {
  if (before && after && !value_has_unknown(after) && value_equal(before, after, LIKENESS_TYPED))
    return;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "name", value_ref(name));
  builder_set(&fields, "action", action_between(before, after));
  builder_set(&fields, "certain", value_boolean(!before || !value_has_unknown(after)));
  builder_set(&fields, "before", value_derived(value_ref(before), after));
  builder_set(&fields, "after", value_ref(after));
  if (consumers)
    builder_set(&fields, "consumers", consumers_reading(consumers, name));
  builder_add(changes, builder_map(&fields));
}

static Value *compare_maps(const Value *before, const Value *after, const GArray *consumers) {
  g_auto(Builder) changes = {0};
  for (size_t i = 0; i < value_count(after); i++)
    add_change(&changes, value_key(after, i), value_lookup(before, value_key(after, i)),
               value_item(after, i), consumers);
  for (size_t i = 0; i < value_count(before); i++)
    if (!value_lookup(after, value_key(before, i)))
      add_change(&changes, value_key(before, i), value_item(before, i), NULL, consumers);
  return builder_list(&changes);
}

Value *review_preview(const Operation *operation, const Value *files, bool removes_stack) {
  const StackRow *stored = &operation->root->row;
  const Outcome *outcome = operation->outcome;
  g_autoptr(GArray) none = g_array_new(false, false, sizeof(Consumer));
  g_auto(Builder) parts = {0};
  builder_set(&parts, "outputs",
              compare_maps(stored->outputs, removes_stack ? NULL : outcome->outputs,
                           operation->consumers ? operation->consumers : none));
  builder_set(&parts, "parameters",
              stored->parameters ? compare_maps(stored->parameters, outcome->parameters, NULL)
                                 : value_empty_list());
  builder_set(&parts, "files", value_ref(files));
  return builder_map(&parts);
}
