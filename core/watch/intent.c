#include "core/watch/intent.h"

typedef struct {
  Intent *intent;
  int64_t last_whole_id;
  bool has_read_since; /* a refresh or a repair may have stored drift */
} Reading;

void intent_clear(Intent *intent) { g_clear_pointer(&intent->unsettled, g_hash_table_unref); }

static void note_deployment(Reading *reading, const DeploymentRow *deployment) {
  if (!deployment_gives_status(deployment))
    return;
  bool is_complete = deployment->status.phase == PHASE_COMPLETE;
  bool is_partial =
      value_get(deployment->details, "targets") || value_get(deployment->details, "excludes");
  bool is_repair = value_is_text(deployment->command, "repair");
  if (is_repair || value_is_text(deployment->command, "refresh")) {
    reading->has_read_since = true;
    reading->intent->is_cut_short = is_repair ? !is_complete : reading->intent->is_cut_short;
  } else if (!is_complete || !value_is_text(deployment->command, "deploy")) {
    reading->intent->is_whole = false;
  } else if (is_partial) {
    reading->has_read_since = true;
  } else {
    *reading->intent = (Intent){.is_whole = true, .unsettled = reading->intent->unsettled};
    *reading = (Reading){reading->intent, deployment->id, false};
  }
}

static void note_event(void *row, void *data) {
  const EventRow *event = row;
  const Reading *reading = data;
  if (event->status.phase != PHASE_COMPLETE)
    g_hash_table_add(reading->intent->unsettled, g_strdup(value_text(event->path)));
  else if (event->status.verb != VERB_CHECK)
    g_hash_table_remove(reading->intent->unsettled, value_text(event->path));
}

bool intent_read(Store *store, const StackRow *root, Intent *intent, GError **error) {
  Reading reading = {.intent = intent};
  *intent = (Intent){.unsettled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_autoptr(GArray) rows = rows_new(TABLE_DEPLOYMENTS);
  bool ok = store_each(store, QUERY_DEPLOYMENTS, root->id, NULL, rows_take, rows, error);
  const DeploymentRow *all = (const DeploymentRow *)rows->data;
  for (guint i = 0; i < rows->len; i++)
    note_deployment(&reading, &all[i]);
  intent->is_whole &= root->input_id == root->settled_input_id;
  for (guint i = 0; ok && intent->is_whole && reading.has_read_since && i < rows->len; i++)
    if (all[i].id >= reading.last_whole_id && !value_is_text(all[i].command, METADATA_COMMAND))
      ok = store_select(store, QUERY_EVENTS_OF_DEPLOYMENT, &(QueryArguments){.id = all[i].id},
                        note_event, &reading, error);
  return ok;
}
