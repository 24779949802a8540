/* Provider settings. Each instance stores those that it was last deployed with. A provider's row
 * lists its former settings, which maps an instance's settings to the newest. */
#pragma once

#include "core/execute/executor.h"

G_BEGIN_DECLS

/* `next` is about to become the row of `provider`. */
void settings_remember(const Instance *provider, ResourceRow *next);
/* Brings the executor's `newer_settings` up to date with its tree. */
void executor_find_settings(Executor *executor);
/* Borrowed; NULL if the row has the newest. */
const Value *executor_newer_settings(const Executor *executor, const Type *type,
                                     const ResourceRow *row);
/* `settings` is nullable. */
Value *with_settings(const Value *properties, const Value *settings);

G_END_DECLS
