/* A build's files, on their way from a plugin folder to the database, and from there to a folder
 * that they can be loaded from. */
#pragma once

#include "db/builds.h"

G_BEGIN_DECLS

enum { BUNDLE_MOST_ENTRIES = 1000, BUNDLE_MOST_BYTES = 256 << 20 };

typedef struct {
  GHashTable *files; /* paths below the folder, to GBytes */
  Digest digest;     /* of what sha256sum prints for the files, in the order of their paths */
} Bundle;

/* Everything in and below the folder. Links are followed. */
Bundle *bundle_read(const char *folder, GError **error);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* Into the user's cache, where bundle_fetch() finds it. */
bool bundle_unpack(const Bundle *bundle, GError **error);
/* The folder in the user's cache that holds the build's files, which have just been verified.
 * They come from the database if they were not there, or were damaged. */
char *bundle_fetch(Store *store, const Build *build, GError **error);

G_END_DECLS
