#include "core/guests/pauses.h"

#include "base/builder.h"
#include "base/error.h"
#include "db/lock.h"

/* The record's key. The path is hashed, since it may be too long for a database index. */
static char *name_of(const Value *record) {
  g_autofree char *digest =
      g_compute_checksum_for_string(G_CHECKSUM_SHA256, value_text(value_get(record, "path")), -1);
  return g_strconcat(value_text(value_get(record, "hook")), " ", digest, NULL);
}

bool pause_store(Store *store, int64_t root_id, const Value *record, GError **error) {
  g_autofree char *name = name_of(record);
  return store_begin(store, true, error) &&
         store_end(store,
                   store_put_message(store, (MessageKey){MESSAGE_HOOK, root_id, name, NULL}, record,
                                     error),
                   error);
}

bool pause_is_stored(Store *store, int64_t root_id, const Value *record, bool *is_stored,
                     GError **error) {
  g_autofree char *name = name_of(record);
  g_autoptr(Value) found =
      store_find_messages(store, (MessageKey){MESSAGE_HOOK, root_id, name, NULL}, error);
  *is_stored = value_count(found);
  return found;
}

bool pause_remove(Store *store, int64_t root_id, const Value *record, GError **error) {
  g_autofree char *name = name_of(record);
  return store_begin(store, true, error) &&
         store_end(
             store,
             store_delete_messages(store, (MessageKey){MESSAGE_HOOK, root_id, name, NULL}, error),
             error);
}

/* The pauses of the running deployment. Those left behind by a killed run are skipped. */
static Value *pause_list(Store *store, const StackRow *root, GError **error) {
  g_autoptr(Value) records =
      store_find_messages(store, (MessageKey){MESSAGE_HOOK, root->id, NULL, NULL}, error);
  g_auto(DeploymentRow) last = {0};
  g_auto(Builder) current = {0};
  if (value_count(records) && stack_lock_is_held(store, value_text(root->name)) &&
      !store_one(store, QUERY_LAST_DEPLOYMENT, root->id, NULL, &last, error))
    return NULL;
  for (size_t i = 0; last.id && i < records->length; i++) {
    const Value *deployment = value_get(value_item(records, i), "deployment");
    if (value_is(deployment, VALUE_INTEGER) && deployment->as.integer == last.id)
      builder_add(&current, value_ref(value_item(records, i)));
  }
  return records ? builder_list(&current) : NULL;
}

bool pause_clear(Store *store, const StackRow *root, const char *path, const char *hook,
                 GError **error) {
  g_autoptr(Value) records = pause_list(store, root, error);
  g_autoptr(GString) others = g_string_new(NULL);
  for (size_t i = 0; i < value_count(records); i++) {
    const Value *record = value_item(records, i);
    if (value_is_text(value_get(record, "path"), path) &&
        value_is_text(value_get(record, "hook"), hook))
      return pause_remove(store, root->id, record, error);
    if (!others->len || value_is_text(value_get(record, "path"), path))
      g_string_printf(others, "; %s is paused at %s", value_text(value_get(record, "path")),
                      value_text(value_get(record, "hook")));
  }
  return records &&
         fail(error, ERROR_INVALID, "%s is not paused at the hook %s%s", path, hook, others->str);
}
