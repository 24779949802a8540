/* A lock is a range of a file beside the database, held by an open file description. */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Through symbolic links, so that every name of a database has the same lock file. */
static char *lock_path(const Session *session) {
  char *real = realpath(session->name, NULL);
  char *path = g_strconcat(real ? real : session->name, "-lock", NULL);
  free(real);
  return path;
}

/* Each name has its own start. These locks do not tell their owner, so the length does. */
static struct flock range_of(const char *stack) {
  enum { PID_BITS = 22, NAME_DIGITS = 10 };
  Digest digest = cipher_digest(NULL, stack, strlen(stack));
  digest.hex[NAME_DIGITS] = '\0';
  return (struct flock){.l_type = F_WRLCK,
                        .l_whence = SEEK_SET,
                        .l_start = (off_t)(g_ascii_strtoull(digest.hex, NULL, 16) << PID_BITS),
                        .l_len = getpid()};
}

void *sqlite_lock(Session *session, const char *stack, GError **error) {
  g_autofree char *path = lock_path(session);
  struct flock range = range_of(stack);
  int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &range) == 0)
    return g_memdup2(&fd, sizeof fd);
  int cause = errno;
  if (fd >= 0)
    close(fd);
  if (fd >= 0 && (cause == EAGAIN || cause == EACCES))
    return NULL;
  return fail_null(error, ERROR_DATABASE, "cannot lock %s: %s", path, g_strerror(cause));
}

void sqlite_unlock(void *lock) {
  close(*(int *)lock);
  g_free(lock);
}

char *sqlite_holder(Session *session, const char *stack) {
  g_autofree char *path = lock_path(session);
  struct flock range = range_of(stack);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return NULL;
  bool is_held = fcntl(fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  close(fd);
  return is_held ? g_strdup_printf("process %ld", (long)range.l_len) : NULL;
}
