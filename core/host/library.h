/* Loading a plugin's shared object. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* In the names of files that loading leaves in a build's folder. */
#define LIBRARY_COPY_SUFFIX ".hearth-copy"

/* Gives dlopen()'s handle. One that `is_in_build` shares no C++ statics with other builds, which
 * takes a folder that we may write to. */
void *library_open(const char *path, bool is_in_build, GError **error);

G_END_DECLS
