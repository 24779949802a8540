#pragma once

#include "base/limits.h"

G_BEGIN_DECLS

/* A whole file or pipe, refused as soon as it proves larger than the limit. */
GBytes *file_read(const char *path, const Limits *limits, GError **error);
/* Retries short and interrupted writes. On failure, errno has the cause. */
bool file_write_all(int fd, const char *bytes, size_t length);
/* Creates or overwrites a file, which only its owner can then read. */
bool file_write_private(const char *path, const char *bytes, size_t length, GError **error);
/* Ignores errors, and follows no symbolic link. */
void file_remove_tree(const char *folder);
/* An absolute path as shown to the user: relative to the current folder if it lies below it. */
char *file_display_name(const char *path);
/* An empty table of paths to GBytes, which owns both. */
GHashTable *file_table_new(void);
/* Whether a set holds this path, or one that it lies below. */
bool paths_cover(GHashTable *paths, const char *path);

G_END_DECLS
