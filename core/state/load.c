#include "core/state/load.h"

#include "base/error.h"
#include "base/suggest.h"
#include "core/host/containers.h"
#include "core/state/footprint.h"

/* After so many, one batch for the rest costs a server less than further round trips. */
enum { MOST_SINGLE_READS = 16 };

#define NO_STACK "there is no stack \"%s\" in %s"

Stack *stored_stack(StackRow *row, Store *store) {
  Stack *stack = stack_new(row);
  stack->saving.is_stored = true;
  stack->store = store;
  return stack;
}

static void add_stored(void *row, void *stack) { stack_add(stack, row)->saving.is_stored = true; }

static void add_name(void *row, void *names) {
  builder_add(names, value_ref(((StackRow *)row)->name));
}

Stack *stack_open_quietly(Engine *engine, const char *name, GError **error) {
  g_autoptr(Value) key = value_string(name);
  g_auto(StackRow) row = {0};
  if (!store_one(engine->store, QUERY_ROOT_NAMED, 0, key, &row, error))
    return NULL;
  return row.id ? stored_stack(&row, engine->store)
                : fail_null(error, ERROR_NOT_FOUND, NO_STACK, name, store_path(engine->store));
}

bool report_no_stack(Engine *engine, const char *name, GError **error) {
  g_auto(Builder) others = {0};
  if (!store_each(engine->store, QUERY_ROOTS, 0, NULL, add_name, &others, error))
    return false;
  g_autoptr(Value) names = builder_list(&others);
  g_autofree char *guess = suggest_from(name, names);
  return fail(error, ERROR_NOT_FOUND, NO_STACK "%s", name, store_path(engine->store), guess);
}

Stack *stack_open(Engine *engine, const char *name, GError **error) {
  g_autoptr(GError) cause = NULL;
  Stack *root = stack_open_quietly(engine, name, &cause);
  if (root || cause->code != ERROR_NOT_FOUND)
    return root ? root : fail_null(error, cause->code, "%s", cause->message);
  report_no_stack(engine, name, error);
  return NULL;
}

bool stack_find(Stack *stack, const Value *name, Instance **out, GError **error) {
  *out = NULL;
  if (stack->deferral && !stack_catch_up(stack, CATCH_UP_OWN, error))
    return false;
  *out = stack_current(stack, name);
  if (*out || !stack->store)
    return true;
  if (!store_each(stack->store, QUERY_RESOURCE_NAMED, stack->row.id, name, add_stored, stack,
                  error))
    return false;
  *out = stack_current(stack, name);
  return true;
}

static bool lacks_child(const Instance *instance) {
  return !instance->child && container_of(instance->row.implementation) != CONTAINER_NONE;
}

static void adopt_stored(void *row, void *instance) {
  instance_adopt(instance, stored_stack(row, ((Instance *)instance)->stack->store));
}

static bool check_child(const Instance *instance, const Store *store, GError **error) {
  return instance->child ||
         fail(error, ERROR_DATABASE, "%s is corrupt: %s has lost its nested stack",
              store_path(store), value_text(instance->row.name));
}

static bool open_child(Instance *instance, Query query, GError **error) {
  Store *store = instance->stack->store;
  return !store || !lacks_child(instance) ||
         (store_each(store, query, instance->row.id, NULL, adopt_stored, instance, error) &&
          check_child(instance, store, error));
}

bool instance_open_child(Instance *instance, GError **error) {
  return open_child(instance, QUERY_STACK_OF_OWNER, error);
}

bool instance_pass_through(Instance *instance, GError **error) {
  return open_child(instance, QUERY_STACK_ON_THE_WAY, error);
}

static int compare_ages(gconstpointer a, gconstpointer b) {
  int64_t left = (*(Instance *const *)a)->row.id;
  int64_t right = (*(Instance *const *)b)->row.id;
  return (left > right) - (left < right);
}

static bool load_instances(Engine *engine, Store *store, const GPtrArray *stacks, GError **error) {
  for (guint i = 0; i < stacks->len; i++) {
    Stack *stack = stacks->pdata[i];
    stack->store = NULL;
    stack->deferral = NULL;
    engine->stats.stacks_loaded++;
    if (!store_each_later(store, QUERY_RESOURCES_OF_STACK, stack->row.id, add_stored, stack, error))
      return false;
  }
  return store_catch_up(store, error);
}

static bool check_names(const Stack *stack, const Store *store, GError **error) {
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    if (!instance->row.retired && stack_current(stack, instance->row.name) != instance)
      return fail(error, ERROR_DATABASE, "%s is corrupt: %s has two current instances",
                  store_path(store), value_text(instance->row.name));
  }
  return true;
}

