/* What a change takes, and whether all that it names exists. */
#pragma once

#include "plugins/openstack/kind.h"

/* `kinds` are all of the plugin's, and end in NULL. */
void plan_properties(Job *job, const Kind *const *kinds);
