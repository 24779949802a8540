/* Refusing an output file that would overwrite a database or its key. */
#include "db/sqlite/sqlite.h"

#include "base/draft.h"
#include "base/error.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The database itself, and its side files. */
static const char *const suffixes[] = {"", "-wal", "-shm", "-journal", "-lock"};

/* By name, since it may not exist yet, and by inode, since it may have other names. */
static bool lands_on(const char *destination, const char *path, const char *suffix) {
  g_autofree char *real = file_destination(path);
  g_autofree char *name = g_strconcat(real, suffix, NULL);
  struct stat a = sqlite_stat(destination, "");
  struct stat b = sqlite_stat(name, "");
  return !strcmp(destination, name) || (a.st_ino && is_same_file(&a, &b));
}

/* Never for the database that is open: closing the file would drop SQLite's locks on it. */
static bool is_sqlite_file(const char *path) {
  static const char magic[] = "SQLite format 3";
  char start[sizeof magic];
  int fd = S_ISREG(sqlite_stat(path, "").st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    return false;
  bool is_one =
      read(fd, start, sizeof start) == sizeof start && !memcmp(start, magic, sizeof magic);
  close(fd);
  return is_one;
}

static bool refuse(const char *path, const char *suffix, const char *database, GError **error) {
  return fail(error, ERROR_REFUSED, "cannot write %s: it is %sthe database %s; choose another file",
              path, *suffix ? "a side file of " : "", database);
}

bool store_check_output(const char *location, const char *key_file, const char *path,
                        GError **error) {
  g_autofree char *destination = file_destination(path);
  if (key_file && lands_on(destination, key_file, ""))
    return fail(error, ERROR_REFUSED,
                "cannot write %s: it is the key in HEARTH_KEY_FILE; choose another file", path);
  for (size_t i = 0; !store_is_url(location) && i < G_N_ELEMENTS(suffixes); i++)
    if (lands_on(destination, location, suffixes[i]))
      return refuse(path, suffixes[i], location, error);
  for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
    if (!g_str_has_suffix(destination, suffixes[i]))
      continue;
    g_autofree char *other = g_strndup(destination, strlen(destination) - strlen(suffixes[i]));
    if (is_sqlite_file(other))
      return refuse(path, suffixes[i], other, error);
  }
  return true;
}
