#include "base/draft.h"

#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGTERM};

struct Draft {
  char *path, *folder; /* of the file to be */
  int fd;
  bool is_published;
  struct sigaction former[G_N_ELEMENTS(fatal_signals)];
};

/* Static, for the signal handler. Empty while there is no draft. */
static char partial_path[PATH_MAX];

static void remove_and_die(int number) {
  unlink(partial_path);
  (void)raise(number);
}

/* Catches only signals that still have their default action. A handled one frees the draft
 * normally. */
static void catch_fatal_signals(Draft *draft) {
  struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND};
  for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
    if (sigaction(fatal_signals[i], NULL, &draft->former[i]) == 0 &&
        draft->former[i].sa_handler == SIG_DFL)
      sigaction(fatal_signals[i], &action, NULL);
}

static bool cannot_write(const char *path, GError **error) {
  return fail(error, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
}

Draft *draft_new(const char *path, GError **error) {
  g_assert(!*partial_path);
  g_autoptr(Draft) draft = g_new0(Draft, 1);
  g_autofree char *destination = file_destination(path);
  draft->path = g_strdup(path);
  draft->folder = g_path_get_dirname(destination);
  g_snprintf(partial_path, sizeof partial_path, "%s/hearth-partial-XXXXXX", draft->folder);
  catch_fatal_signals(draft);
  draft->fd = g_mkstemp_full(partial_path, O_WRONLY | O_CLOEXEC, 0600);
  return draft->fd >= 0 || cannot_write(path, error) ? g_steal_pointer(&draft) : NULL;
}

void draft_free(Draft *draft) {
  if (draft->fd >= 0 && !draft->is_published)
    unlink(partial_path);
  if (draft->fd >= 0)
    close(draft->fd);
  for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
    sigaction(fatal_signals[i], &draft->former[i], NULL);
  *partial_path = '\0';
  g_free(draft->path);
  g_free(draft->folder);
  g_free(draft);
}

const char *draft_path(G_GNUC_UNUSED const Draft *draft) { return partial_path; }

/* NFS lacks RENAME_NOREPLACE, and FAT lacks hard links. */
static bool rename_to_new_name(const char *from, const char *to) {
  return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
         (errno == EINVAL && link(from, to) == 0 && unlink(from) == 0);
}

bool draft_publish(Draft *draft, bool replaces, GError **error) {
  g_autofree char *destination = file_destination(draft->path);
  draft->is_published =
      fsync(draft->fd) == 0 && (replaces ? rename(partial_path, destination) == 0
                                         : rename_to_new_name(partial_path, destination));
  if (!draft->is_published)
    return cannot_write(draft->path, error);
  int folder = open(draft->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) { /* not every folder can be read, or synced */
    fsync(folder);
    close(folder);
  }
  return true;
}

static char *with_real_folder(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *name = g_path_get_basename(path);
  char real[PATH_MAX];
  return realpath(folder, real) ? g_build_filename(real, name, NULL)
                                : g_canonicalize_filename(path, NULL);
}

char *file_destination(const char *path) {
  enum { MOST_LINKS = 40 }; /* as in Linux */
  char *place = with_real_folder(path);
  for (int links = 0; links < MOST_LINKS; links++) {
    g_autofree char *target = g_file_read_link(place, NULL);
    if (!target)
      break;
    g_autofree char *folder = g_path_get_dirname(place);
    g_autofree char *next =
        g_path_is_absolute(target) ? g_strdup(target) : g_build_filename(folder, target, NULL);
    g_free(place);
    place = with_real_folder(next);
  }
  return place;
}

bool file_replace_private(const char *path, const char *bytes, size_t length, GError **error) {
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) /* a pipe or a terminal has no old content */
    return file_write_private(path, bytes, length, error);
  if (exists ? access(path, W_OK) < 0 : errno != ENOENT)
    return cannot_write(path, error);
  g_autoptr(Draft) draft = draft_new(path, error);
  if (draft && !file_write_all(draft->fd, bytes, length))
    return cannot_write(path, error);
  return draft && draft_publish(draft, true, error);
}
