/* A stack's lock is an open file description (OFD) lock on a byte range of two files.
 *
 * The lock on the database file cannot be deleted during a run, and needs no permission beyond the
 * database's. The lock on DATABASE-lock is the only one that earlier releases take, and still holds
 * if the database is replaced during a run. */
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  Sqlite *owner; /* NULL once that is closed */
  char *stack;
  int side_fd; /* on the lock file; -1 if we may not open that */
} Lock;

/* Closing any descriptor of a file drops all the POSIX locks that the process has on it, which are
 * the kind that SQLite takes. So ours are closed only when no session is left. */
static struct {
  GMutex mutex;
  int sessions;
  GSList *unclosed;
} process;

/* The range starts at a hash of the name. OFD locks do not report their owner, so its length is the
 * pid. */
static struct flock range_of(const char *stack, short type) {
  enum { PID_BITS = 22, NAME_DIGITS = 10 };
  Digest digest = cipher_digest(NULL, stack, strlen(stack));
  digest.hex[NAME_DIGITS] = '\0';
  return (struct flock){.l_type = type,
                        .l_whence = SEEK_SET,
                        .l_start = (off_t)(g_ascii_strtoull(digest.hex, NULL, 16) << PID_BITS),
                        .l_len = getpid()};
}

/* 0 if there is none. */
static long holder_on(int fd, const char *stack) {
  struct flock range = range_of(stack, F_WRLCK);
  bool is_held = fd >= 0 && fcntl(fd, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
  return is_held ? (long)range.l_len : 0;
}

/* Gives false and no error if another holds it. An `fd` of -1 has left its cause in errno. */
static bool take_range(int fd, const char *path, const char *stack, GError **error) {
  int cause = errno;
  struct flock range = range_of(stack, F_WRLCK);
  if (fd >= 0 && fcntl(fd, F_OFD_SETLK, &range) == 0)
    return true;
  if (fd >= 0 && (errno == EAGAIN || errno == EACCES))
    return false;
  return fail(error, ERROR_DATABASE, "cannot lock %s: %s", path,
              g_strerror(fd < 0 ? cause : errno));
}

static int open_database(const Sqlite *sqlite, int *fd, int flags) {
  if (*fd < 0)
    *fd = open(sqlite->path, flags | O_CLOEXEC);
  return *fd;
}

/* Gives it the database's owner, group and mode, as far as we may; SQLite does the same for its
 * side files. Anything but a lone empty file could be a link to something else. */
static void share_like_database(int fd, const char *database) {
  struct stat wanted = sqlite_stat(database, "");
  struct stat own;
  if (!wanted.st_ino || fstat(fd, &own) < 0 || own.st_nlink != 1 || own.st_size)
    return;
  if (own.st_uid != wanted.st_uid)
    (void)!fchown(fd, wanted.st_uid, -1);
  if (own.st_gid != wanted.st_gid)
    (void)!fchown(fd, -1, wanted.st_gid);
  if ((own.st_mode & ACCESSPERMS) != (wanted.st_mode & DEFFILEMODE))
    fchmod(fd, wanted.st_mode & DEFFILEMODE);
}

/* Skips a lock file that we may not open: the database may have been shared after it was made. */
static bool take_side_lock(Lock *lock, GError **error) {
  g_autofree char *path = g_strconcat(lock->owner->path, "-lock", NULL);
  int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (fd < 0 && errno == EACCES)
    return true;
  bool ok = take_range(fd, path, lock->stack, error);
  if (ok)
    share_like_database(fd, lock->owner->path);
  int unused = ok ? lock->side_fd : fd;
  if (unused >= 0)
    close(unused);
  if (ok)
    lock->side_fd = fd;
  return ok;
}

static void release(Sqlite *owner, Lock *lock) {
  struct flock range = range_of(lock->stack, F_UNLCK);
  if (lock->side_fd >= 0)
    close(lock->side_fd);
  fcntl(owner->locking_fd, F_OFD_SETLK, &range);
  g_ptr_array_remove(owner->locks, lock);
  lock->owner = NULL;
}

void sqlite_unlock(void *held) {
  Lock *lock = held;
  if (lock->owner)
    release(lock->owner, lock);
  g_free(lock->stack);
  g_free(lock);
}

static gboolean is_for(gconstpointer lock, gconstpointer stack) {
  return !strcmp(((const Lock *)lock)->stack, stack);
}

void *sqlite_lock(Session *session, const char *stack, GError **error) {
  Sqlite *sqlite = sqlite_of(session);
  /* The kernel would grant it to the same description twice. */
  if (g_ptr_array_find_with_equal_func(sqlite->locks, stack, is_for, NULL) ||
      !take_range(open_database(sqlite, &sqlite->locking_fd, O_RDWR), session->name, stack, error))
    return NULL;
  Lock *lock = g_memdup2(&(Lock){sqlite, g_strdup(stack), -1}, sizeof *lock);
  g_ptr_array_add(sqlite->locks, lock);
  if (!take_side_lock(lock, error))
    g_clear_pointer(&lock, sqlite_unlock);
  return lock;
}

/* Fails only if an earlier release, which ignores the database's lock, has taken the new lock
 * file. */
bool sqlite_renew_locks(Session *session, GError **error) {
  Sqlite *sqlite = sqlite_of(session);
  for (guint i = 0; i < sqlite->locks->len; i++) {
    Lock *lock = sqlite->locks->pdata[i];
    struct stat named = sqlite_stat(sqlite->path, "-lock");
    struct stat held;
    g_autoptr(GError) cause = NULL;
    if (lock->side_fd >= 0 && fstat(lock->side_fd, &held) == 0 && !is_same_file(&held, &named) &&
        !take_side_lock(lock, &cause) && !cause)
      return fail(error, ERROR_DATABASE,
                  "%s-lock was removed, and another process took the stack %s meanwhile",
                  session->name, lock->stack);
  }
  return true;
}

static long holder_on_side_file(const Sqlite *sqlite, const char *stack) {
  g_autofree char *path = g_strconcat(sqlite->path, "-lock", NULL);
  int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  long holder = holder_on(fd, stack);
  if (fd >= 0)
    close(fd);
  return holder;
}

char *sqlite_holder(Session *session, const char *stack) {
  Sqlite *sqlite = sqlite_of(session);
  long holder = holder_on(open_database(sqlite, &sqlite->probing_fd, O_RDONLY), stack);
  if (!holder)
    holder = holder_on_side_file(sqlite, stack);
  return holder ? g_strdup_printf("process %ld", holder) : NULL;
}

void sqlite_locks_init(Session *session) {
  Sqlite *sqlite = sqlite_of(session);
  sqlite->locking_fd = sqlite->probing_fd = -1;
  sqlite->locks = g_ptr_array_new();
  g_mutex_lock(&process.mutex);
  process.sessions++;
  g_mutex_unlock(&process.mutex);
}

static void close_descriptor(gpointer fd) { close(GPOINTER_TO_INT(fd)); }

void sqlite_locks_clear(Session *session) {
  Sqlite *sqlite = sqlite_of(session);
  while (sqlite->locks->len)
    release(sqlite, sqlite->locks->pdata[0]);
  g_ptr_array_unref(sqlite->locks);
  const int fds[] = {sqlite->locking_fd, sqlite->probing_fd};
  g_mutex_lock(&process.mutex);
  for (size_t i = 0; i < G_N_ELEMENTS(fds); i++)
    if (fds[i] >= 0)
      process.unclosed = g_slist_prepend(process.unclosed, GINT_TO_POINTER(fds[i]));
  if (--process.sessions == 0)
    g_clear_slist(&process.unclosed, close_descriptor);
  g_mutex_unlock(&process.mutex);
}
