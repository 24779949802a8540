#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

/* Evaluates YAML text in a stored stack, reading only the rows that it asks for. It loads the
 * plugins that the stack's template listed. Problems go to the engine's diagnostics. */
Value *evaluate_stored(Engine *engine, const char *path, const char *expression, GError **error);

G_END_DECLS
