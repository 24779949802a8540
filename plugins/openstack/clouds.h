/* Which cloud to use and how to log in, from where the `openstack` client reads it. */
#pragma once

#include "plugins/openstack/config.h"

/* The cloud of that name in clouds.yaml, or with "" the one in the OS_* variables. NULL on failure.
 */
Config *config_load(Job *job, const char *cloud);
