#include "core/eval/parent.h"

#include "base/error.h"

struct HearthParent {
  int64_t id;
  Store *store;
  WeakCell *stack;       /* nullable */
  const Instance *owner; /* only to be read while `stack` is locked */
  ResourceRow definition;
  bool
      awaits_storing; /* no row has been seen yet, so a missing one does not mean that it is gone */
};

Parent *parent_new_stored(int64_t owner_id, Store *store) {
  Parent *parent = g_new0(Parent, 1);
  parent->id = owner_id;
  parent->store = store;
  return parent;
}

static void keep_definition(Parent *parent, const ResourceRow *row) {
  parent->definition = *row;
  row_retain(TABLE_RESOURCES, &parent->definition);
}

Parent *parent_new(const Instance *owner, Store *store) {
  Parent *parent = parent_new_stored(owner->row.id, store);
  parent->stack = weak_cell_ref(owner->stack->cell);
  parent->owner = owner;
  parent->awaits_storing = !owner->saving.is_stored;
  if (parent->awaits_storing)
    keep_definition(parent, &owner->row);
  return parent;
}

void parent_free(Parent *parent) {
  g_clear_pointer(&parent->stack, weak_cell_unref);
  resource_row_clear(&parent->definition);
  g_free(parent);
}

static Stack *living_stack(const Parent *parent) {
  return parent->stack ? weak_cell_lock(parent->stack) : NULL;
}

static void *report_gone(GError **error) {
  return fail_null(error, ERROR_NOT_FOUND, "the resource that owns this stack has been deleted");
}

Value *parent_metadata(Parent *parent, GError **error) {
  g_autoptr(Stack) alive = living_stack(parent);
  if (alive)
    return parent->owner->saving.is_removed ? report_gone(error)
                                            : value_ref(instance_metadata(&parent->owner->row));

  g_autoptr(GError) cause = NULL;
  Value *stored = parent->store ? store_read_metadata(parent->store, parent->id, &cause) : NULL;
  if (stored) {
    parent->awaits_storing = false;
    return stored;
  }
  if (cause && cause->code != ERROR_NOT_FOUND) {
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
  }
  return parent->awaits_storing ? value_ref(instance_metadata(&parent->definition))
                                : report_gone(error);
}

const ResourceRow *parent_definition(Parent *parent, GError **error) {
  if (parent->definition.name)
    return &parent->definition;
  g_autoptr(Stack) alive = living_stack(parent);
  if (alive && !parent->owner->saving.is_removed)
    keep_definition(parent, &parent->owner->row);
  if (!alive && parent->store &&
      !store_one(parent->store, QUERY_RESOURCE, parent->id, NULL, &parent->definition, error))
    return NULL;
  return parent->definition.name ? &parent->definition : report_gone(error);
}
