/* What a resource's lifecycle and deletion_policy may hold. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* YAML, in the form of a type's `properties`. */
extern const char lifecycle_schema[];
/* Ends with NULL. */
extern const char *const deletion_policies[];

G_END_DECLS
