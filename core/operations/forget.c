/* forget: drops a resource or a stack from the state, and leaves its objects as they are. */
#include "core/operations/edits.h"

#include "core/operations/edited_tree.h"
#include "core/state/consumers.h"
#include "core/state/transitions.h"

#include <string.h>

static void add_paths(Builder *paths, const char *outer, const Stack *stack) {
  g_autoptr(Value) inside = paths_inside(stack);
  for (size_t i = 0; i < inside->length; i++)
    builder_add(paths,
                value_string_take(g_strconcat(outer, value_text(value_key(inside, i)), NULL)));
}

static void note_forgotten(Instance *instance, void *tree) {
  g_auto(Step) step = step_of_edit(EDIT_FORGET, instance);
  edited_tree_note(tree, &step, "forgotten; no object was touched");
}

static void note_with_contents(EditedTree *tree, Instance *instance) {
  note_forgotten(instance, tree);
  if (instance->child)
    stack_foreach(instance->child, note_forgotten, tree);
}

/* Old instances go too, since the next deployment would delete their objects. */
static bool forget_resource(EditedTree *tree, const char *path, Builder *paths, GError **error) {
  Instance *instance = edited_tree_find(tree, path, error);
  if (!instance)
    return false;
  add_paths(paths, path, instance->child);
  for (Instance *each; (each = stack_newest(instance->stack, instance->row.name));) {
    note_with_contents(tree, each);
    transition_vanish(&tree->journal, each);
  }
  return true;
}

static bool forget_stack(EditedTree *tree, const char *path, Builder *paths, GError **error) {
  add_paths(paths, path, tree->root);
  stack_foreach(tree->root, note_forgotten, tree);
  journal_remove_stack(&tree->journal, tree->root);
  return consumers_refuse(tree->engine->store, tree->root->row.name, "forgotten", error);
}

Value *edit_forget(Engine *engine, const Request *request, const char *given, GError **error) {
  g_autofree char *path = path_trim(given);
  g_auto(EditedTree) tree = {0};
  g_auto(Builder) paths = {0};
  bool is_root = !strchr(path, '/');
  builder_add(&paths, value_string(path));
  if (!edited_tree_open(&tree, engine, request, path, error) ||
      !(is_root ? forget_stack : forget_resource)(&tree, path, &paths, error))
    return NULL;
  g_autofree char *more =
      paths.count > 1 ? g_strdup_printf(", with the %zu in it", paths.count - 1) : g_strdup("");
  return ask_to_edit(request, error,
                     "The objects will stay, and hearth will no longer know them. Forget %s%s",
                     path, more) &&
                 edited_trees_commit(&tree, NULL, "forget", error)
             ? builder_list(&paths)
             : NULL;
}
