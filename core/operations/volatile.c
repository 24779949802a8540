/* Volatile attributes change without a step: a network gains subnets, or a volume is attached. At
 * the end of a run, those that outputs use are read again.
 *
 * The tree is evaluated on copies, with and without the new values, and the differences are stored.
 * If a resource with effects would change too, its input is left alone, so that the next deployment
 * replaces nothing unexpectedly; then only the root's outputs are updated. */
#include "core/operations/phases.h"

#include "core/execute/reading.h"
#include "core/execute/settings.h"
#include "core/state/transitions.h"

typedef struct {
  Operation *operation;
  Executor executor;
  GHashTable *wanted; /* an instance's id to a map whose keys are attributes */
  GHashTable *fresh;  /* the same ids to all of the attributes, where they have changed */
} Rereading;

typedef struct {
  Stack *root;
  Plan *plan;
} Trial;

static void trial_clear(Trial *trial) {
  g_clear_pointer(&trial->root, stack_unref);
  g_clear_pointer(&trial->plan, plan_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static GHashTable *values_by_id(void) {
  return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, (GDestroyNotify)value_unref);
}

static void put(GHashTable *table, int64_t id, Value *value) {
  g_hash_table_insert(table, g_memdup2(&id, sizeof id), value);
}

/* NULL unless it has an object that can be read. */
static const Type *readable_type(const Rereading *rereading, const ResourceRow *row) {
  if (!value_is(row->physical_id, VALUE_STRING) || (!row->token && !row->external) || row->retired)
    return NULL;
  Host *host = rereading->operation->engine->host;
  const Type *type = host_loaded_type(host, row->plugin, row->implementation);
  return type && type->api.read && type->attributes ? type : NULL;
}

static void want(void *data, const Instance *instance, const Value *attribute) {
  Rereading *rereading = data;
  const Type *type = readable_type(rereading, &instance->row);
  for (size_t i = 0; type && i < type->attributes->length; i++) {
    const Value *name = value_key(type->attributes, i);
    if (attribute_is_volatile(value_item(type->attributes, i)) &&
        (!attribute || value_string_equal(attribute, name)))
      put(rereading->wanted, instance->row.id,
          value_map_with(g_hash_table_lookup(rereading->wanted, &instance->row.id), name,
                         value_null()));
  }
}

static void want_all(Instance *instance, void *rereading) {
  if (!g_hash_table_size(((Rereading *)rereading)->wanted))
    want(rereading, instance, NULL);
}

/* Most trees have none, and are spared the evaluation. */
static bool has_volatile_attributes(Rereading *rereading) {
  stack_foreach(rereading->operation->root, want_all, rereading);
  bool has_any = g_hash_table_size(rereading->wanted);
  g_hash_table_remove_all(rereading->wanted);
  return has_any;
}

static void give_fresh(Instance *copy, void *rereading) {
  const Value *fresh = g_hash_table_lookup(((Rereading *)rereading)->fresh, &copy->row.id);
  if (fresh)
    value_replace(&copy->row.attributes, value_ref(fresh));
}

static Trial evaluate(Rereading *rereading) {
  Trial trial = {stack_copy(rereading->operation->root), NULL};
  stack_foreach(trial.root, give_fresh, rereading);
  trial.plan = preview_quietly(rereading->operation, trial.root, &(RunOptions){0},
                               (OutputReads){want, rereading}, NULL);
  return trial;
}

static void end_read(const Reading *reading) {
  Rereading *rereading = reading->data;
  const ResourceRow *row = &reading->instance->row;
  if (reading->result == READ_FAILED) {
    g_autofree char *path = instance_path(reading->instance);
    diagnostics_warn(
        rereading->operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
        "%s could not be read again, so the outputs that use it may be out of date: %s", path,
        reading->call->call.failure);
  }
  if (reading->result != READ_PRESENT)
    return;
  g_auto(ResourceRow) read = instance_draft(reading->instance);
  reading_take(reading, &read);
  const Value *names = g_hash_table_lookup(rereading->wanted, &row->id);
  g_auto(Builder) attributes = {0};
  builder_extend(&attributes, row->attributes);
  for (size_t i = 0; i < names->length; i++) {
    const Value *now = value_lookup(read.attributes, value_key(names, i));
    if (now)
      builder_put(&attributes, value_key(names, i), value_ref(now));
  }
  g_autoptr(Value) fresh = builder_like(&attributes, row->attributes);
  if (!value_equal(fresh, row->attributes, LIKENESS_TYPED))
    put(rereading->fresh, row->id, g_steal_pointer(&fresh));
}

static void start_read(Instance *instance, void *data) {
  Rereading *rereading = data;
  Executor *executor = &rereading->executor;
  const ResourceRow *row = &instance->row;
  if (!g_hash_table_contains(rereading->wanted, &row->id) || !value_is(row->attributes, VALUE_MAP))
    return;
  const Type *type = readable_type(rereading, row);
  reading_start(&(Reading){executor, instance, type, executor_newer_settings(executor, type, row),
                           .done = end_read, .data = rereading});
}

static void read_wanted(Rereading *rereading) {
  RunConfig config = operation_configure(rereading->operation, &applying);
  executor_init(&rereading->executor, &config.executor);
  executor_find_settings(&rereading->executor);
  stack_foreach(rereading->operation->root, start_read, rereading);
  executor_finish(&rereading->executor);
  executor_clear(&rereading->executor);
}

/* The path of a resource, other than a value or a nested stack, that the new values would
 * change. */
static const char *find_affected(const Rereading *rereading, const Trial *before,
                                 const Trial *after) {
  Host *host = rereading->operation->engine->host;
  for (size_t i = 0; i < after->plan->steps->len; i++) {
    const Step *step = plan_step(after->plan, i);
    const Instance *instance = stack_descend(rereading->operation->root, step->path);
    const Instance *twin = stack_descend(before->root, step->path);
    const Type *type =
        instance ? host_loaded_type(host, instance->row.plugin, instance->row.implementation)
                 : NULL;
    bool is_harmless =
        instance && step->action == ACTION_UPDATE && (instance->child || type_is_pure(type));
    bool was_due = plan_has(before->plan, step->path, step->action) && twin &&
                   value_equal(twin->row.properties, step->new_properties, LIKENESS_TYPED);
    if (!is_harmless && !was_due)
      return step->path;
  }
  return NULL;
}

/* Takes `after` where `before` is as stored. Elsewhere the difference has another cause, such as
 * random() or a resource that was not selected. */
static void merge(Value **stored, const Value *before, const Value *after) {
  if (value_equal(*stored, before, LIKENESS_TYPED) && !value_has_unknown(after)) {
    value_replace(stored, value_ref(after));
    return;
  }
  for (size_t i = 0; value_is(*stored, VALUE_MAP) && i < (*stored)->length; i++) {
    const Value *key = value_key(*stored, i), *now = value_lookup(after, key);
    if (now && !value_has_unknown(now) && !value_is_secret(*stored) &&
        value_equal(value_item(*stored, i), value_lookup(before, key), LIKENESS_TYPED) &&
        !value_equal(value_item(*stored, i), now, LIKENESS_TYPED))
      value_replace(stored, value_map_with(*stored, key, value_ref(now)));
  }
}

static void merge_stack(Journal *journal, Stack *stack, const Stack *before, const Stack *after) {
  g_auto(StackRow) next = stack->row;
  row_retain(TABLE_STACKS, &next);
  merge(&next.parameters, before->row.parameters, after->row.parameters);
  merge(&next.outputs, before->row.outputs, after->row.outputs);
  merge(&next.output_errors, before->row.output_errors, after->row.output_errors);
  journal_put_stack(journal, stack, &next);
}

typedef struct {
  Rereading *rereading;
  GHashTable *before, *after; /* see stack_index() */
} Merger;

static void merge_instance(Instance *instance, void *data) {
  const Merger *merger = data;
  Journal *journal = &merger->rereading->operation->journal;
  const Instance *before = g_hash_table_lookup(merger->before, &instance->row.id);
  const Instance *after = g_hash_table_lookup(merger->after, &instance->row.id);
  if (!before || !after)
    return;
  g_auto(ResourceRow) next = instance_draft(instance);
  if (next.token || next.external) {
    const Value *fresh = g_hash_table_lookup(merger->rereading->fresh, &next.id);
    value_replace(&next.attributes, value_ref(fresh ? fresh : next.attributes));
  } else {
    merge(&next.properties, before->row.properties, after->row.properties);
    merge(&next.attributes, before->row.attributes, after->row.attributes);
    merge(&next.metadata, before->row.metadata, after->row.metadata);
  }
  transition_amend(journal, instance, &next);
  if (instance->child && before->child && after->child)
    merge_stack(journal, instance->child, before->child, after->child);
}

static void take_over(Rereading *rereading, const Trial *before) {
  Operation *operation = rereading->operation;
  value_replace(&operation->fingerprint, NULL); /* rows change here with no walk */
  g_auto(Trial) after = evaluate(rereading);
  const char *affected = find_affected(rereading, before, &after);
  merge_stack(&operation->journal, operation->root, before->root, after.root);
  if (affected) {
    diagnostics_warn(
        operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
        "%s was given an attribute that has changed since; \"hearth deploy --refresh\" "
        "gives it the new value",
        affected);
    return;
  }
  g_autoptr(GHashTable) earlier = stack_index(before->root);
  g_autoptr(GHashTable) later = stack_index(after.root);
  stack_foreach(operation->root, merge_instance, &(Merger){rereading, earlier, later});
}

void phase_reread_volatile(Operation *operation) {
  g_autoptr(GHashTable) wanted = values_by_id();
  g_autoptr(GHashTable) fresh = values_by_id();
  Rereading rereading = {.operation = operation, .wanted = wanted, .fresh = fresh};
  if (!operation->input || !has_volatile_attributes(&rereading))
    return;
  g_autoptr(GError) error = NULL;
  if (!operation_stop_skipping(operation, &error)) {
    diagnostics_warn(operation->engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "the outputs may be out of date: %s", error->message);
    return;
  }
  g_auto(Trial) before = evaluate(&rereading);
  read_wanted(&rereading);
  if (g_hash_table_size(fresh))
    take_over(&rereading, &before);
}
