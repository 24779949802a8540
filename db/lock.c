#include "db/lock.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct StackLock {
  int fd;
};

/* Through symbolic links, so that every name of a database has the same lock file. */
static char *lock_path(const Store *store) {
  char *real = realpath(store_path(store), NULL);
  char *path = g_strconcat(real ? real : store_path(store), "-lock", NULL);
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

StackLock *stack_lock_acquire(const Store *store, const char *stack, GError **error) {
  g_autofree char *path = lock_path(store);
  struct flock range = range_of(stack);
  int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &range) == 0)
    return g_memdup2(&(StackLock){fd}, sizeof(StackLock));
  int cause = errno;
  if (fd >= 0)
    close(fd);
  if (fd >= 0 && (cause == EAGAIN || cause == EACCES))
    return fail_null(error, ERROR_BUSY, "the stack %s is being changed", stack);
  return fail_null(error, ERROR_DATABASE, "cannot lock %s: %s", path, g_strerror(cause));
}

void stack_lock_release(StackLock *lock) {
  close(lock->fd);
  g_free(lock);
}

long stack_lock_holder(const Store *store, const char *stack) {
  g_autofree char *path = lock_path(store);
  struct flock range = range_of(stack);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return 0;
  bool is_held = fcntl(fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  close(fd);
  return is_held ? (long)range.l_len : 0;
}
