#include "core/inspect/view.h"

#include "base/error.h"
#include "core/inspect/locate.h"
#include "db/messages.h"
#include "templates/request_input.h"

static bool report_absent(const char *key, GError **error) {
  return fail(error, ERROR_NOT_FOUND, "there is no stack \"%s\"", key);
}

/* Turns `row` into its root's, and notes the owners' names on the way up. */
static bool climb(Store *store, StackRow *row, Builder *names, GError **error) {
  while (row->owner_id && names->count <= 2 * LIMIT_DEEPEST_STACK) {
    g_auto(ResourceRow) owner = {0};
    if (!store_one(store, QUERY_RESOURCE, row->owner_id, NULL, &owner, error))
      return false;
    stack_row_clear(row);
    builder_add(names, value_ref(owner.name));
    if (!store_one(store, QUERY_STACK, owner.stack_id, NULL, row, error))
      return false;
  }
  return true;
}

static bool descend(StackView *view, const Value *names, GError **error) {
  view->stack = view->root;
  for (size_t i = names->length; view->stack && i-- > 0;) {
    Instance *owner = NULL;
    if (!stack_find(view->stack, value_item(names, i), &owner, error) ||
        (owner && !instance_open_child(owner, error)))
      return false;
    view->stack = owner ? owner->child : NULL;
  }
  return true;
}

static bool read_root_health(StackView *view, GError **error) {
  Store *store = view->engine->store;
  g_auto(DeploymentRow) last = {0};
  if (!store_one(store, QUERY_LAST_DEPLOYMENT, view->root->row.id, NULL, &last, error))
    return false;
  view->is_stopping = false;
  if (last.status.phase == PHASE_IN_PROGRESS && view->has_writer) {
    g_autoptr(Value) stops = store_find_messages(
        store, (MessageKey){MESSAGE_STOP, last.stack_id, STOP_TO_CANCEL, NULL}, error);
    if (!stops)
      return false;
    view->is_stopping = stops->length && value_item(stops, 0)->as.integer == last.id;
  }
  view->root_health =
      (Health){last.status,
               view->is_stopping ? value_string("cancelled; the steps that had begun are finishing")
                                 : value_ref(last.status_reason),
               view->root->row.created_at, last.number == 1 ? 0 : last.started_at};
  view->is_checked = value_get(last.details, HEALTH_CHECK_OPTION);
  view->deleted_at = stack_row_is_deleted(&view->root->row) ? last.finished_at : 0;
  return true;
}

static bool open_root(StackView *view, const char *name, GError **error) {
  g_auto(Location) location = {0};
  if (!(view->is_reading = store_begin(view->engine->store, false, error)) ||
      !location_find(&location, view->engine, name, error))
    return false;
  view->root = g_steal_pointer(&location.root);
  view->has_writer = location.has_writer;
  return read_root_health(view, error);
}

static bool open_deleted(StackView *view, Engine *engine, const StackRow *root, GError **error) {
  StackRow row = *root;
  row_retain(TABLE_STACKS, &row);
  stack_view_clear(view);
  *view = (StackView){.engine = engine, .interrupted = value_string(INTERRUPTED)};
  view->stack = view->root = stored_stack(&row, engine->store);
  return (view->is_reading = store_begin(engine->store, false, error)) &&
         read_root_health(view, error);
}

/* The root's lock must be checked before the transaction's first read, so the root is found outside
 * the transaction. The stack is then looked up again inside it. */
bool stack_view_move(StackView *view, Engine *engine, const StackRow *stack, GError **error) {
  if (stack_row_is_deleted(stack))
    return open_deleted(view, engine, stack, error);
  if (!view->is_reading || !view->root || view->root->row.id != stack->root_id) {
    stack_view_clear(view);
    *view = (StackView){.engine = engine, .interrupted = value_string(INTERRUPTED)};
  }
  g_auto(StackRow) row = *stack;
  row_retain(TABLE_STACKS, &row);
  g_auto(Builder) owners = {0};
  if (!climb(engine->store, &row, &owners, error))
    return false;
  if (!row.id || row.owner_id)
    return report_absent(value_text(stack->name), error);
  g_autoptr(Value) names = builder_list(&owners);
  return (view->root || open_root(view, value_text(row.name), error)) &&
         descend(view, names, error) &&
         ((view->stack && view->stack->row.id == stack->id) ||
          report_absent(value_text(stack->name), error));
}

