/* Writing a file so that it appears whole or not at all. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* An empty file with mode 0600, beside the one that it is to become. Until it is published, it is
 * removed when it is freed, and when SIGINT, SIGTERM or SIGHUP ends the process. A process has one
 * draft at a time. */
typedef struct Draft Draft;

Draft *draft_new(const char *path, GError **error);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

/* Where to write it. Absolute. */
const char *draft_path(const Draft *draft);
/* Syncs it, and gives it its name. Unless it `replaces`, that fails if the name is taken. */
bool draft_publish(Draft *draft, bool replaces, GError **error);

/* Where a write to `path` would land: absolute, and through every symbolic link, even a last one
 * that leads to no file yet. */
char *file_destination(const char *path);
/* Like file_write_private(), but a failure leaves the old file as it was. */
bool file_replace_private(const char *path, const char *bytes, size_t length, GError **error);

G_END_DECLS
