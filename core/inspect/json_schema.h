/* A JSON Schema (draft-07) of templates, for editors.
 *
 * It refuses only what hearth would refuse whatever the parameters are. Where hearth may not look,
 * as in a call's arguments or in a resource that has a condition, it only suggests. */
#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

/* Loads every plugin on the path. A plugin or a type that cannot be used gets a warning. */
Value *json_schema_of_templates(Engine *engine);

G_END_DECLS