bool stack_view_open(StackView *view, Engine *engine, const char *name_or_uuid, GError **error) {
  g_autoptr(Value) key = value_string(name_or_uuid);
  g_auto(StackRow) row = {0};
  *view = (StackView){0};
  if (!store_one(engine->store, QUERY_ROOT_NAMED, 0, key, &row, error) ||
      (!row.id && !store_one(engine->store, QUERY_STACK_CALLED, 0, key, &row, error)))
    return false;
  return row.id ? stack_view_move(view, engine, &row, error) : report_absent(name_or_uuid, error);
}

bool stack_view_open_deleted(StackView *view, Engine *engine, const char *uuid, GError **error) {
  g_autoptr(Value) key = value_string(uuid);
  g_auto(StackRow) row = {0};
  return store_one(engine->store, QUERY_DELETED_WITH_UUID, 0, key, &row, error) &&
         (row.id ? open_deleted(view, engine, &row, error) : report_absent(uuid, error));
}

void stack_view_detach(StackView *view) {
  if (view->is_reading)
    store_end(view->engine->store, true, NULL);
  view->is_reading = false;
}

void stack_view_clear(StackView *view) {
  stack_view_detach(view);
  g_clear_pointer(&view->root, stack_unref);
  value_unref(view->root_health.reason);
  value_unref(view->interrupted);
  *view = (StackView){0};
}

static void add_instance(void *row, void *stack) { stack_add(stack, row); }

static bool read_levels(Stack *stack, uint64_t depth, GError **error) {
  if (!store_each(stack->store, QUERY_RESOURCES_OF_STACK, stack->row.id, NULL, add_instance, stack,
                  error))
    return false;
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (!instance->row.retired &&
        (!instance_open_child(instance, error) ||
         (instance->child && depth && !read_levels(instance->child, depth - 1, error))))
      return false;
  }
  return true;
}

bool stack_view_read(const StackView *view, uint64_t depth, GError **error) {
  return read_levels(view->stack, MIN(depth, LIMIT_DEEPEST_STACK), error);
}

bool stack_view_read_path(const StackView *view, const char *path, GError **error) {
  Instance *found;
  return stack_read_path(view->stack, path, &found, error);
}

Value *stack_view_dependents(const StackView *view, const Instance *instance, GError **error) {
  QueryArguments arguments = {.owner_id = instance->row.stack_id, .id = instance->row.id};
  g_auto(Builder) names = {0};
  return store_select(view->engine->store, QUERY_DEPENDENTS, &arguments, collect_resource_name,
                      &names, error)
             ? builder_list(&names)
             : NULL;
}

static Health effective_health(const StackView *view, Health stored) {
  if (stored.status.phase != PHASE_IN_PROGRESS || view->has_writer)
    return stored;
  stored.status.phase = PHASE_FAILED;
  stored.reason = stored.reason ? stored.reason : view->interrupted;
  return stored;
}

Health instance_health(const StackView *view, const Instance *instance) {
  const ResourceRow *row = &instance->row;
  Status status = row->status;
  if (view->is_checked) /* the row keeps its verb, which tells the next deployment what is to do */
    status.verb = VERB_CHECK;
  return effective_health(view,
                          (Health){status, row->status_reason, row->created_at, row->updated_at});
}

Health stack_health(const StackView *view, const Stack *stack) {
  if (stack->owner)
    return instance_health(view, stack->owner);
  Health health = effective_health(view, view->root_health);
  if (view->is_stopping) /* as in Heat, since its outcome is certain */
    health.status.phase = PHASE_FAILED;
  return health;
}

Value *stack_view_options(const StackView *view, GError **error) {
  int64_t id = view->root->row.input_id;
  g_autoptr(Value) description =
      id ? store_read_input(view->engine->store, id, error) : value_empty_map();
  const Value *options = value_get(description, "options");
  return !description ? NULL : options ? value_ref(options) : value_empty_map();
}

Value *stack_view_template(const StackView *view, const Stack *stack, GError **error) {
  const StackRow *root = &view->root->row;
  const char *path = stack->row.template_path ? value_text(stack->row.template_path) : NULL;
  g_autoptr(Input) input = input_new_for_request();
  if (!path)
    return value_null();
  /* After a failed update, a nested stack's template may be only in the previous input. */
  if (!store_read_files(view->engine->store, root->settled_input_id, path, input->files, error) ||
      !store_read_files(view->engine->store, root->input_id, path, input->files, error))
    return NULL;
  Value *document = input_document(input, path, engine_limits(view->engine));
  return document ? document : value_null();
}
