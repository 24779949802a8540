#include "core/eval/parent.h"

#include "base/error.h"
#include "base/limits.h"

struct HearthParent {
  int64_t id;
  Store *store;
  WeakCell *stack;       /* nullable */
  const Instance *owner; /* only to be read while `stack` is locked */
  ResourceRow definition;
  /* The row has not been stored yet, so a missing row does not mean that the parent is gone. */
  bool awaits_storing;
  /* Its place in the tree, which is known once there is a name: */
  Value *name, *path;
  Parent *outer; /* nullable */
};

Parent *parent_new_stored(int64_t owner_id, Store *store) {
  Parent *parent = g_rc_box_new0(Parent);
  parent->id = owner_id;
  parent->store = store;
  return parent;
}

static void keep_definition(Parent *parent, const ResourceRow *row) {
  parent->definition = *row;
  row_retain(TABLE_RESOURCES, &parent->definition);
}

Parent *parent_new(const Instance *owner, Parent *outer, Store *store) {
  Parent *parent = parent_new_stored(owner->row.id, store);
  parent->stack = weak_cell_ref(owner->stack->cell);
  parent->owner = owner;
  parent->name = value_ref(owner->row.name);
  parent->outer = outer ? g_rc_box_acquire(outer) : NULL;
  parent->awaits_storing = !owner->saving.is_stored;
  if (parent->awaits_storing)
    keep_definition(parent, &owner->row);
  return parent;
}

Parent *parent_new_stand_in(const Value *description) {
  const Value *outer = value_get(description, "parent");
  Parent *parent = parent_new_stored(0, NULL);
  parent->awaits_storing = true;
  parent->definition =
      (ResourceRow){.name = value_ref(value_get(description, "name")),
                    .type = value_ref(value_get(description, "type")),
                    .properties = value_ref(value_get(description, "properties")),
                    .metadata = value_ref(value_get(description, "metadata")),
                    .deletion_policy = value_ref(value_get(description, "deletion_policy")),
                    .update_policy = value_ref(value_get(description, "update_policy"))};
  parent->name = value_ref(parent->definition.name);
  parent->path = value_ref(value_get(description, "path"));
  parent->outer = outer ? parent_new_stand_in(outer) : NULL;
  return parent;
}

static void parent_clear(gpointer data) {
  Parent *parent = data;
  g_clear_pointer(&parent->stack, weak_cell_unref);
  g_clear_pointer(&parent->outer, parent_unref);
  resource_row_clear(&parent->definition);
  value_unref(parent->name);
  value_unref(parent->path);
}

void parent_unref(Parent *parent) { g_rc_box_release_full(parent, parent_clear); }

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

static bool find_place(Parent *parent, GError **error) {
  int64_t outer_id = 0;
  if (parent->name)
    return true;
  if (parent->store &&
      !store_read_place(parent->store, parent->id, &parent->name, &outer_id, error))
    return false;
  if (!parent->name)
    return report_gone(error);
  parent->outer = outer_id ? parent_new_stored(outer_id, parent->store) : NULL;
  return true;
}

Parent *parent_outer(Parent *parent, GError **error) {
  return find_place(parent, error) ? parent->outer : NULL;
}

const Value *parent_path(Parent *parent, GError **error) {
  if (parent->path)
    return parent->path;
  g_autoptr(GString) path = g_string_new(NULL);
  size_t depth = 0;
  for (Parent *each = parent; each; each = each->outer) {
    if (depth++ > LIMIT_DEEPEST_STACK)
      return fail_null(error, ERROR_DATABASE, "the stored stacks own each other in a cycle");
    if (!find_place(each, error))
      return NULL;
    g_string_prepend(g_string_prepend(path, each == parent ? "" : "/"),
                     value_text(each->path ? each->path : each->name));
    if (each->path)
      break;
  }
  return parent->path = value_string_from(path);
}
