#include "core/execute/identity.h"

static Value *known_field(const ResourceCall *call, int field) {
  const Value *value = call->fields[field];
  return call->call.failure || value_has_unknown(value) ? NULL : value_ref(value);
}

Identity executor_identify(const Executor *executor, const Type *type, const ResourceRow *row) {
  if (!type->api.identify || !value_is(row->properties, VALUE_MAP))
    return (Identity){0};
  g_auto(ResourceCall) call;
  executor_init_call(executor, &call, type, row, PROBLEM_FAILED);
  resource_call_run(&call, type->api.identify);
  return (Identity){known_field(&call, HEARTH_FIELD_LOCATION),
                    known_field(&call, HEARTH_FIELD_OBJECT_NAME)};
}

void identity_clear(Identity *identity) {
  value_replace(&identity->location, NULL);
  value_replace(&identity->name, NULL);
}

bool executor_is_same_object(const Executor *executor, const Type *type, const ResourceRow *row,
                             const ResourceRow *other) {
  if (!value_equal(other->physical_id, row->physical_id, LIKENESS_TYPED) ||
      !value_equal(other->plugin, row->plugin, LIKENESS_TYPED))
    return false;
  bool shares_ids = type->api.flags & HEARTH_TYPE_SHARED_IDS;
  const Type *other_type = type;
  if (!value_equal(other->implementation, row->implementation, LIKENESS_TYPED)) {
    other_type =
        host_stored_type(executor->engine->host, other->plugin, other->implementation, NULL);
    if (!shares_ids || !other_type)
      return shares_ids;
  }
  g_auto(Identity) own = executor_identify(executor, type, row);
  g_auto(Identity) theirs = executor_identify(executor, other_type, other);
  return value_equal(own.location, theirs.location, LIKENESS_TYPED) &&
         (shares_ids || value_equal(own.name, theirs.name, LIKENESS_TYPED));
}

typedef struct {
  const Executor *executor;
  const Type *type;
  const ResourceRow *row;
  bool is_held;
} Holding;

static void note_holder(void *row, void *data) {
  const ResourceRow *other = row;
  Holding *holding = data;
  holding->is_held |= !other->external && executor_is_same_object(holding->executor, holding->type,
                                                                  holding->row, other);
}

bool executor_is_held_elsewhere(Executor *executor, const Type *type, const ResourceRow *row,
                                Diagnostics *problems) {
  Store *store = executor->engine->store;
  int64_t root_id = executor->journal->root->row.id;
  Holding holding = {executor, type, row, false};
  g_autoptr(GError) error = NULL;
  /* A secret id is stored in another form than a plain one. */
  for (int is_secret = 0; store && !error && is_secret < 2; is_secret++) {
    g_autoptr(Value) id = value_with_secrecy(row->physical_id, is_secret);
    if (!store_each(store, QUERY_OTHER_HOLDERS, root_id, id, note_holder, &holding, &error))
      diagnostics_error(problems, PROBLEM_FAILED, NOWHERE, "%s", error->message);
  }
  return holding.is_held;
}
