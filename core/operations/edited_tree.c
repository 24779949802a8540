#include "core/operations/edited_tree.h"

#include "base/error.h"
#include "base/suggest.h"
#include "core/state/load.h"

#include <string.h>

void edited_tree_clear(EditedTree *tree) {
  journal_clear(&tree->journal);
  g_clear_pointer(&tree->root, stack_unref);
  g_clear_pointer(&tree->lock, stack_lock_release);
}

char *path_trim(const char *path) {
  return g_strndup(path, strlen(path) - g_str_has_suffix(path, "/"));
}

bool edited_tree_open(EditedTree *tree, Engine *engine, const Request *request, const char *path,
                      GError **error) {
  g_autofree char *name = root_name_of(path);
  tree->engine = engine;
  tree->by = request->by;
  if (!engine_store(engine, STORE_WRITE, error) ||
      !(tree->lock = request_take_lock(engine, request, name, error)) ||
      !store_begin(engine->store, false, error))
    return false;
  tree->root = stack_open(engine, name, error);
  journal_init(&tree->journal, tree->root);
  return store_end(engine->store, tree->root && stack_load(engine, tree->root, error), error);
}

Instance *edited_tree_find(const EditedTree *tree, const char *path, GError **error) {
  const char *last = strrchr(path, '/');
  const char *first = strchr(path, '/');
  g_autofree char *inner = g_strndup(first + 1, last > first ? last - first - 1 : 0);
  const Instance *owner = last > first ? stack_descend(tree->root, inner) : NULL;
  const Stack *stack = last == first ? tree->root : owner ? owner->child : NULL;
  g_autoptr(Value) name = value_string(last + 1);
  Instance *found = stack ? stack_current(stack, name) : NULL;
  if (found || (stack && (found = stack_newest(stack, name))))
    return found;
  Suggestion guess = {.wanted = last + 1};
  for (guint i = 0; stack && i < stack->instances->len; i++)
    suggestion_offer(&guess, value_text(stack_instance(stack, i)->row.name));
  g_autofree char *advice = suggestion_text(&guess);
  return fail_null(error, ERROR_NOT_FOUND, "there is no resource %s%s", path, advice);
}

static void add_paths(Builder *paths, const Stack *stack, const char *outer) {
  for (guint i = 0; stack && i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    g_autofree char *path = path_join(outer, instance->row.name);
    builder_set(paths, path, NULL);
    add_paths(paths, instance->child, path);
  }
}

Value *paths_inside(const Stack *stack) {
  g_auto(Builder) paths = {0};
  add_paths(&paths, stack, "");
  return builder_map(&paths);
}

bool ask_to_edit(const Request *request, GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *question = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  const Observer *observer = &request->observer;
  return !observer->agree || observer->agree(observer->data, question) ||
         fail(error, ERROR_REFUSED, "not confirmed; nothing was changed");
}

void edited_tree_note(EditedTree *tree, Step *step, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *reason = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  step_add_reason(step, "%s", reason);
  journal_edit(&tree->journal, step, step->old ? &step->old->row : &(ResourceRow){0},
               (Status){VERB_UPDATE, PHASE_COMPLETE});
}

static bool store_edit(EditedTree *tree, const char *command, GError **error) {
  Journal *journal = &tree->journal;
  g_autoptr(Value) counts = counts_to_value((size_t[ACTION_COUNT]){0});
  Opening opening = {command, tree->root->saving.is_removed ? VERB_DELETE : VERB_UPDATE,
                     .ends_at_once = true, .by = tree->by};
  if (!tree->root->saving.is_removed) /* so that its revision moves on */
    journal_save_stack(journal, tree->root);
  return (journal_begin(journal, tree->engine->store, &opening) &&
          journal_end(journal, NULL, counts)) ||
         fail(error, ERROR_DATABASE, "%s", journal->error->message);
}

bool edited_trees_commit(EditedTree *first, EditedTree *second, const char *command,
                         GError **error) {
  first->journal.leaves_open = second;
  if (second)
    second->journal.is_in_transaction = true;
  return store_edit(first, command, error) && (!second || store_edit(second, command, error));
}
