#include "core/inspect/inspect.h"

#include "base/error.h"
#include "base/text.h"
#include "core/inspect/locate.h"
#include "db/lock.h"

#include <string.h>
#include <time.h>

Value *time_of(int64_t milliseconds) {
  time_t seconds = milliseconds / 1000;
  struct tm parts;
  char text[32];
  if (!milliseconds || !gmtime_r(&seconds, &parts) ||
      !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts))
    return NULL;
  return value_string(text);
}

static Value *or_empty(const Value *map) { return map ? value_ref(map) : value_empty_map(); }

/* Work in progress that nobody is doing has failed. */
static void set_status(Builder *fields, Status status, const Value *reason, bool has_writer) {
  bool is_interrupted = status.phase == PHASE_IN_PROGRESS && !has_writer;
  builder_set(
      fields, "status",
      value_string(status_name(is_interrupted ? (Status){status.verb, PHASE_FAILED} : status)));
  builder_set(fields, "status_reason",
              is_interrupted && !reason ? value_string(INTERRUPTED) : value_ref(reason));
}

static bool set_root_fields(Builder *fields, Store *store, const StackRow *root, bool had_writer,
                            GError **error) {
  g_auto(DeploymentRow) last = {0};
  if (!store_one(store, QUERY_LAST_DEPLOYMENT, root->id, NULL, &last, error))
    return false;
  builder_set(fields, "name", value_ref(root->name));
  builder_set(fields, "id", value_ref(root->uuid));
  set_status(fields, last.status, last.status_reason,
             had_writer || (last.status.phase == PHASE_IN_PROGRESS &&
                            stack_lock_is_held(store, value_text(root->name))));
  builder_set(fields, "updated", time_of(last.finished_at ? last.finished_at : last.started_at));
  return true;
}

static void take_root(void *row, void *roots) { g_ptr_array_add(roots, stack_new(row)); }

Value *inspect_list(Engine *engine, GError **error) {
  g_autoptr(GPtrArray) roots = g_ptr_array_new_with_free_func((GDestroyNotify)stack_unref);
  g_autoptr(GError) cause = NULL;
  g_auto(Builder) stacks = {0};
  Store *store = engine_store(engine, STORE_READ, &cause);
  if (!store)
    return cause->code == ERROR_NOT_FOUND ? value_empty_list()
                                          : fail_null(error, cause->code, "%s", cause->message);
  if (!store_each(store, QUERY_ROOTS, 0, NULL, take_root, roots, error))
    return NULL;
  for (guint i = 0; i < roots->len; i++) {
    const StackRow *root = &((Stack *)roots->pdata[i])->row;
    g_auto(Builder) fields = {0};
    if (!set_root_fields(&fields, store, root, stack_lock_is_held(store, value_text(root->name)),
                         error))
      return NULL;
    builder_add(&stacks, builder_map(&fields));
  }
  return builder_list(&stacks);
}

typedef Value *View(Engine *engine, const Location *location, GError **error);

/* In one transaction, so that what it reads agrees even while a deployment writes. */
static Value *view_at(Engine *engine, const char *path, View *view, GError **error) {
  g_auto(Location) location = {0};
  if (!engine_store(engine, STORE_READ, error) || !store_begin(engine->store, false, error))
    return NULL;
  g_autoptr(Value) result =
      location_find(&location, engine, path, error) ? view(engine, &location, error) : NULL;
  return store_end(engine->store, result, error) ? g_steal_pointer(&result) : NULL;
}

static void set_resource_fields(Builder *fields, const Instance *instance, bool has_writer) {
  const ResourceRow *row = &instance->row;
  builder_set(fields, "path", value_string_take(instance_path(instance)));
  builder_set(fields, "type", value_ref(row->type));
  set_status(fields, row->status, row->status_reason, has_writer);
  builder_set(fields, "physical_id", value_ref(row->physical_id));
  builder_set(fields, "updated", time_of(row->updated_at ? row->updated_at : row->created_at));
  builder_set(fields, "contended", value_boolean(row->contended_until > now_milliseconds()));
}

static Value *view_details(Engine *engine, const Location *location, GError **error) {
  const ResourceRow *row = location->instance ? &location->instance->row : NULL;
  g_auto(Builder) fields = {0};
  if (!row &&
      !set_root_fields(&fields, engine->store, &location->root->row, location->has_writer, error))
    return NULL;
  if (!row && location->root->row.build_set)
    builder_set(&fields, "build_set", value_ref(location->root->row.build_set));
  if (row) {
    set_resource_fields(&fields, location->instance, location->has_writer);
    builder_set(&fields, "created", time_of(row->created_at));
    builder_set(&fields, "external", value_boolean(row->external));
    builder_set(&fields, "deletion_policy",
                row->deletion_policy ? value_ref(row->deletion_policy) : value_string("Delete"));
    builder_set(&fields, "update_policy", or_empty(row->update_policy));
    builder_set(&fields, "lifecycle", or_empty(row->lifecycle));
    builder_set(&fields, "metadata", value_ref(instance_metadata(row)));
    builder_set(&fields, "properties", or_empty(row->properties));
  }
  if (location->stack) {
    builder_set(&fields, "template", value_ref(location->stack->row.template_path));
    builder_set(&fields, "parameters", or_empty(location->stack->row.parameters));
    builder_set(&fields, "outputs", or_empty(location->stack->row.outputs));
  } else if (row) {
    builder_set(&fields, "attributes", or_empty(row->attributes));
  }
  return builder_map(&fields);
}

Value *inspect_show(Engine *engine, const char *path, GError **error) {
  return view_at(engine, path, view_details, error);
}

