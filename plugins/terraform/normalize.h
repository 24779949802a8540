/* The forms that a state takes between a provider and the database. */
#pragma once

#include "plugins/terraform/object.h"

/* In the form that a configuration has, since a provider sees any other form as a change: decimals
 * are exact, and an absent block is empty instead of null. */
Object normalize_for_provider(Zone *zone, const Shape *shape, Object state);
/* With decimals as doubles, so that they are still recognised as numbers under a later schema. */
Object normalize_for_storage(Zone *zone, const Shape *shape, Object state);
/* Without the attributes that the schema no longer has. */
Object normalize_for_upgrade(Zone *zone, const Shape *shape, Object state);
