#include "plugins/local/permissions.h"

#include <errno.h>
#include <glib.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

static bool has_acl(const char *path) { return lgetxattr(path, ACL_ATTRIBUTE, NULL, 0) >= 0; }

static bool group_matters(const char *path, const struct stat *old) {
  return (old->st_mode & S_IRWXG) >> 3 != (old->st_mode & S_IRWXO) || has_acl(path);
}

/* EINVAL is for an id that this user namespace lacks. */
static bool is_denial(int error) { return error == EPERM || error == EINVAL; }

/* One at a time, since a member of the group may keep that although it cannot keep the owner. */
static int copy_ownership(int fd, const char *path, const struct stat *old, char **lost) {
  struct stat new;
  if (fstat(fd, &new) < 0)
    return errno;
  int error = new.st_gid != old->st_gid &&fchown(fd, -1, old->st_gid) < 0 ? errno : 0;
  if (error && (!is_denial(error) || group_matters(path, old))) {
    *lost = g_strdup("group");
    return error;
  }
  return new.st_uid != old->st_uid &&fchown(fd, old->st_uid, -1) < 0 && !is_denial(errno) ? errno
                                                                                          : 0;
}

/* One that is right already is left alone: setting even the same SELinux label may be denied. */
static int copy_attribute(int fd, const char *path, const char *name, char **lost) {
  g_autofree char *wanted = g_malloc(XATTR_SIZE_MAX);
  g_autofree char *present = g_malloc(XATTR_SIZE_MAX);
  ssize_t size = lgetxattr(path, name, wanted, XATTR_SIZE_MAX);
  if (size < 0 ? errno == ENODATA
               : (fgetxattr(fd, name, present, XATTR_SIZE_MAX) == size &&
                  !memcmp(wanted, present, size)) ||
                     fsetxattr(fd, name, wanted, size, 0) == 0)
    return 0;
  int error = errno;
  *lost = g_str_equal(name, ACL_ATTRIBUTE) ? g_strdup("ACL")
                                           : g_strconcat("extended attribute ", name, NULL);
  return error;
}

/* These attributes describe the old content. The kernel drops or renews them at any write. */
static bool is_tied_to_content(const char *name) {
  static const char *const names[] = {"security.capability", "security.ima", "security.evm", NULL};
  return g_strv_contains(names, name);
}

static int copy_attributes(int fd, const char *path, char **lost) {
  g_autofree char *names = g_malloc(XATTR_LIST_MAX);
  ssize_t size = llistxattr(path, names, XATTR_LIST_MAX);
  int error = size < 0 && errno != ENOTSUP ? errno : 0;
  for (ssize_t at = 0; !error && at < size; at += (ssize_t)strlen(names + at) + 1)
    if (!is_tied_to_content(names + at) && !g_str_equal(names + at, ACL_ATTRIBUTE))
      error = copy_attribute(fd, path, names + at, lost);
  return error;
}

/* A new file gets its folder's default ACL, which the old one may not have had. */
static int copy_acl(int fd, const char *path, char **lost) {
  if (has_acl(path))
    return copy_attribute(fd, path, ACL_ATTRIBUTE, lost);
  return fgetxattr(fd, ACL_ATTRIBUTE, NULL, 0) >= 0 && fremovexattr(fd, ACL_ATTRIBUTE) < 0 ? errno
                                                                                           : 0;
}

/* The ACL comes last, since it may take away the right to write the other attributes. */
int permissions_copy(int fd, const char *path, const struct stat *old, char **lost) {
  int error = copy_ownership(fd, path, old, lost);
  if (!error)
    error = copy_attributes(fd, path, lost);
  return error ? error : copy_acl(fd, path, lost);
}

int permissions_inherited_mode(int fd, const struct stat *old) {
  struct stat new;
  bool is_known = fstat(fd, &new) == 0;
  mode_t dropped = (is_known && new.st_uid == old->st_uid ? 0 : S_ISUID) |
                   (is_known && new.st_gid == old->st_gid ? 0 : S_ISGID);
  return (int)(old->st_mode & ALLPERMS & ~dropped);
}
