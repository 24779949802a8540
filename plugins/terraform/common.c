#include "plugins/terraform/common.h"

#include <ftw.h>
#include <stdio.h>

const HearthHost *host;

void *refuse(GError **error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(
      error, g_error_new_valist(g_quark_from_static_string("terraform"), 0, format, arguments));
  va_end(arguments);
  return NULL;
}

const HearthValue *make_text(HearthCall *call, const char *text) {
  return host->make_string(call, text, strlen(text));
}

int compare_strings(gconstpointer a, gconstpointer b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

char *cache_path(const char *kind, const char *key) {
  g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "hearth", kind, NULL);
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  g_mkdir_with_parents(folder, 0700);
  return g_build_filename(folder, name, NULL);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *position) {
  (void)remove(path);
  return 0;
}

void remove_tree(const char *path) {
  const int open_folders = 16;
  nftw(path, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
