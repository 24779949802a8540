#include "base/file.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe may keep us waiting for ever. Gives false if the run is interrupted. */
static bool await_input(int fd, const Budget *budget) {
  const int milliseconds = 100;
  while (poll(&(struct pollfd){fd, POLLIN, 0}, 1, milliseconds) <= 0)
    if (budget_interruption(budget))
      return false;
  return true;
}

/* Reads until the end or until `out` is beyond the limit; gives 0 or an errno. */
static int read_into(GString *out, int fd, const struct stat *status, const Limits *limits) {
  size_t expected = status->st_size;
  while (out->len <= limits->file_bytes) {
    if (!S_ISREG(status->st_mode) && !await_input(fd, limits->budget))
      return ECANCELED;
    size_t had = out->len;
    size_t room = had <= expected ? expected + 1 - had : MAX(had, 4096);
    g_string_set_size(out, had + room);
    ssize_t got = read(fd, out->str + had, room);
    int cause = errno;
    g_string_truncate(out, had + MAX(got, 0));
    if (got == 0)
      break;
    if (got < 0 && cause != EINTR && cause != EAGAIN)
      return cause;
  }
  return 0;
}

GBytes *file_read(const char *path, const Limits *limits, GError **error) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  struct stat status = {0};
  int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  int cause = fd < 0 || fstat(fd, &status) < 0 ? errno : 0;
  if (!cause && (uint64_t)status.st_size <= limits->file_bytes)
    cause = read_into(bytes, fd, &status, limits);
  if (fd >= 0)
    close(fd);
  if (!cause && MAX((uint64_t)status.st_size, bytes->len) <= limits->file_bytes)
    return g_string_free_to_bytes(g_steal_pointer(&bytes));

  g_autofree char *name = file_display_name(path);
  if (cause == ECANCELED)
    return fail_null(error, ERROR_FAILED, "%s while waiting for %s",
                     budget_interruption(limits->budget), name);
  if (cause)
    return fail_null(error, ERROR_NOT_FOUND, "cannot read %s: %s", name, g_strerror(cause));
  g_autofree char *size = g_format_size_full(limits->file_bytes, G_FORMAT_SIZE_IEC_UNITS);
  return fail_null(error, ERROR_LIMIT,
                   "%s is larger than the limit of %s; --max-file-size raises it", name, size);
}

char *file_display_name(const char *path) {
  g_autofree char *here = g_get_current_dir();
  size_t length = strlen(here);
  bool is_below = !strncmp(path, here, length) && path[length] == '/';
  return g_utf8_make_valid(is_below ? path + length + 1 : path, -1);
}

bool file_write_all(int fd, const char *bytes, size_t length) {
  for (size_t done = 0; done < length;) {
    ssize_t written = write(fd, bytes + done, length - done);
    if (written < 0 && errno != EINTR)
      return false;
    done += MAX(written, 0);
  }
  return true;
}

bool file_write_private(const char *path, const char *bytes, size_t length, GError **error) {
  struct stat status;
  int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  bool ok =
      fd >= 0 && fstat(fd, &status) == 0 && (!S_ISREG(status.st_mode) || fchmod(fd, 0600) == 0);
  ok = ok && file_write_all(fd, bytes, length);
  int cause = ok ? 0 : errno;
  if (fd >= 0 && close(fd) < 0 && ok)
    cause = errno;
  return !cause || fail(error, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(cause));
}

GHashTable *file_table_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
}

bool paths_cover(GHashTable *paths, const char *path) {
  g_autofree char *outer = g_strdup(path);
  for (char *slash; !g_hash_table_contains(paths, outer); *slash = '\0')
    if (!(slash = strrchr(outer, '/')))
      return false;
  return true;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *place) {
  return remove(path);
}

void file_remove_tree(const char *folder) {
  const int most_open = 16;
  nftw(folder, remove_entry, most_open, FTW_DEPTH | FTW_PHYS);
}
