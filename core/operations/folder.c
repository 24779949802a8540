/* The folder in which a stack's commands and providers run, and its relative paths start. */
#include "core/operations/context.h"

#include <sys/stat.h>

static bool is_same_folder(const char *a, const char *b) {
  struct stat first, second;
  return !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/* A missing folder may come back, as a mount does, so the fallback folder is not stored. */
void operation_choose_folder(Operation *operation, bool tells) {
  const Request *request = operation->request;
  const Value *stored = operation->root->row.folder;
  g_autofree char *current = g_get_current_dir();
  const char *here = request->folder && request->dispatcher ? request->folder : current;
  if (request->workdir || !value_is(stored, VALUE_STRING)) {
    operation->folder = value_string(request->workdir ? request->workdir : here);
    return;
  }
  bool is_gone = !g_file_test(value_text(stored), G_FILE_TEST_EXISTS) &&
                 g_file_test(here, G_FILE_TEST_IS_DIR) && g_utf8_validate(here, -1, NULL);
  operation->folder = is_gone ? value_string(here) : value_ref(stored);
  if (tells && is_gone)
    observer_notify(&request->observer,
                    "The folder of %s, %s, is gone. Commands, providers and relative paths use %s "
                    "this time; --workdir makes that last.",
                    request->stack, value_text(stored), here);
  else if (tells && !value_is_text(stored, here) && !is_same_folder(value_text(stored), here))
    observer_notify(&request->observer,
                    "Commands, providers and relative paths use the folder of %s, %s; --workdir "
                    "changes it.",
                    request->stack, value_text(stored));
}
