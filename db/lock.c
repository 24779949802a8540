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

static struct flock byte_of(const char *stack) {
  Digest digest = cipher_digest(NULL, stack, strlen(stack));
  digest.hex[2 * sizeof(off_t) - 1] = '\0';
  return (struct flock){.l_type = F_WRLCK,
                        .l_whence = SEEK_SET,
                        .l_start = (off_t)g_ascii_strtoull(digest.hex, NULL, 16),
                        .l_len = 1};
}

StackLock *stack_lock_acquire(const Store *store, const char *stack, GError **error) {
  g_autofree char *path = lock_path(store);
  struct flock byte = byte_of(stack);
  int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &byte) == 0)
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

bool stack_lock_is_held(const Store *store, const char *stack) {
  g_autofree char *path = lock_path(store);
  struct flock byte = byte_of(stack);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  bool is_held = fcntl(fd, F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
  close(fd);
  return is_held;
}
