/* A path's version is a digest of its kind, mode and content. One from stat() would not do: a write
 * just after ours could have the same times, or be taken for ours by the stat() that follows it. */
#pragma once

#include "plugins/local/local.h"

#include <sys/stat.h>

/* Each gives NULL for content that is too large to be worth it, which is then read instead. */
const HearthValue *version_of(HearthCall *call, mode_t mode, const char *body, size_t length);
/* Likewise if there is nothing there that can be read. */
const HearthValue *version_on_disk(HearthCall *call, const char *path);
