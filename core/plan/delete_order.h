/* The order in which instances may be deleted, as one graph across all levels of nesting. Pure.
 *
 * A plain instance is one point in it. A nested stack has a start, which comes after its dependents
 * and before all that it holds, and an end, which comes before its dependencies. */
#pragma once

#include "core/state/dependencies.h"

G_BEGIN_DECLS

typedef struct {
  Instance *instance;
  bool is_end; /* of a nested stack */
} DeletePoint;

typedef struct {
  GArray *points;    /* DeletePoint */
  Graph *graph;      /* over them, with no cycle: each goes before those that it "needs" */
  GHashTable *by_id; /* an instance's id to 1 + the index of its first point; NULL in a part */
} DeleteOrder;

/* Of these instances and all that they hold. Where `only_former` (nullable) holds, an instance's
 * present dependencies are left out. */
DeleteOrder *delete_order_new(const GPtrArray *instances, InstanceTest *only_former,
                              const void *data);
/* Of an instance, what it holds, and all that must go before it. */
DeleteOrder *delete_order_part(const DeleteOrder *whole, Instance *last);
void delete_order_free(DeleteOrder *order);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DeleteOrder, delete_order_free)

static inline const DeletePoint *delete_order_point(const DeleteOrder *order, size_t index) {
  return &g_array_index(order->points, DeletePoint, index);
}
/* Whether no edge leads into or out of the nested stack that starts at `start`. */
bool delete_order_is_closed(const DeleteOrder *whole, uint32_t start);
/* NULL if the order lacks it. */
Instance *delete_order_find(const DeleteOrder *whole, int64_t id);

G_END_DECLS
