#include "core/inspect/fields.h"

#include "base/error.h"
#include "core/inspect/inspect.h"

void set_status(Builder *fields, Status status, const Value *reason, bool has_writer) {
  bool is_interrupted = status.phase == PHASE_IN_PROGRESS && !has_writer;
  builder_set(
      fields, "status",
      value_string(status_name(is_interrupted ? (Status){status.verb, PHASE_FAILED} : status)));
  builder_set(fields, "status_reason",
              is_interrupted && !reason ? value_string(INTERRUPTED) : value_ref(reason));
}

static Value *changes_of(const Step *step) {
  const Value *before =
      step->old && step->action != ACTION_CREATE ? step->old->row.properties : NULL;
  bool removes =
      step->action == ACTION_DELETE || step->edit == EDIT_VANISH || step->edit == EDIT_FORGET;
  return step->new_properties || removes ? list_changes(before, step->new_properties, step->changed)
                                         : value_empty_list();
}

void set_step_fields(Builder *fields, const Step *step) {
  const ResourceRow *old = step->old ? &step->old->row : NULL;
  builder_set(fields, "path", value_string(step->path));
  builder_set(fields, "type", value_ref(step->type));
  builder_set(fields, "action", value_string(step_action_name(step)));
  builder_set(fields, "changes", changes_of(step));
  builder_set(fields, "metadata_changes",
              old && step->new_metadata
                  ? list_changes(instance_metadata(old), step->new_metadata, NULL)
                  : value_empty_list());
  builder_set(fields, "moved_from", value_ref(step->moved_from));
  builder_set(fields, "physical_id", value_ref(step->physical_id));
  builder_set(fields, "old_physical_id", old ? value_ref(old->physical_id) : NULL);
}

Value *read_at_once(Engine *engine, Inquiry *read, const void *data, GError **error) {
  if (!engine_store(engine, STORE_READ, error) || !store_begin(engine->store, false, error))
    return NULL;
  g_autoptr(Value) result = read(engine, data, error);
  return store_end(engine->store, result, error) ? g_steal_pointer(&result) : NULL;
}

Value *list_at_once(Engine *engine, Inquiry *read, const void *data, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (engine_store(engine, STORE_READ, &cause))
    return read_at_once(engine, read, data, error);
  return cause->code == ERROR_NOT_FOUND ? value_empty_list()
                                        : fail_null(error, cause->code, "%s", cause->message);
}

static int compare_places(const void *a, const void *b) {
  const Value *left = *(Value *const *)a, *right = *(Value *const *)b;
  int order = strcmp(value_text(value_get(left, "stack")), value_text(value_get(right, "stack")));
  return order ? order
               : strcmp(value_text(value_get(left, "path")), value_text(value_get(right, "path")));
}

Value *list_by_stack_and_path(Builder *rows) {
  qsort(builder_parts(rows), rows->count, sizeof(Value *), compare_places);
  return builder_list(rows);
}
