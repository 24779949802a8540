/* What the page can ask. ui/page/api.js describes the results. They are private to it. */
#pragma once

#include "core/engine.h"

/* `arguments` is a map of strings. Secrets keep their marks, for the caller to mask. */
Value *ui_query(Engine *engine, const char *name, const Value *arguments, GError **error);
