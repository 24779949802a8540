#include "db/watching.h"

#include "db/connection.h"

bool store_append_event(Store *store, int64_t root_id, EventRow *event, GError **error) {
  static const char last_ended[] =
      "SELECT max(id) FROM deployments WHERE stack_id = ? AND finished_at IS NOT NULL "
      "AND command <> '" METADATA_COMMAND "'";
  static const char next_number[] =
      "SELECT coalesce(max(number), 0) + 1 FROM events WHERE deployment_id = ?";
  static const char drop_oldest[] =
      "DELETE FROM events WHERE deployment_id = ?1 AND number = ?2 AND action IS NULL "
      "AND reason IS NOT NULL AND time > (SELECT finished_at FROM deployments WHERE id = ?1)";
  if ((value_is_secret(event->reason) && !key_confirm(store, error)) ||
      !sql_integer(store, sql_open(store, last_ended, "i", root_id), &event->deployment_id, error))
    return false;
  return !event->deployment_id ||
         (sql_integer(store, sql_open(store, next_number, "i", event->deployment_id),
                      &event->number, error) &&
          store_insert(store, TABLE_EVENTS, event, error) &&
          sql_finish(store,
                     sql_open(store, drop_oldest, "ii", event->deployment_id,
                              event->number - MOST_APPENDED_EVENTS),
                     error));
}

bool store_mark_contended(Store *store, int64_t resource_id, int64_t until, GError **error) {
  return sql_finish(store,
                    sql_open(store, "UPDATE resources SET contended_until = ? WHERE id = ?", "ii",
                             until, resource_id),
                    error);
}