/* A damaged index can lead to one row twice, whose object would then be deleted as unwanted. */
static bool check_ids(const GPtrArray *stacks, GHashTable *ids, const Store *store,
                      GError **error) {
  for (guint i = 0; i < stacks->len; i++) {
    const Stack *stack = stacks->pdata[i];
    for (guint j = 0; j < stack->instances->len; j++) {
      ResourceRow *row = &stack_instance(stack, j)->row;
      if (!g_hash_table_add(ids, &row->id))
        return fail(error, ERROR_DATABASE, "%s is corrupt: the row of %s is listed twice",
                    store_path(store), value_text(row->name));
    }
  }
  return true;
}

/* Replaces the stacks with those nested in them. `deferral` is nullable. */
static bool descend(Store *store, GPtrArray *stacks, Deferral *deferral, GError **error) {
  g_autoptr(GPtrArray) owners = g_ptr_array_new();
  for (guint i = 0; i < stacks->len; i++) {
    Stack *stack = stacks->pdata[i];
    if (!check_names(stack, store, error))
      return false;
    g_ptr_array_sort(stack->instances, compare_ages);
    for (guint j = 0; j < stack->instances->len; j++)
      if (stack_instance(stack, j)->child || lacks_child(stack_instance(stack, j)))
        g_ptr_array_add(owners, stack_instance(stack, j));
  }
  bool ok = true;
  for (guint i = 0; ok && i < owners->len; i++) {
    Instance *owner = owners->pdata[i];
    ok = owner->child ||
         store_each_later(store, QUERY_STACK_OF_OWNER, owner->row.id, adopt_stored, owner, error);
  }
  ok = ok && store_catch_up(store, error);
  g_ptr_array_set_size(stacks, 0);
  for (guint i = 0; ok && i < owners->len; i++) {
    ok = check_child(owners->pdata[i], store, error);
    Stack *child = ((Instance *)owners->pdata[i])->child;
    if (ok && deferral && footprint_is_intact(&child->row, deferral->changed_files))
      child->deferral = deferral;
    else
      g_ptr_array_add(stacks, child);
  }
  return ok;
}

/* Level by level, so that a server is asked twice for each level and not for each stack. */
static bool load_levels(Engine *engine, Store *store, GPtrArray *level, Deferral *deferral,
                        GError **error) {
  g_autoptr(GHashTable) ids = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (int depth = 0; level->len; depth++) {
    if (depth > 2 * LIMIT_DEEPEST_STACK)
      return fail(error, ERROR_DATABASE, "%s is corrupt: its stacks are nested without end",
                  store_path(store));
    if (!load_instances(engine, store, level, error) || !check_ids(level, ids, store, error) ||
        !descend(store, level, deferral, error))
      return false;
  }
  return true;
}

static bool load_tree(Engine *engine, Stack *stack, Deferral *deferral, GError **error) {
  Store *store = stack->store;
  g_autoptr(GPtrArray) level = g_ptr_array_new();
  g_ptr_array_add(level, stack);
  store_expect_tree(store, stack->row.id);
  bool ok = load_levels(engine, store, level, deferral, error);
  store_expect_tree(store, 0);
  return ok;
}

bool stack_load(Engine *engine, Stack *stack, GError **error) {
  return load_tree(engine, stack, NULL, error);
}

bool stack_load_deferring(Deferral *deferral, Stack *root, GError **error) {
  deferral->revision = root->row.revision;
  return load_tree(deferral->engine, root, deferral, error);
}

static void list_deferred(Stack *stack, CatchUp extent, GPtrArray *found) {
  if (stack->deferral && (extent != CATCH_UP_CHANGED ||
                          !footprint_is_intact(&stack->row, stack->deferral->changed_files)))
    g_ptr_array_add(found, stack);
  for (guint i = 0; extent != CATCH_UP_OWN && i < stack->instances->len; i++)
    if (stack_instance(stack, i)->child)
      list_deferred(stack_instance(stack, i)->child, extent, found);
}

bool stack_has_deferred(Stack *stack) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  list_deferred(stack, CATCH_UP_ALL, found);
  return found->len;
}

static bool check_revision(const Deferral *deferral, int64_t root_id, GError **error) {
  g_auto(StackRow) root = {0};
  return deferral->is_locked ||
         (store_one(deferral->engine->store, QUERY_STACK, root_id, NULL, &root, error) &&
          ((root.id && root.revision == deferral->revision) ||
           fail(error, ERROR_BUSY, "the stack has changed during the preview; preview again")));
}

