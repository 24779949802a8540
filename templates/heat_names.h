/* Heat's resource type names that hearth does not implement under that name. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What an older name stands for, unless a registry says otherwise. NULL if it is no such name. */
char *heat_alias(const char *type);

/* For one of Heat's types that hearth lacks, the end of a message that says so. Else NULL. */
char *heat_type_advice(const char *type);

G_END_DECLS
