#include "core/state/load.h"

#include "base/error.h"
#include "base/suggest.h"
#include "core/host/containers.h"
#include "db/lock.h"

static Stack *stored_stack(StackRow *row, Store *store) {
  Stack *stack = stack_new(row);
  stack->saving.is_stored = true;
  stack->store = store;
  return stack;
}

static void add_stored(void *row, void *stack) { stack_add(stack, row)->saving.is_stored = true; }

static void add_name(void *row, void *names) {
  builder_add(names, value_ref(((StackRow *)row)->name));
}

Stack *stack_open(Engine *engine, const char *name, GError **error) {
  g_autoptr(Value) key = value_string(name);
  g_auto(StackRow) row = {0};
  g_auto(Builder) others = {0};
  if (!store_one(engine->store, QUERY_ROOT_NAMED, 0, key, &row, error))
    return NULL;
  if (row.id)
    return stored_stack(&row, engine->store);
  if (!store_each(engine->store, QUERY_ROOTS, 0, NULL, add_name, &others, error))
    return NULL;
  g_autoptr(Value) names = builder_list(&others);
  g_autofree char *guess = suggest_from(name, names);
  return fail_null(error, ERROR_NOT_FOUND, "there is no stack \"%s\" in %s%s", name,
                   store_path(engine->store), guess);
}

bool stack_find(Stack *stack, const Value *name, Instance **out, GError **error) {
  *out = stack_current(stack, name);
  if (*out || !stack->store)
    return true;
  if (!store_each(stack->store, QUERY_RESOURCE_NAMED, stack->row.id, name, add_stored, stack,
                  error))
    return false;
  *out = stack_current(stack, name);
  return true;
}

static bool open_child(Instance *instance, Store *store, GError **error) {
  g_auto(StackRow) row = {0};
  if (instance->child || !store || container_of(instance->row.implementation) == CONTAINER_NONE)
    return true;
  if (!store_one(store, QUERY_STACK_OF_OWNER, instance->row.id, NULL, &row, error))
    return false;
  if (!row.id)
    return fail(error, ERROR_DATABASE, "%s is corrupt: %s has lost its nested stack",
                store_path(store), value_text(instance->row.name));
  instance_adopt(instance, stored_stack(&row, store));
  return true;
}

bool instance_open_child(Instance *instance, GError **error) {
  return open_child(instance, instance->stack->store, error);
}

static int compare_ages(gconstpointer a, gconstpointer b) {
  int64_t left = (*(Instance *const *)a)->row.id;
  int64_t right = (*(Instance *const *)b)->row.id;
  return (left > right) - (left < right);
}

static bool load_below(Engine *engine, Stack *stack, int depth, GError **error) {
  Store *store = g_steal_pointer(&stack->store);
  if (depth > 2 * LIMIT_DEEPEST_STACK)
    return fail(error, ERROR_DATABASE, "%s is corrupt: its stacks are nested without end",
                store_path(store));
  if (!store_each(store, QUERY_RESOURCES_OF_STACK, stack->row.id, NULL, add_stored, stack, error))
    return false;
  engine->stats.stacks_loaded++;
  g_ptr_array_sort(stack->instances, compare_ages);
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (!open_child(instance, store, error) ||
        (instance->child && !load_below(engine, instance->child, depth + 1, error)))
      return false;
  }
  return true;
}

bool stack_load(Engine *engine, Stack *stack, GError **error) {
  return load_below(engine, stack, 0, error);
}

/* It has no deployment's row yet while it is reading and planning. */
char *describe_writer(Engine *engine, const char *name) {
  long process = stack_lock_holder(engine->store, name);
  g_autofree char *brief = g_strdup_printf("process %ld ", process);
  g_autoptr(Stack) root = stack_open(engine, name, NULL);
  g_auto(DeploymentRow) last = {0};
  if (process && root &&
      store_one(engine->store, QUERY_LAST_DEPLOYMENT, root->row.id, NULL, &last, NULL) && last.id &&
      last.status.phase == PHASE_IN_PROGRESS && g_str_has_prefix(value_text(last.holder), brief))
    return g_strdup_printf("%s (%s)", value_text(last.holder), value_text(last.command));
  return process ? g_strdup_printf("process %ld", process) : NULL;
}
