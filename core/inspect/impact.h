/* What depends on a resource or a stack, across nesting and stack references. */
#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

/* A list of {stack, path, type}. It evaluates the stored templates, so it loads their plugins. */
Value *inspect_impact(Engine *engine, const char *path, GError **error);

G_END_DECLS
