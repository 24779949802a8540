/* The proposed new state, which a provider's plan starts from. */
#pragma once

#include "plugins/terraform/object.h"

/* The configuration, with the prior values that the provider computed. */
Object object_propose(Zone *zone, const Shape *shape, Object prior, Object config);
