#include "plugins/local/disk.h"

#include "plugins/local/local.h"
#include "plugins/local/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

/* The path may have become a FIFO or a symlink, so opening it must neither block nor follow. */
enum { INSPECT_FLAGS = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC };

static int outcome(int result) { return result < 0 ? errno : 0; }

char *disk_resolve(const char *path, const char *folder) {
  g_autofree char *whole = *path == '/' ? g_strdup(path) : g_build_filename(folder, path, NULL);
  for (size_t end = strlen(whole); end > 1 && whole[end - 1] == '/'; end--)
    whole[end - 1] = '\0';
  /* From the first folder that does not exist, the path counts as it is written. */
  for (char *slash = strrchr(whole, '/'); slash > whole;
       slash = memrchr(whole, '/', slash - whole)) {
    g_autofree char *start = g_strndup(whole, slash - whole);
    char real[PATH_MAX];
    if (realpath(start, real))
      return g_canonicalize_filename(slash + strspn(slash, "/"), real);
  }
  return g_canonicalize_filename(whole + strspn(whole, "/"), "/");
}

/* A digest, because the name itself may leave no room for a suffix. */
static char *temporary_of(const char *path) {
  const char *name = strrchr(path, '/') + 1;
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
  return g_strdup_printf("%.*s.hearth-%.16s", (int)(name - path), path, digest);
}

/* It is no error if we may not open the object, or the file system cannot sync it. */
static int sync_object(const char *path) {
  g_auto(Descriptor) fd = open(path, INSPECT_FLAGS);
  int error = outcome(fd < 0 ? fd : fsync(fd));
  return error == EACCES || error == EINVAL ? 0 : error;
}

static int sync_folder_of(const char *path) {
  g_autofree char *folder = g_path_get_dirname(path);
  return sync_object(folder);
}

void disk_sweep(const char *path) {
  g_autofree char *temporary = temporary_of(path);
  if (unlink(temporary) == 0)
    sync_folder_of(path);
}

static int rename_temporary(const char *temporary, const char *path, const struct stat *old) {
  if (old && S_ISDIR(old->st_mode) && rmdir(path) < 0)
    return errno;
  int error = outcome(renameat2(AT_FDCWD, temporary, AT_FDCWD, path, old ? 0 : RENAME_NOREPLACE));
  return error == EINVAL ? outcome(rename(temporary, path)) : error; /* NFS takes no flags */
}

/* Moves the temporary into place and syncs the folder. After an `error`, removes it instead. */
static int publish(int error, const char *temporary, const char *path, const struct stat *old) {
  if (!error && temporary)
    error = rename_temporary(temporary, path, old);
  if (error && temporary)
    unlink(temporary);
  return error ? error : sync_folder_of(path);
}

static int fill(int fd, const char *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t written = write(fd, bytes + done, size - done);
    if (written < 0 && errno != EINTR)
      return errno;
    done += MAX(written, 0);
  }
  return 0;
}

/* `old` is the regular file that it replaces; nullable. */
static int set_permissions(int fd, const char *path, const struct stat *old, int mode,
                           char **lost) {
  int error = old ? permissions_copy(fd, path, old, lost) : 0;
  if (old && mode == ANY_MODE)
    mode = permissions_inherited_mode(fd, old);
  return error || mode == ANY_MODE ? error : outcome(fchmod(fd, mode));
}

static int give_name(int fd, const char *name) {
  g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", fd);
  return outcome(linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW));
}

int disk_put_file(const char *path, const struct stat *old, const char *bytes, size_t size,
                  int mode, char **lost) {
  const struct stat *old_file = old && S_ISREG(old->st_mode) ? old : NULL;
  mode_t first_mode = mode == ANY_MODE && !old_file ? DEFFILEMODE : S_IRUSR | S_IWUSR;
  g_autofree char *folder = g_path_get_dirname(path);
  g_auto(Descriptor) fd = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, first_mode);
  bool is_nameless = fd >= 0;
  g_autofree char *temporary = old || !is_nameless ? temporary_of(path) : NULL;
  if (!is_nameless)
    fd = open(temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, first_mode);
  if (fd < 0)
    return errno;
  int error = fill(fd, bytes, size);
  if (!error)
    error = set_permissions(fd, path, old_file, mode, lost);
  if (!error)
    error = outcome(fsync(fd));
  if (!error && is_nameless)
    error = give_name(fd, temporary ? temporary : path);
  return publish(error, temporary, path, old);
}

int disk_put_symlink(const char *path, const struct stat *old, const char *target) {
  g_autofree char *temporary = old ? temporary_of(path) : NULL;
  int error = outcome(symlink(target, temporary ? temporary : path));
  if (!error && temporary && S_ISLNK(old->st_mode) &&
      lchown(temporary, old->st_uid, old->st_gid) < 0 && errno != EPERM &&
      errno != EINVAL) /* only root can keep another's ownership */
    error = errno;
  return publish(error, temporary, path, old);
}

int disk_put_directory(const char *path, const struct stat *old, int mode) {
  if ((old && unlink(path) < 0) || mkdir(path, mode == ANY_MODE ? ACCESSPERMS : mode) < 0)
    return errno;
  int error = mode == ANY_MODE ? 0 : disk_set_mode(path, mode); /* mkdir applied the umask */
  if (error)
    rmdir(path);
  return publish(error, NULL, path, NULL);
}

int disk_set_mode(const char *path, int mode) {
  return fchmodat(AT_FDCWD, path, mode, AT_SYMLINK_NOFOLLOW) < 0 ? errno : sync_object(path);
}

int disk_remove(const char *path, const struct stat *old) {
  int error = outcome(S_ISDIR(old->st_mode) ? rmdir(path) : unlink(path));
  return error && error != ENOENT ? error : sync_folder_of(path);
}

int disk_read_file(const char *path, size_t most, GString *out) {
  g_auto(Descriptor) fd = open(path, INSPECT_FLAGS);
  struct stat opened;
  if (fd < 0 || fstat(fd, &opened) < 0)
    return errno;
  if (!S_ISREG(opened.st_mode)) /* it has changed since the caller looked */
    return EAGAIN;
  char block[65536];
  for (ssize_t size; (size = read(fd, block, sizeof block));) {
    if (size < 0 && errno != EINTR)
      return errno;
    if (g_string_append_len(out, block, MAX(size, 0))->len > most)
      return EFBIG;
  }
  return 0;
}

bool disk_is_empty_directory(const char *path) {
  g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
  return directory && !g_dir_read_name(directory);
}
