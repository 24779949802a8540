/* Telling whether two instances stand for one object. */
#pragma once

#include "core/execute/executor.h"

G_BEGIN_DECLS

/* The results of a type's `identify`. Each is NULL if it was not set, or is not known yet. */
typedef struct {
  Value *location, *name;
} Identity;

Identity executor_identify(const Executor *executor, const Type *type, const ResourceRow *row);
void identity_clear(Identity *identity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Identity, identity_clear)

/* Whether the physical id of `other` means the object of `row`, which is of this type. */
bool executor_is_same_object(const Executor *executor, const Type *type, const ResourceRow *row,
                             const ResourceRow *other);
/* Whether a resource of another root stack owns that object. */
bool executor_is_held_elsewhere(Executor *executor, const Type *type, const ResourceRow *row,
                                Diagnostics *problems);

G_END_DECLS
