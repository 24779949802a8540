#include "plugins/local/version.h"

#include "plugins/local/disk.h"

enum { LONGEST_DIGESTED = 1 << 20 };

const HearthValue *version_of(HearthCall *call, mode_t mode, const char *body, size_t length) {
  if (length > LONGEST_DIGESTED)
    return NULL;
  g_autofree char *digest =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)body, length);
  g_autofree char *version = g_strdup_printf("%o:%s", mode, digest);
  return make_text(call, version);
}

const HearthValue *version_on_disk(HearthCall *call, const char *path) {
  struct stat found;
  if (lstat(path, &found) < 0)
    return NULL;
  if (S_ISDIR(found.st_mode))
    return version_of(call, found.st_mode, "", 0);
  if (S_ISLNK(found.st_mode)) {
    g_autofree char *target = g_file_read_link(path, NULL);
    return target ? version_of(call, found.st_mode, target, strlen(target)) : NULL;
  }
  g_autoptr(GString) content = g_string_new(NULL);
  return S_ISREG(found.st_mode) && found.st_size <= LONGEST_DIGESTED &&
                 !disk_read_file(path, LONGEST_DIGESTED, content)
             ? version_of(call, found.st_mode, content->str, content->len)
             : NULL;
}
