/* What the plugins offer. These load every plugin on the path; one that cannot be loaded gets a
 * diagnostic. */
#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

Value *capabilities_plugins(Engine *engine);
/* Loads only that one. Each function has a map of summary, signature and example. */
Value *capabilities_plugin(Engine *engine, const char *name, GError **error);
Value *capabilities_types(Engine *engine);
/* With its schema. */
Value *capabilities_type(Engine *engine, const char *name, GError **error);

G_END_DECLS
