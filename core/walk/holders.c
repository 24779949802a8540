#include "core/walk/holders.h"

#include "core/execute/identity.h"
#include "core/execute/settings.h"

/* Each maps a string to an array of instances. A row may have changed since it was entered. */
struct Holders {
  GHashTable *by_physical_id, *by_name;
};

void holders_free(Holders *holders) {
  g_hash_table_unref(holders->by_physical_id);
  g_hash_table_unref(holders->by_name);
  g_free(holders);
}

static void enter(GHashTable *table, const Value *key, Instance *instance) {
  if (!value_is(key, VALUE_STRING))
    return;
  GPtrArray *instances = g_hash_table_lookup(table, key);
  if (!instances)
    g_hash_table_insert(table, value_ref(key), instances = g_ptr_array_new());
  g_ptr_array_add(instances, instance);
}

/* NULL unless it has effects, and its plugin is at hand. A preview gives no tokens. */
static const Type *type_of(const Run *run, const Instance *instance) {
  const ResourceRow *row = &instance->row;
  if (!row->token && (instance->saving.is_stored || instance->child || !row->implementation))
    return NULL;
  const Type *type =
      host_stored_type(run->executor.engine->host, row->plugin, row->implementation, NULL);
  return type_has_effects(type) ? type : NULL;
}

void holders_note(Run *run, Instance *instance) {
  const Type *type = run->holders ? type_of(run, instance) : NULL;
  if (!type)
    return;
  g_auto(Identity) identity = executor_identify(&run->executor, type, &instance->row);
  enter(run->holders->by_physical_id, instance->row.physical_id, instance);
  enter(run->holders->by_name, identity.name, instance);
}

static void note_each(Instance *instance, void *run) { holders_note(run, instance); }

static GHashTable *table_new(void) {
  return g_hash_table_new_full(value_string_hash, value_string_equal, (GDestroyNotify)value_unref,
                               (GDestroyNotify)g_ptr_array_unref);
}

static const Holders *holders_of(Run *run) {
  if (!run->holders) {
    run->holders = g_memdup2(&(Holders){table_new(), table_new()}, sizeof(Holders));
    stack_foreach(run->root, note_each, run);
  }
  return run->holders;
}

const Instance *holders_find_owner(Run *run, const Type *type, const ResourceRow *row) {
  const GPtrArray *others =
      value_is(row->physical_id, VALUE_STRING)
          ? g_hash_table_lookup(holders_of(run)->by_physical_id, row->physical_id)
          : NULL;
  for (guint i = 0; others && i < others->len; i++) {
    const Instance *other = others->pdata[i];
    if (!other->saving.is_removed && !other->row.external &&
        executor_is_same_object(&run->executor, type, row, &other->row))
      return other;
  }
  return NULL;
}

static bool lists_other(GHashTable *table, const Value *key, const Instance *instance) {
  const GPtrArray *listed = value_is(key, VALUE_STRING) ? g_hash_table_lookup(table, key) : NULL;
  for (guint i = 0; listed && i < listed->len; i++)
    if (listed->pdata[i] != instance)
      return true;
  return false;
}

bool holders_has_lookalike(Run *run, const Instance *instance) {
  const Type *type = type_of(run, instance);
  if (!type)
    return false;
  g_auto(Identity) identity = executor_identify(&run->executor, type, &instance->row);
  return lists_other(holders_of(run)->by_physical_id, instance->row.physical_id, instance) ||
         lists_other(holders_of(run)->by_name, identity.name, instance);
}

static bool is_going(const Release *release, const Instance *other) {
  return marks_have(release->deletions, other, MARK_DELETE) ||
         marks_have(release->run->marks, other, MARK_LEAVING);
}

/* A retained instance keeps its object for good. */
static bool stays(const Release *release, const Instance *other) {
  return marks_have(release->run->marks, other, MARK_RETAINED) ||
         (!other->saving.is_removed && !is_going(release, other));
}

/* With shared ids, only the last instance of the type deletes the object. Otherwise each may
 * try. */
static bool claims_id(const Release *release, const Instance *other) {
  const ResourceRow *row = &other->row;
  if (!type_has(release->type, HEARTH_TYPE_SHARED_IDS))
    return stays(release, other) && !row->retired;
  return stays(release, other) ||
         (!other->saving.is_removed && !row->external &&
          !marks_have(release->run->marks, other, MARK_RELEASED) &&
          value_equal(row->implementation, release->instance->row.implementation, LIKENESS_TYPED));
}

const Instance *holders_find(const Release *release, const Value *settings) {
  if (!type_has(release->type, HEARTH_TYPE_SHARED_IDS) && !release->type->api.identify)
    return NULL;
  g_auto(ResourceRow) row = instance_draft(release->instance);
  value_replace(&row.properties, with_settings(row.properties, settings));
  const GPtrArray *others =
      g_hash_table_lookup(holders_of(release->run)->by_physical_id, row.physical_id);
  for (guint i = 0; others && i < others->len; i++) {
    const Instance *other = others->pdata[i];
    if (other != release->instance && claims_id(release, other) &&
        executor_is_same_object(&release->run->executor, release->type, &row, &other->row))
      return other;
  }
  return NULL;
}

static bool are_in_one_group(const Instance *a, const Instance *b) {
  for (const Instance *owner = a->stack->owner; owner; owner = owner->stack->owner)
    if (container_of(owner->row.implementation) != CONTAINER_TEMPLATE &&
        instance_holds(owner, b->stack))
      return true;
  return false;
}

/* If old and new objects can coexist, equal names count only when a resource seems to have been
 * renamed. */
static bool may_be_one(const Release *release, const Instance *other, const Type *other_type,
                       bool counts_shared) {
  const Marks *marks = release->run->marks;
  const Instance *going = release->instance;
  if (other_type->plugin == release->type->plugin && type_has(other_type, HEARTH_TYPE_SHARED_IDS))
    return counts_shared;
  if (type_has(release->type, HEARTH_TYPE_DELETE_FIRST) ||
      type_has(other_type, HEARTH_TYPE_DELETE_FIRST))
    return true;
  return marks_have(marks, other, MARK_CREATED) &&
         !marks_have(marks, going, MARK_SUPERSEDED | MARK_CREATED) &&
         !are_in_one_group(going, other);
}

const Instance *holders_find_twin(const Release *release, bool counts_shared) {
  const Executor *executor = &release->run->executor;
  g_auto(Identity) own = executor_identify(executor, release->type, &release->instance->row);
  const GPtrArray *others = value_is(own.name, VALUE_STRING)
                                ? g_hash_table_lookup(holders_of(release->run)->by_name, own.name)
                                : NULL;
  for (guint i = 0; others && i < others->len; i++) {
    const Instance *other = others->pdata[i];
    if (other == release->instance || !stays(release, other) || !other->row.properties ||
        (other->row.status.phase == PHASE_FAILED && !other->row.physical_id) ||
        (other->row.retired && !marks_have(release->run->marks, other, MARK_RETAINED)))
      continue;
    const Type *type = type_of(release->run, other);
    if (!type || !may_be_one(release, other, type, counts_shared))
      continue;
    g_auto(Identity) theirs = executor_identify(executor, type, &other->row);
    if (value_equal(own.name, theirs.name, LIKENESS_TYPED) &&
        value_equal(own.location, theirs.location, LIKENESS_TYPED))
      return other;
  }
  return NULL;
}
