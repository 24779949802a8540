#include "core/execute/reading.h"

void executor_read(Executor *executor, Instance *instance, const Type *type, TypeCallback *callback,
                   void (*end)(Task *task), void *data) {
  Task *task = executor_new_task(executor, type, &instance->row, callback);
  task->instance = instance;
  task->data = data;
  task->end = end;
  scheduler_submit(executor->scheduler, task);
}

/* A provider's password is no part of the object. */
static bool has_own_secret(const Type *type, const Value *properties) {
  for (size_t i = 0; i < value_count(properties); i++)
    if (value_has_secret(value_item(properties, i)) &&
        !(type->api.provider && value_is_text(value_key(properties, i), PROVIDER_PROPERTY)))
      return true;
  return false;
}

/* A plugin that reads an object cannot know that its content came from a secret. */
void take_reading(const ResourceCall *call, ResourceRow *row) {
  g_autoptr(Value) attributes = value_ref(row->attributes);
  g_autoptr(Value) id = value_ref(row->physical_id);
  resource_call_collect(call, row);
  if (attributes)
    value_replace(&row->attributes, as_secret_as(row->attributes, attributes));
  else if (row->attributes && has_own_secret(call->type, row->properties))
    value_replace(&row->attributes, value_with_secrecy(row->attributes, true));
  value_replace(&row->properties,
                as_secret_as(call->fields[HEARTH_FIELD_PROPERTIES], row->properties));
  if (value_equal(id, row->physical_id, LIKENESS_TYPED))
    value_replace(&row->physical_id, value_ref(id));
}

bool row_holds_object(const ResourceRow *holder, const Type *type, const ResourceRow *row) {
  return !holder->external && value_equal(holder->physical_id, row->physical_id, LIKENESS_TYPED) &&
         value_equal(holder->plugin, row->plugin, LIKENESS_TYPED) &&
         ((type->api.flags & HEARTH_TYPE_SHARED_IDS) ||
          value_equal(holder->implementation, row->implementation, LIKENESS_TYPED));
}

typedef struct {
  const Type *type;
  const ResourceRow *row;
  bool is_held;
} Holding;

static void note_holder(void *holder, void *data) {
  Holding *holding = data;
  holding->is_held |= row_holds_object(holder, holding->type, holding->row);
}

bool executor_is_held_elsewhere(Executor *executor, const Type *type, const ResourceRow *row,
                                Diagnostics *problems) {
  Store *store = executor->engine->store;
  int64_t root_id = executor->journal->root->row.id;
  Holding holding = {type, row, false};
  g_autoptr(GError) error = NULL;
  /* A secret id is stored in another form than a plain one. */
  for (int is_secret = 0; store && !error && is_secret < 2; is_secret++) {
    g_autoptr(Value) id = value_with_secrecy(row->physical_id, is_secret);
    if (!store_each(store, QUERY_OTHER_HOLDERS, root_id, id, note_holder, &holding, &error))
      diagnostics_error(problems, PROBLEM_FAILED, NOWHERE, "%s", error->message);
  }
  return holding.is_held;
}
