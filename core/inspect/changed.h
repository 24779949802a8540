/* Loading only what can differ between two points in a stack's history. Private to core/inspect. */
#pragma once

#include "core/inspect/locate.h"

/* Loads into both trees at least the resources that are not the same in the two, with their owners.
 * Both locations are of one root, and in the past. */
bool load_changed(Engine *engine, const Location *a, const Location *b, GError **error);
