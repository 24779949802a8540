/* Finding a provider's program on HEARTH_PROVIDER_PATH. */
#pragma once

#include "plugins/terraform/common.h"

/* The absolute path of the newest version in the first folder that has any. */
char *binary_find(const char *provider, GError **error);
/* A text that changes whenever the file does. */
char *binary_fingerprint(const char *path);
