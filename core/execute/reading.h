/* Reading real objects, and telling whose they are. */
#pragma once

#include "core/execute/executor.h"

G_BEGIN_DECLS

#define PROVIDER_PROPERTY "provider"

/* Submits a callback that only looks at the instance's object. `end` gets `data` in the task. */
void executor_read(Executor *executor, Instance *instance, const Type *type, TypeCallback *callback,
                   void (*end)(Task *task), void *data);
/* Puts what `read` or `recover` has set into the row. What was secret there stays so. */
void take_reading(const ResourceCall *call, ResourceRow *row);

/* Whether `holder` owns the object of `row`, which is of this type. */
bool row_holds_object(const ResourceRow *holder, const Type *type, const ResourceRow *row);
/* Whether a resource of another root stack does. */
bool executor_is_held_elsewhere(Executor *executor, const Type *type, const ResourceRow *row,
                                Diagnostics *problems);

G_END_DECLS
