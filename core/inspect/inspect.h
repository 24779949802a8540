/* What the database says, as values: the results of the commands that only look.
 * None of these writes, or loads a plugin. Secrets keep their marks, for the caller to mask. */
#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

Value *inspect_list(Engine *engine, GError **error);
Value *inspect_show(Engine *engine, const char *path, GError **error);
/* With `all`, also the old instances that are waiting to be deleted. */
Value *inspect_resources(Engine *engine, const char *path, bool all, GError **error);
/* One that failed to evaluate is null, with a warning among the engine's diagnostics. */
Value *inspect_outputs(Engine *engine, const char *path, GError **error);
Value *inspect_events(Engine *engine, const char *path, GError **error);
Value *inspect_history(Engine *engine, const char *path, GError **error);
Value *inspect_metadata(Engine *engine, const char *path, GError **error);

/* As results show a stored time; NULL for 0. */
Value *time_of(int64_t milliseconds);

G_END_DECLS
