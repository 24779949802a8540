/* An instance's dependencies: a sorted list of instance ids, or NULL for none. */
#pragma once

#include "base/builder.h"

G_BEGIN_DECLS

Value *dependencies_from(Builder *ids);
Value *dependencies_union(const Value *a, const Value *b);
bool dependencies_hold(const Value *ids, int64_t id);

G_END_DECLS
