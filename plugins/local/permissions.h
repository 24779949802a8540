/* A file is updated by putting a new one in its place, which must give nobody other rights. */
#pragma once

#include <sys/stat.h>

/* Gives the new file `fd` the owner, group, ACL and other extended attributes of the one at `path`.
 * The mode is left to the caller, for afterwards.
 *
 * Only root can give a file away, so the owner may change, and so may a group that has no rights of
 * its own. Any other loss gives an errno, and `*lost` (to be freed) then names what it would be. */
int permissions_copy(int fd, const char *path, const struct stat *old, char **lost);
/* The old file's mode, without a set-id bit that would now stand for somebody else. */
int permissions_inherited_mode(int fd, const struct stat *old);
