#include "core/state/state.h"

#include <string.h>

static void instance_free(gpointer data) {
  Instance *instance = data;
  if (instance->child) {
    instance->child->owner = NULL;
    stack_unref(instance->child);
  }
  resource_row_clear(&instance->row);
  g_free(instance);
}

Stack *stack_new(StackRow *row) {
  Stack *stack = g_new0(Stack, 1);
  stack->cell = weak_cell_new(stack);
  stack->row = *row;
  *row = (StackRow){0};
  stack->instances = g_ptr_array_new_with_free_func(instance_free);
  stack->by_name = g_hash_table_new_full(value_string_hash, value_string_equal,
                                         (GDestroyNotify)value_unref, NULL);
  return stack;
}

Stack *stack_ref(Stack *stack) { return weak_cell_lock(stack->cell); }

void stack_unref(Stack *stack) {
  if (!weak_cell_unlock(stack->cell))
    return;
  g_hash_table_unref(stack->by_name);
  g_ptr_array_unref(stack->instances);
  stack_row_clear(&stack->row);
  g_free(stack);
}

static void link_instance(Stack *stack, Instance *instance) {
  instance->stack = stack;
  instance->previous = stack_newest(stack, instance->row.name);
  g_hash_table_insert(stack->by_name, value_ref(instance->row.name), instance);
  g_ptr_array_add(stack->instances, instance);
}

Instance *stack_add(Stack *stack, ResourceRow *row) {
  Instance *instance = g_new0(Instance, 1);
  instance->row = *row;
  *row = (ResourceRow){0};
  link_instance(stack, instance);
  return instance;
}

static void copy_instances(Stack *copy, const Stack *stack) {
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *original = stack_instance(stack, i);
    if (original->saving.is_removed)
      continue;
    ResourceRow resource = instance_draft(original);
    Instance *instance = stack_add(copy, &resource);
    instance->saving.is_stored = original->saving.is_stored;
    if (original->child)
      instance_adopt(instance, stack_copy(original->child));
  }
}

Stack *stack_copy(Stack *stack) {
  StackRow row = stack->row;
  row_retain(TABLE_STACKS, &row);
  Stack *copy = stack_new(&row);
  copy->saving.is_stored = stack->saving.is_stored;
  copy->deferral = stack->deferral;
  if (stack->deferral)
    copy->original = stack->original ? stack->original : stack;
  copy_instances(copy, stack);
  return copy;
}

void stack_fill_copy(Stack *copy) {
  copy->deferral = NULL;
  copy_instances(copy, g_steal_pointer(&copy->original));
}

Instance *stack_newest(const Stack *stack, const Value *name) {
  return g_hash_table_lookup(stack->by_name, name);
}

Instance *stack_current(const Stack *stack, const Value *name) {
  Instance *instance = stack_newest(stack, name);
  while (instance && instance->row.retired)
    instance = instance->previous;
  return instance;
}

Instance *stack_descend(const Stack *stack, const char *path) {
  size_t length = strcspn(path, "/");
  g_autoptr(Value) name = value_string_sized(path, length);
  Instance *instance = stack_current(stack, name);
  if (!instance || !path[length])
    return instance;
  return instance->child ? stack_descend(instance->child, path + length + 1) : NULL;
}

void instance_adopt(Instance *instance, Stack *child) {
  instance->child = child;
  child->owner = instance;
}

void instance_unlink(Instance *instance) {
  GHashTable *by_name = instance->stack->by_name;
  Instance *newer = stack_newest(instance->stack, instance->row.name);
  if (newer == instance && instance->previous)
    g_hash_table_insert(by_name, value_ref(instance->row.name), instance->previous);
  else if (newer == instance)
    g_hash_table_remove(by_name, instance->row.name);
  for (; newer; newer = newer->previous)
    if (newer->previous == instance)
      newer->previous = instance->previous;
  instance->previous = NULL;
}

void instance_relink(Instance *instance, Stack *stack, const Value *name) {
  guint index = 0;
  instance_unlink(instance);
  g_ptr_array_find(instance->stack->instances, instance, &index);
  g_ptr_array_steal_index(instance->stack->instances, index);
  value_replace(&instance->row.name, value_ref(name));
  instance->row.stack_id = stack->row.id;
  link_instance(stack, instance);
}

char *instance_path(const Instance *instance) {
  const char *name = value_text(instance->row.name);
  if (!instance->stack->owner)
    return g_strdup(name);
  g_autofree char *outer = instance_path(instance->stack->owner);
  return g_strconcat(outer, "/", name, NULL);
}

char *root_name_of(const char *path) { return g_strndup(path, strcspn(path, "/")); }

char *path_join(const char *outer, const Value *name) {
  return outer ? g_strconcat(outer, "/", value_text(name), NULL) : g_strdup(value_text(name));
}

const Value *instance_metadata(const ResourceRow *row) {
  return row->metadata_override ? row->metadata_override
         : row->metadata        ? row->metadata
                                : value_empty_map();
}

bool instance_holds(const Instance *instance, const Stack *stack) {
  const Instance *owner = stack->owner;
  return owner && (owner == instance || instance_holds(instance, owner->stack));
}

bool instance_was_made(const Instance *instance) {
  Status status = instance->row.status;
  return instance->row.physical_id &&
         (instance->child || status.verb != VERB_CREATE || status.phase == PHASE_COMPLETE);
}

bool instance_may_exist(const Instance *instance) {
  return instance->row.token && status_is(instance->row.status, VERB_CREATE, PHASE_IN_PROGRESS);
}

bool instance_may_be_retried(const Instance *instance) {
  return instance_may_exist(instance) && instance->row.status_reason;
}

ResourceRow instance_draft(const Instance *instance) {
  ResourceRow row = instance->row;
  row_retain(TABLE_RESOURCES, &row);
  return row;
}

void stack_foreach(const Stack *stack, void (*visit)(Instance *instance, void *data), void *data) {
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (instance->saving.is_removed)
      continue;
    visit(instance, data);
    if (instance->child)
      stack_foreach(instance->child, visit, data);
  }
}

static void add_to_index(Instance *instance, void *by_id) {
  g_hash_table_insert(by_id, &instance->row.id, instance);
}

GHashTable *stack_index(const Stack *stack) {
  GHashTable *by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  stack_foreach(stack, add_to_index, by_id);
  return by_id;
}

int64_t now_milliseconds(void) { return g_get_real_time() / G_TIME_SPAN_MILLISECOND; }
