/* Finding a provider's program on HEARTH_PROVIDER_PATH. */
#pragma once

#include "plugins/terraform/common.h"

/* The absolute path of the version `wanted` (nullable) if any folder has it, or else of the newest
 * in the first folder that has any. The caller frees `*version`, which is "" if there is none. */
char *binary_find(const char *provider, const char *wanted, char **version, GError **error);
/* A text that changes whenever the file does. */
char *binary_fingerprint(const char *path);
