/* An instance's dependencies: a sorted list of instance ids, or NULL for none. */
#pragma once

#include "base/builder.h"
#include "base/graph.h"
#include "core/state/state.h"

G_BEGIN_DECLS

Value *dependencies_from(Builder *ids);
Value *dependencies_union(const Value *a, const Value *b);
bool dependencies_hold(const Value *ids, int64_t id);

/* Among former dependencies, the negated id of a nested stack that the instance has been moved out
 * of. It still goes after that stack's dependents, and before its dependencies. */
static inline bool is_former_owner(int64_t id) { return id < 0; }

typedef bool InstanceTest(const Instance *instance, const void *data);

/* Over `stack->instances`: each needs its dependencies, present and former. Where `only_former`
 * (nullable) holds, the present ones are left out. */
Graph *stored_graph(const Stack *stack, InstanceTest *only_former, const void *data);
/* graph_reach(), from the instances for which `starts_at` holds. */
bool *stored_reach(const Stack *stack, Graph *graph, InstanceTest *starts_at, const void *data,
                   Neighbours (*next)(Graph *, uint32_t));

G_END_DECLS
