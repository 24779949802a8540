/* Steps to and from the rows of their events. docs/database.md describes the columns. */
#include "core/state/step.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/text.h"

/* The keys of `details` that are stored only when they are true. */
static const struct {
  const char *key;
  size_t offset;
} flags[] = {{"revived", offsetof(Step, is_revival)},
             {"replaced", offsetof(Step, is_replaced)},
             {"early", offsetof(Step, is_early)},
             {"destructive", offsetof(Step, is_destructive)}};

static Value *pack_details(const Step *step) {
  g_auto(Builder) details = {0};
  if (step->changed)
    builder_set(&details, "changed", value_ref(step->changed));
  if (step->moved_from)
    builder_set(&details, "moved_from", value_ref(step->moved_from));
  if (step->moved_from_root)
    builder_set(&details, "moved_from_root", value_integer(step->moved_from_root));
  if (step->new_metadata)
    builder_set(&details, "metadata", value_ref(step->new_metadata));
  if (step->displaced_id)
    builder_set(&details, "displaced", value_integer(step->displaced_id));
  for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
    if (*(const bool *)((const char *)step + flags[i].offset))
      builder_set(&details, flags[i].key, value_boolean(true));
  return details.count ? builder_map(&details) : NULL;
}

static int64_t id_in(const Value *details, const char *key) {
  const Value *id = value_get(details, key);
  return value_is(id, VALUE_INTEGER) ? id->as.integer : 0;
}

const Value *event_moved_from(const EventRow *event, int64_t *root_id) {
  const Value *path = value_get(event->details, "moved_from");
  *root_id = id_in(event->details, "moved_from_root");
  return value_is(path, VALUE_STRING) ? path : NULL;
}

static void unpack_details(Step *step, const Value *details) {
  value_replace(&step->changed, value_ref(value_get(details, "changed")));
  value_replace(&step->moved_from, value_ref(value_get(details, "moved_from")));
  value_replace(&step->new_metadata, value_ref(value_get(details, "metadata")));
  step->moved_from_root = id_in(details, "moved_from_root");
  step->displaced_id = id_in(details, "displaced");
  for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
    *(bool *)((char *)step + flags[i].offset) = value_is_true(value_get(details, flags[i].key));
}

/* Properties and attributes have columns of their own, so that they share the instance's blobs. */
static void pack_old(const Step *step, EventRow *event) {
  ResourceRow rest = step->old->row;
  event->old_properties = as_secret_as(rest.properties, step->new_properties);
  event->old_attributes = value_ref(rest.attributes);
  rest.properties = rest.attributes = NULL;
  g_autoptr(Value) packed = row_pack(TABLE_RESOURCES, &rest);
  g_autoptr(Value) key = value_string("owner_id");
  event->old_row = value_map_with(packed, key, value_integer(step->old->owner_id));
}

static bool unpack_old(Step *step, const EventRow *event) {
  const Value *owner_id = value_get(event->old_row, "owner_id");
  step->old = g_new0(Snapshot, 1);
  ResourceRow *row = &step->old->row;
  if (!row_unpack(TABLE_RESOURCES, row, event->old_row) || !value_is(owner_id, VALUE_INTEGER))
    return false;
  step->old->owner_id = owner_id->as.integer;
  value_replace(&row->properties, value_ref(event->old_properties));
  value_replace(&row->attributes, value_ref(event->old_attributes));
  return row->name && row->type && row->implementation;
}

void step_fill_event(Step *step, const ResourceRow *row, EventRow *event) {
  if (step->old && !value_equal(step->old->row.metadata, row->metadata, LIKENESS_TYPED))
    value_replace(&step->new_metadata, value_ref(instance_metadata(row)));
  event->action = value_string(step_action_name(step));
  event->resource_id = row->id;
  event->type = value_ref(step->type);
  event->physical_id = value_ref(row->physical_id);
  event->details = pack_details(step);
  if (step->started_at)
    return;
  step->started_at = event->time;
  event->reasons = value_ref(step->reasons);
  event->new_properties = value_ref(step->new_properties);
  if (step->old)
    pack_old(step, event);
}

typedef struct {
  GArray *steps;
  GHashTable *open;      /* the id of each instance whose step has no outcome yet, to its index */
  int64_t deployment_id; /* of the last event */
  bool skips_edits, is_corrupt;
} Reader;

static guint start_step(Reader *reader, const EventRow *event) {
  int action = text_index(action_names, event->action);
  int edit = text_index(edit_names, event->action);
  Step step = {.path = g_strdup(value_text(event->path)),
               .type = value_ref(event->type),
               .action = MAX(action, 0),
               .edit = MAX(edit, 0),
               .is_certain = true,
               .reasons = value_ref(event->reasons),
               .new_properties = value_ref(event->new_properties),
               .resource_id = event->resource_id,
               .started_at = event->time};
  reader->is_corrupt |= (action < 0 && edit <= 0) || (event->old_row && !unpack_old(&step, event));
  g_array_append_val(reader->steps, step);
  return reader->steps->len - 1;
}

static void read_event(void *row, void *data) {
  const EventRow *event = row;
  Reader *reader = data;
  if (reader->skips_edits && text_index(edit_names, event->action) > 0)
    return;
  if (event->deployment_id != reader->deployment_id)
    g_hash_table_remove_all(reader->open);
  reader->deployment_id = event->deployment_id;

  gpointer found;
  bool is_open = g_hash_table_lookup_extended(reader->open, &event->resource_id, NULL, &found);
  guint index = is_open ? GPOINTER_TO_UINT(found) : start_step(reader, event);
  Step *step = &g_array_index(reader->steps, Step, index);
  step->status = event->status;
  value_replace(&step->status_reason, value_ref(event->reason));
  value_replace(&step->physical_id, value_ref(event->physical_id));
  if (event->details)
    unpack_details(step, event->details);
  if (event->status.phase == PHASE_IN_PROGRESS) {
    g_hash_table_insert(reader->open, g_memdup2(&event->resource_id, sizeof(int64_t)),
                        GUINT_TO_POINTER(index));
  } else {
    step->finished_at = event->time;
    g_hash_table_remove(reader->open, &event->resource_id);
  }
}

static GArray *load(Store *store, Query query, int64_t deployment_id, GError **error) {
  g_autoptr(GArray) steps = steps_new();
  g_autoptr(GHashTable) open = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  Reader reader = {.steps = steps, .open = open, .skips_edits = query == QUERY_STEPS_SINCE};
  if (!store_each(store, query, deployment_id, NULL, read_event, &reader, error))
    return NULL;
  if (reader.is_corrupt)
    return fail_null(error, ERROR_DATABASE, "%s is corrupt: a stored step cannot be read",
                     store_path(store));
  return g_steal_pointer(&steps);
}

GArray *steps_load(Store *store, int64_t deployment_id, GError **error) {
  return load(store, QUERY_STEPS, deployment_id, error);
}

GArray *steps_load_since(Store *store, int64_t deployment_id, GError **error) {
  return load(store, QUERY_STEPS_SINCE, deployment_id, error);
}