static bool read_deferred(GPtrArray *stacks, CatchUp extent, GError **error) {
  Stack *root = stacks->pdata[0];
  Deferral *deferral = root->deferral;
  Store *store = deferral->engine->store;
  while (root->owner)
    root = root->owner->stack;
  if (extent == CATCH_UP_OWN && store_is_url(store_path(store)) &&
      ++deferral->single_reads > MOST_SINGLE_READS) {
    g_ptr_array_set_size(stacks, 0);
    list_deferred(root, extent = CATCH_UP_ALL, stacks);
  }
  if (!store_begin(store, false, error))
    return false;
  store_expect_tree(store, extent == CATCH_UP_OWN ? 0 : root->row.id);
  bool ok =
      check_revision(deferral, root->row.id, error) &&
      load_levels(deferral->engine, store, stacks, extent == CATCH_UP_ALL ? NULL : deferral, error);
  store_expect_tree(store, 0);
  return store_end(store, ok, error);
}

/* A copy is filled through its original, so that a deployment reads each row once. */
bool stack_catch_up(Stack *stack, CatchUp extent, GError **error) {
  g_autoptr(GPtrArray) wanted = g_ptr_array_new();
  g_autoptr(GPtrArray) unread = g_ptr_array_new();
  list_deferred(stack, extent, wanted);
  for (guint i = 0; i < wanted->len; i++) {
    Stack *each = wanted->pdata[i];
    list_deferred(each->original ? each->original : each, extent, unread);
  }
  if (unread->len && !read_deferred(unread, extent, error))
    return false;
  for (guint i = 0; i < wanted->len; i++)
    if (((Stack *)wanted->pdata[i])->original)
      stack_fill_copy(wanted->pdata[i]);
  return true;
}

/* The lock may record only a prefix of the holder's description. */
static bool describes(const Value *description, const char *holder) {
  g_autofree char *brief = g_strconcat(holder, " ", NULL);
  return value_is_text(description, holder) || g_str_has_prefix(value_text(description), brief);
}

Value *deployment_git(const DeploymentRow *deployment) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "commit", value_ref(deployment->git_commit));
  builder_set(&fields, "dirty", value_boolean(deployment->git_dirty));
  return builder_map(&fields);
}

Input *input_load(Store *store, int64_t id, GError **error) {
  g_autoptr(Value) description = store_read_input(store, id, error);
  g_autoptr(Input) input = description ? input_new_closed(description, error) : NULL;
  g_auto(DeploymentRow) last = {0};
  if (!input || !store_read_files(store, id, NULL, input->files, error) ||
      !store_one(store, QUERY_DEPLOYMENT_OF_INPUT, id, NULL, &last, error))
    return NULL;
  value_replace(&input->git, deployment_git(&last));
  return g_steal_pointer(&input);
}

static bool load_child(Engine *engine, Instance *instance, GError **error) {
  if (!instance_open_child(instance, error))
    return false;
  return instance->child ? stack_load(engine, instance->child, error)
                         : fail(error, ERROR_DATABASE, "the stack of %s is no longer stored",
                                value_text(instance->row.name));
}

bool instance_reload_child(Engine *engine, Instance *instance, GError **error) {
  Instance fresh = {.row = instance->row, .stack = &(Stack){.store = engine->store}};
  bool ok = store_begin(engine->store, false, error) &&
            store_end(engine->store, load_child(engine, &fresh, error), error);
  g_autoptr(Stack) dropped = ok ? instance->child : fresh.child;
  if (ok)
    instance_adopt(instance, fresh.child);
  return ok;
}

/* It has no deployment's row yet while it is reading and planning. */
char *describe_writer(Engine *engine, const char *name) {
  g_autofree char *holder = stack_lock_holder(engine->store, name);
  g_autoptr(Stack) root = holder ? stack_open_quietly(engine, name, NULL) : NULL;
  g_auto(DeploymentRow) last = {0};
  if (root && store_one(engine->store, QUERY_LAST_DEPLOYMENT, root->row.id, NULL, &last, NULL) &&
      last.id && last.status.phase == PHASE_IN_PROGRESS && describes(last.holder, holder))
    return g_strdup_printf("%s (%s)", value_text(last.holder), value_text(last.command));
  return g_steal_pointer(&holder);
}

StackLock *stack_lock_take(Engine *engine, const char *name, GError **error) {
  g_autoptr(GError) cause = NULL;
  StackLock *lock = stack_lock_acquire(engine->store, name, &cause);
  if (lock)
    return lock;
  g_autofree char *holder = cause->code == ERROR_BUSY ? describe_writer(engine, name) : NULL;
  if (holder)
    return fail_null(error, ERROR_BUSY, "%s by %s; wait for it, or run: hearth cancel %s",
                     cause->message, holder, name);
  return fail_null(error, cause->code, "%s", cause->message);
}

bool stack_await_idle(Engine *engine, const char *name, double seconds, GError **error) {
  const gulong poll_microseconds = 20000;
  gint64 deadline = g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
  while (stack_lock_is_held(engine->store, name)) {
    if (g_get_monotonic_time() > deadline)
      return fail(error, ERROR_BUSY, "the stack %s is being changed", name);
    g_usleep(poll_microseconds);
  }
  return true;
}
