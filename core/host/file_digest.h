/* The SHA-256 digests of programs, some of which are too large to read in every run. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* A text that changes whenever the file does; NULL if there is no such file. */
char *file_fingerprint(const char *path);
/* In hexadecimal. If it `trusts_cache`, a large file is read only when its fingerprint is new. */
char *file_digest(const char *path, bool trusts_cache, GError **error);

G_END_DECLS
