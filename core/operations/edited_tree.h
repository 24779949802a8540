/* A stored tree, locked and loaded for an edit. Private to core/operations. */
#pragma once

#include "core/operations/request.h"
#include "core/state/journal.h"

typedef struct {
  Engine *engine;
  Authorship by;
  StackLock *lock;
  Stack *root;
  Journal journal;
} EditedTree;

void edited_tree_clear(EditedTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EditedTree, edited_tree_clear)

/* Without the slash that a shell may add. */
char *path_trim(const char *path);
/* The tree that `path` starts with the name of. */
bool edited_tree_open(EditedTree *tree, Engine *engine, const Request *request, const char *path,
                      GError **error);
/* The current instance at a path that starts with the root's name, or else the newest old one. */
Instance *edited_tree_find(const EditedTree *tree, const char *path, GError **error);
/* A map whose keys are the paths of all that the stack (nullable) holds, from there on: each starts
 * with a slash. */
Value *paths_inside(const Stack *stack);
bool ask_to_edit(const Request *request, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Journals an edit, with this reason. */
void edited_tree_note(EditedTree *tree, Step *step, const char *format, ...) G_GNUC_PRINTF(3, 4);
/* Stores the changes as a deployment of each tree. `second` is nullable. */
bool edited_trees_commit(EditedTree *first, EditedTree *second, const char *command,
                         GError **error);
