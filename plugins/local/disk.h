/* Changes to the file system that are atomic and durable. Each gives 0 or an errno.
 *
 * A new object appears under its own name in one step. One that takes another's place has a
 * temporary name for an instant; that name follows from the path, so that disk_sweep() can clear
 * up after a crash. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

enum { ANY_MODE = -1 }; /* whatever the umask gives, or the replaced file had */

/* The absolute path with no symlink before its last name, so that an object has only one. */
char *disk_resolve(const char *path, const char *folder);

/* `old` is the object to replace; with NULL, finding one is EEXIST. `lost` is as for
 * permissions_copy(). */
int disk_put_file(const char *path, const struct stat *old, const char *bytes, size_t size,
                  int mode, char **lost);
int disk_put_symlink(const char *path, const struct stat *old, const char *target);
int disk_put_directory(const char *path, const struct stat *old, int mode);

/* None of these follows a symlink at `path`. */
int disk_set_mode(const char *path, int mode);
int disk_remove(const char *path, const struct stat *old);
int disk_read_file(const char *path, size_t most, GString *out);
bool disk_is_empty_directory(const char *path);
void disk_sweep(const char *path);
