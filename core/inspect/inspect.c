#include "core/inspect/inspect.h"

#include "base/error.h"
#include "base/text.h"
#include "core/inspect/fields.h"
#include "core/inspect/locate.h"
#include "core/inspect/parameter_sources.h"
#include "db/lock.h"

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
  builder_set(fields, "updated", text_time(last.finished_at ? last.finished_at : last.started_at));
  return true;
}

static bool list_roots(Builder *stacks, Store *store, Query query, GError **error) {
  g_autoptr(GArray) roots = rows_new(TABLE_STACKS);
  if (!store_each(store, query, 0, NULL, rows_take, roots, error))
    return false;
  for (guint i = 0; i < roots->len; i++) {
    const StackRow *root = &g_array_index(roots, StackRow, i);
    g_auto(Builder) fields = {0};
    if (!set_root_fields(&fields, store, root, stack_lock_is_held(store, value_text(root->name)),
                         error))
      return false;
    if (query == QUERY_DELETED_ROOTS)
      builder_set(&fields, "deleted", value_boolean(true));
    builder_add(stacks, builder_map(&fields));
  }
  return true;
}

/* Not in a transaction: each stack's lock must be checked before its status is read. */
Value *inspect_list(Engine *engine, bool deleted, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_auto(Builder) stacks = {0};
  Store *store = engine_store(engine, STORE_READ, &cause);
  if (!store)
    return cause->code == ERROR_NOT_FOUND ? value_empty_list()
                                          : fail_null(error, cause->code, "%s", cause->message);
  return list_roots(&stacks, store, QUERY_ROOTS, error) &&
                 (!deleted || list_roots(&stacks, store, QUERY_DELETED_ROOTS, error))
             ? builder_list(&stacks)
             : NULL;
}

static void set_resource_fields(Builder *fields, const Instance *instance, bool has_writer) {
  const ResourceRow *row = &instance->row;
  builder_set(fields, "path", value_string_take(instance_path(instance)));
  builder_set(fields, "type", value_ref(row->type));
  set_status(fields, row->status, row->status_reason, has_writer);
  builder_set(fields, "physical_id", value_ref(row->physical_id));
  builder_set(fields, "updated", text_time(row->updated_at ? row->updated_at : row->created_at));
  builder_set(fields, "contended", value_boolean(row->contended_until > now_milliseconds()));
}

static Value *view_details(Engine *engine, const Location *location, G_GNUC_UNUSED void *data,
                           GError **error) {
  const ResourceRow *row = location->instance ? &location->instance->row : NULL;
  g_auto(Builder) fields = {0};
  if (!row &&
      !set_root_fields(&fields, engine->store, &location->root->row, location->has_writer, error))
    return NULL;
  if (!row && location->root->row.build_set)
    builder_set(&fields, "build_set", value_ref(location->root->row.build_set));
  if (row) {
    set_resource_fields(&fields, location->instance, location->has_writer);
    builder_set(&fields, "created", text_time(row->created_at));
    builder_set(&fields, "external", value_boolean(row->external));
    builder_set(&fields, "deletion_policy",
                row->deletion_policy ? value_ref(row->deletion_policy) : value_string("Delete"));
    builder_set(&fields, "update_policy", or_empty(row->update_policy));
    builder_set(&fields, "lifecycle", or_empty(row->lifecycle));
    builder_set(&fields, "metadata", value_ref(instance_metadata(row)));
    builder_set(&fields, "properties", or_empty(row->properties));
  }
  if (location->stack) {
    Value *sources = parameter_sources(engine, location, error);
    if (!sources)
      return NULL;
    builder_set(&fields, "template", value_ref(location->stack->row.template_path));
    builder_set(&fields, "parameters", or_empty(location->stack->row.parameters));
    builder_set(&fields, "parameter_sources", sources);
    builder_set(&fields, "outputs", or_empty(location->stack->row.outputs));
  } else if (row) {
    builder_set(&fields, "attributes", or_empty(row->attributes));
  }
  return builder_map(&fields);
}

Value *inspect_show(Engine *engine, const char *path, When at, GError **error) {
  return location_view(engine, path, at, view_details, NULL, error);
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

static Value *view_resources(Engine *engine, const Location *location, void *all, GError **error) {
  g_auto(Builder) list = {0};
  if (location->stack && !stack_load(engine, location->stack, error))
    return NULL;
  if (location->stack)
    list_resources(&list, location->stack, location->has_writer, *(bool *)all, false);
  return builder_list(&list);
}

Value *inspect_resources(Engine *engine, const char *path, When at, bool all, GError **error) {
  return location_view(engine, path, at, view_resources, &all, error);
}

static Value *view_outputs(Engine *engine, const Location *location, G_GNUC_UNUSED void *data,
                           GError **error) {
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

Value *inspect_outputs(Engine *engine, const char *path, When at, GError **error) {
  return location_view(engine, path, at, view_outputs, NULL, error);
}

static Value *view_metadata(G_GNUC_UNUSED Engine *engine, const Location *location,
                            G_GNUC_UNUSED void *data, GError **error) {
  return location_need_resource(location, error)
             ? value_ref(instance_metadata(&location->instance->row))
             : NULL;
}

Value *inspect_metadata(Engine *engine, const char *path, GError **error) {
  return location_view(engine, path, (When){0}, view_metadata, NULL, error);
}