static Value *names_needed(const Instance *instance, GHashTable *by_id) {
  g_auto(Builder) paths = {0};
  for (size_t i = 0; i < value_count(instance->row.dependencies); i++) {
    const Instance *needed =
        g_hash_table_lookup(by_id, &value_item(instance->row.dependencies, i)->as.integer);
    if (needed && !needed->row.retired)
      builder_add(&paths, value_string_take(instance_path(needed)));
  }
  return builder_list(&paths);
}

static void list_resources(Builder *list, const Stack *stack, bool has_writer, bool all,
                           bool in_retired) {
  g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (guint i = 0; i < stack->instances->len; i++)
    g_hash_table_insert(by_id, &stack_instance(stack, i)->row.id, stack_instance(stack, i));
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    bool is_retired = in_retired || instance->row.retired;
    if (is_retired && !all)
      continue;
    g_auto(Builder) fields = {0};
    set_resource_fields(&fields, instance, has_writer);
    builder_set(&fields, "nested", value_boolean(instance->child));
    builder_set(&fields, "pending_delete", value_boolean(is_retired));
    builder_set(&fields, "depends_on", names_needed(instance, by_id));
    builder_add(list, builder_map(&fields));
    if (instance->child)
      list_resources(list, instance->child, has_writer, all, is_retired);
  }
}

static Value *view_resources(Engine *engine, const Location *location, bool all, GError **error) {
  g_auto(Builder) list = {0};
  if (location->stack && !stack_load(engine, location->stack, error))
    return NULL;
  if (location->stack)
    list_resources(&list, location->stack, location->has_writer, all, false);
  return builder_list(&list);
}

static Value *view_current(Engine *engine, const Location *location, GError **error) {
  return view_resources(engine, location, false, error);
}

static Value *view_all(Engine *engine, const Location *location, GError **error) {
  return view_resources(engine, location, true, error);
}

Value *inspect_resources(Engine *engine, const char *path, bool all, GError **error) {
  return view_at(engine, path, all ? view_all : view_current, error);
}

static Value *view_outputs(Engine *engine, const Location *location, GError **error) {
  if (!location_need_stack(location, error))
    return NULL;
  const Value *failures = location->stack->row.output_errors;
  for (size_t i = 0; value_is(failures, VALUE_MAP) && i < failures->length; i++)
    if (value_is(value_item(failures, i), VALUE_STRING))
      diagnostics_warn(engine->diagnostics, PROBLEM_OUTPUT, NOWHERE, "\"%s\" is null: %s",
                       value_text(value_key(failures, i)),
                       value_is_secret(value_item(failures, i))
                           ? SECRET_MASK
                           : value_text(value_item(failures, i)));
  return or_empty(location->stack->row.outputs);
}

Value *inspect_outputs(Engine *engine, const char *path, GError **error) {
  return view_at(engine, path, view_outputs, error);
}

typedef struct {
  Builder items;
  const Location *location;
} Gathering;

static void add_event(void *row, void *data) {
  const EventRow *event = row;
  Gathering *gathering = data;
  const char *above = gathering->location->path;
  size_t length = strlen(above) - g_str_has_suffix(above, "/");
  if (length && (strncmp(value_text(event->path), above, length) != 0 ||
                 !strchr("/", value_text(event->path)[length])))
    return;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "time", time_of(event->time));
  builder_set(&fields, "path", value_ref(event->path));
  builder_set(&fields, "status", value_string(status_name(event->status)));
  builder_set(&fields, "status_reason", value_ref(event->reason));
  builder_set(&fields, "deployment", value_integer(event->deployment_id));
  builder_set(&fields, "build", value_ref(event->build));
  builder_set(&fields, "bundle", value_ref(event->bundle));
  builder_add(&gathering->items, builder_map(&fields));
}

static void add_deployment(void *row, void *data) {
  const DeploymentRow *deployment = row;
  Gathering *gathering = data;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_integer(deployment->id));
  builder_set(&fields, "command", value_ref(deployment->command));
  set_status(&fields, deployment->status, deployment->status_reason,
             gathering->location->has_writer);
  builder_set(&fields, "started", time_of(deployment->started_at));
  builder_set(&fields, "finished", time_of(deployment->finished_at));
  builder_set(&fields, "by", value_ref(deployment->holder));
  builder_set(&fields, "steps", or_empty(deployment->counts));
  builder_add(&gathering->items, builder_map(&fields));
}

static Value *gather(Engine *engine, const Location *location, Query query, RowVisitor *add,
                     GError **error) {
  Gathering gathering = {.location = location};
  bool ok = store_each(engine->store, query, location->root->row.id, NULL, add, &gathering, error);
  Value *items = ok ? builder_list(&gathering.items) : NULL;
  builder_clear(&gathering.items);
  return items;
}

static Value *view_events(Engine *engine, const Location *location, GError **error) {
  return gather(engine, location, QUERY_EVENTS, add_event, error);
}

static Value *view_history(Engine *engine, const Location *location, GError **error) {
  if (location->instance)
    return fail_null(error, ERROR_INVALID,
                     "history is kept for root stacks; for one resource, try: hearth events");
  return gather(engine, location, QUERY_DEPLOYMENTS, add_deployment, error);
}

Value *inspect_events(Engine *engine, const char *path, GError **error) {
  return view_at(engine, path, view_events, error);
}
Value *inspect_history(Engine *engine, const char *path, GError **error) {
  return view_at(engine, path, view_history, error);
}

static Value *view_metadata(G_GNUC_UNUSED Engine *engine, const Location *location,
                            GError **error) {
  return location_need_resource(location, error)
             ? value_ref(instance_metadata(&location->instance->row))
             : NULL;
}

Value *inspect_metadata(Engine *engine, const char *path, GError **error) {
  return view_at(engine, path, view_metadata, error);
}
