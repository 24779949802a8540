#include "core/state/comparison.h"

#include "base/builder.h"
#include "core/state/consumers.h"
#include "templates/input.h"

static Value *action_between(bool was, bool will_be) {
  return value_string(action_names[!was ? ACTION_CREATE : will_be ? ACTION_UPDATE : ACTION_DELETE]);
}

/* So that it is the same in every checkout. */
static char *path_from_template(const FileSet *set, const char *path) {
  if (path_is_in_request(path))
    return input_display_name(path);
  const char *from = value_text(set->template_path);
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == path[i]; i++)
    shared = from[i] == '/' ? i + 1 : shared;
  GString *relative = g_string_new(NULL);
  for (const char *at = from + shared; (at = strchr(at, '/')); at++)
    g_string_append(relative, "../");
  return g_string_free(g_string_append(relative, path + shared), false);
}

static void index_files(GTree *by_name, const FileSet *set) {
  GHashTableIter each;
  gpointer path;
  for (g_hash_table_iter_init(&each, set->files); g_hash_table_iter_next(&each, &path, NULL);)
    g_tree_insert(by_name, path_from_template(set, path), path);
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

Value *compare_files(const FileSet *before, const FileSet *after, Value **changed) {
  g_autoptr(GTree) old_paths = g_tree_new_full(compare_names, NULL, g_free, NULL);
  g_autoptr(GTree) new_paths = g_tree_new_full(compare_names, NULL, g_free, NULL);
  index_files(old_paths, before);
  index_files(new_paths, after);
  g_auto(Builder) files = {0};
  g_auto(Builder) names = {0};
  for (GTreeNode *node = g_tree_node_first(new_paths); node; node = g_tree_node_next(node)) {
    const char *name = g_tree_node_key(node), *path = g_tree_node_value(node);
    const char *old = g_tree_lookup(old_paths, name);
    if (old && g_bytes_equal(g_hash_table_lookup(before->files, old),
                             g_hash_table_lookup(after->files, path)))
      continue;
    add_file(&files, name, old, true);
    builder_set(&names, path, value_string(name));
  }
  for (GTreeNode *node = g_tree_node_first(old_paths); node; node = g_tree_node_next(node))
    if (!g_tree_lookup(new_paths, g_tree_node_key(node)))
      add_file(&files, g_tree_node_key(node), true, false);
  if (changed)
    *changed = builder_map(&names);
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

Value *compare_maps(const Value *before, const Value *after, const GArray *consumers) {
  g_auto(Builder) changes = {0};
  for (size_t i = 0; i < value_count(after); i++)
    add_change(&changes, value_key(after, i), value_lookup(before, value_key(after, i)),
               value_item(after, i), consumers);
  for (size_t i = 0; i < value_count(before); i++)
    if (!value_lookup(after, value_key(before, i)))
      add_change(&changes, value_key(before, i), value_item(before, i), NULL, consumers);
  return builder_list(&changes);
}
