#include "base/git.h"

#include "base/builder.h"
#include "base/file.h"

#define COMMIT_HEADER "# branch.oid "

/* Finds the work tree without running git, so that a run outside a repository starts no process. */
static char *find_top(const char *path) {
  char *folder = g_strdup(path);
  for (char *slash; (slash = strrchr(folder, '/'));) {
    *slash = '\0';
    g_autofree char *mark = g_strconcat(folder, "/.git", NULL);
    if (g_file_test(mark, G_FILE_TEST_EXISTS))
      return folder;
  }
  g_free(folder);
  return NULL;
}

/* Entries that each end in NUL, and then an empty one. */
static char *read_status(const char *top) {
  const char *command[] = {
      "git",          "--no-optional-locks",   "-c",       "core.fsmonitor=false",
      "status",       "--porcelain=v2",        "--branch", "--no-ahead-behind",
      "--no-renames", "--untracked-files=all", "-z",       NULL};
  g_autofree char *entries = NULL;
  int status;
  return g_spawn_sync(*top ? top : "/", (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &entries, NULL,
                      &status, NULL) &&
                 g_spawn_check_wait_status(status, NULL)
             ? g_steal_pointer(&entries)
             : NULL;
}

/* The path is the last field of a changed (1), unmerged (u) or untracked (?) entry. */
static char *path_of_entry(const char *top, const char *entry) {
  int fields = *entry == '1' ? 9 : *entry == 'u' ? 11 : 2;
  g_auto(GStrv) parts = g_strsplit(entry, " ", fields);
  return g_canonicalize_filename(parts[g_strv_length(parts) - 1], *top ? top : "/");
}

Value *git_describe(const char *root, GHashTable *files) {
  g_autofree char *top = find_top(root);
  g_autofree char *entries = top ? read_status(top) : NULL;
  g_autoptr(GHashTable) changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  const char *commit = "";
  for (const char *entry = entries; entry && *entry; entry += strlen(entry) + 1) {
    if (g_str_has_prefix(entry, COMMIT_HEADER))
      commit = entry + strlen(COMMIT_HEADER);
    else if (*entry != '#')
      g_hash_table_add(changed, path_of_entry(top, entry));
  }
  if (!g_ascii_isxdigit(*commit))
    return NULL;
  bool is_dirty = false;
  GHashTableIter each;
  gpointer file;
  for (g_hash_table_iter_init(&each, files); g_hash_table_iter_next(&each, &file, NULL);)
    is_dirty |= paths_cover(changed, file); /* a submodule is listed as its folder */
  g_auto(Builder) fields = {0};
  builder_set(&fields, "commit", value_string(commit));
  builder_set(&fields, "dirty", value_boolean(is_dirty));
  return builder_map(&fields);
}
