/* The forms that a state takes between a provider and the database. */
#pragma once

#include "plugins/terraform/object.h"

/* As a configuration would spell it, since a provider takes any other spelling for a change:
 * decimals are exact, and an absent block is empty instead of null. */
Object normalize_for_provider(Zone *zone, const Shape *shape, Object state);
/* With doubles for decimals, so that they are known for numbers under any later schema. */
Object normalize_for_storage(Zone *zone, const Shape *shape, Object state);
/* Without the attributes that the schema no longer has. */
Object normalize_for_upgrade(Zone *zone, const Shape *shape, Object state);
