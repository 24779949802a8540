#include "db/units.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/uuid.h"
#include "db/connection.h"

void unit_clear(Unit *unit) {
  g_free(unit->activity);
  g_free(unit->stack);
  g_free(unit->build_set);
  value_unref(unit->request);
  *unit = (Unit){0};
}

#define DATABASE_ID "to_hex(system_identifier) || '-' || d.oid"
#define OF_THIS_DATABASE                                                                           \
  " FROM pg_control_system(), pg_database d WHERE datname = current_database()"

static char *select_text(Store *store, const char *sql, GError **error) {
  g_autoptr(Cursor) cursor = sql_open(store, sql, "");
  return sql_step(store, cursor, error) > 0 ? g_strdup(sql_column_text(cursor, 0)) : NULL;
}

char *store_identify(Store *store, GError **error) {
  return select_text(store, "SELECT " DATABASE_ID OF_THIS_DATABASE, error);
}

char *store_identify_server(Store *store, GError **error) {
  return select_text(store,
                     "SELECT " DATABASE_ID
                     " || '-' || to_hex((extract(epoch FROM pg_postmaster_start_time()) * "
                     "1000000)::bigint)" OF_THIS_DATABASE,
                     error);
}

bool store_add_unit(Store *store, Unit *unit, GError **error) {
  g_autoptr(Value) uuid = uuid_new();
  g_autofree char *server = store_identify_server(store, error);
  if (!server || !(unit->id = store_reserve_ids(store, 1, error)))
    return false;
  if (!unit->parent_id)
    unit->operation_id = unit->id;
  unit->activity = g_strconcat(value_text(uuid), ".", server, NULL);
  return sql_finish(store,
                    sql_open(store,
                             "INSERT INTO units (id, operation_id, parent_id, activity, stack, "
                             "build_set, patience, request, created_at) "
                             "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                             "iiitttiji", unit->id, unit->operation_id, unit->parent_id,
                             unit->activity, unit->stack, unit->build_set, unit->heartbeat_timeout,
                             unit->request, g_get_real_time() / G_TIME_SPAN_MILLISECOND),
                    error);
}

#define SELECT_OPEN(request)                                                                       \
  "SELECT id, operation_id, parent_id, activity, stack, build_set, patience, " request             \
  " FROM units WHERE report IS NULL"

static bool read_unit(Store *store, Cursor *cursor, Unit *unit, GError **error) {
  int found = sql_step(store, cursor, error);
  if (found <= 0)
    return found == 0;
  *unit = (Unit){.id = sql_column_integer(cursor, 0),
                 .operation_id = sql_column_integer(cursor, 1),
                 .parent_id = sql_column_integer(cursor, 2),
                 .activity = g_strdup(sql_column_text(cursor, 3)),
                 .stack = g_strdup(sql_column_text(cursor, 4)),
                 .build_set = g_strdup(sql_column_text(cursor, 5)),
                 .heartbeat_timeout = sql_column_integer(cursor, 6),
                 .request = sql_column_value(store, cursor, 7, error)};
  return unit->request;
}

bool store_find_unit(Store *store, const char *activity, Unit *unit, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, SELECT_OPEN("request") " AND activity = ?", "t", activity);
  return read_unit(store, cursor, unit, error);
}

/* Whether the unit's worker has renewed its row recently, as of ?1. */
#define HAS_LIVE_WORKER                                                                            \
  "EXISTS (SELECT 1 FROM workers w WHERE w.name = units.worker AND w.seen_at > ?1 - "              \
  "greatest(units.patience / 1000, 2000))"

bool store_find_unclaimed(Store *store, const char *build_set, int64_t now, int64_t age, Unit *unit,
                          GError **error) {
  g_autoptr(Cursor) cursor = sql_open(
      store,
      SELECT_OPEN("'null'") " AND NOT " HAS_LIVE_WORKER " AND coalesce(build_set, '') = ?2 "
                            "AND created_at < ?3 ORDER BY random() LIMIT 1",
      "iti", now, build_set ? build_set : "", now - age);
  return read_unit(store, cursor, unit, error);
}

bool store_claim_unit(Store *store, Unit *unit, const char *worker, int64_t now, GError **error) {
  g_autoptr(Cursor) cursor = sql_open(
      store,
      "UPDATE units SET attempt = attempt + 1, worker = ?3, claims = claims + 1, answer = 0 "
      "WHERE id = ?2 AND report IS NULL AND NOT " HAS_LIVE_WORKER " RETURNING attempt, claims",
      "iit", now, unit->id, worker);
  int found = sql_step(store, cursor, error);
  if (found > 0) {
    unit->attempt = sql_column_integer(cursor, 0);
    unit->claims = sql_column_integer(cursor, 1);
  }
  return found >= 0;
}

bool store_release_units(Store *store, const char *worker, const Unit *only, GError **error) {
  return sql_finish(store,
                    sql_open(store,
                             "UPDATE units SET worker = '' WHERE worker = ?1 AND report IS NULL "
                             "AND (?2 = 0 OR id = ?2 AND attempt = ?3)",
                             "tii", worker, only ? only->id : 0, only ? only->attempt : 0),
                    error);
}

bool store_check_claim(Store *store, void *unit, GError **error) {
  const Unit *claimed = unit;
  int64_t holds;
  return sql_integer(store,
                     sql_open(store,
                              "SELECT 1 FROM units WHERE id = ? AND attempt = ? AND report IS NULL",
                              "ii", claimed->id, claimed->attempt),
                     &holds, error) &&
         (holds || fail(error, ERROR_BUSY, UNIT_TAKEN));
}

#define MAY_CLOSE                                                                                  \
  " WHERE report IS NULL AND NOT EXISTS "                                                          \
  "(SELECT 1 FROM units c WHERE c.parent_id = units.id AND c.report IS NULL)"

bool store_close_unit(Store *store, int64_t id, const Value *report, GError **error) {
  return sql_finish(store,
                    sql_open(store,
                             "UPDATE units SET report = ?, request = NULL" MAY_CLOSE " AND id = ?",
                             "ji", report, id),
                    error);
}

Value *store_read_report(Store *store, int64_t id, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, "SELECT coalesce(report, 'null') FROM units WHERE id = ?", "i", id);
  int found = sql_step(store, cursor, error);
  if (found == 0)
    fail(error, ERROR_NOT_FOUND, "the operation is no longer in %s", store_path(store));
  return found > 0 ? sql_column_value(store, cursor, 0, error) : NULL;
}

bool store_each_child(Store *store, int64_t parent_id, ChildVisitor *visit, void *data,
                      GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store,
               "SELECT id, activity, CASE WHEN report IS NULL THEN 1 ELSE 0 END FROM units "
               "WHERE parent_id = ? ORDER BY id",
               "i", parent_id);
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    visit(sql_column_integer(cursor, 0), sql_column_text(cursor, 1), sql_column_integer(cursor, 2),
          data);
  return result == 0;
}

GArray *store_read_unit_statuses(Store *store, const char *worker, GError **error) {
  g_autoptr(GArray) statuses = g_array_new(false, false, sizeof(UnitStatus));
  g_autoptr(Cursor) cursor = sql_open(
      store,
      "SELECT u.id, u.attempt, o.halt, u.answer, "
      "(SELECT count(*) FROM units c WHERE c.parent_id = u.id AND c.report IS NOT NULL) "
      "FROM units u JOIN units o ON o.id = u.operation_id WHERE u.worker = ? AND u.report IS NULL",
      "t", worker);
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    UnitStatus item = {sql_column_integer(cursor, 0), sql_column_integer(cursor, 1),
                       (Halt)sql_column_integer(cursor, 2), (Answer)sql_column_integer(cursor, 3),
                       sql_column_integer(cursor, 4)};
    g_array_append_val(statuses, item);
  }
  return result == 0 ? g_steal_pointer(&statuses) : NULL;
}

bool store_halt_operation(Store *store, int64_t id, Halt halt, int64_t now, GError **error) {
  static const char close_unclaimed[] =
      "UPDATE units SET report = '{}', request = NULL" MAY_CLOSE " AND operation_id = ?1 "
      "AND (worker IS NULL OR ?2 = 1 AND worker NOT IN "
      "(SELECT name FROM workers WHERE expires_at > ?3) AND NOT (parent_id = 0 AND EXISTS "
      "(SELECT 1 FROM workers w LEFT JOIN builds b ON b.id = w.build WHERE expires_at > ?3 AND "
      "coalesce(b.set_id, '') = coalesce(units.build_set, '')))) RETURNING id";
  Cursor *raise = sql_open(store, "UPDATE units SET halt = ?2 WHERE id = ?1 AND halt < ?2", "ii",
                           id, (int64_t)halt);
  bool ok = sql_finish(store, raise, error);
  for (int64_t closed = id; ok && closed;) /* a level of the tree at a time */
    ok = sql_integer(
        store, sql_open(store, close_unclaimed, "iii", id, (int64_t)(halt == HALT_CANCEL), now),
        &closed, error);
  return ok;
}

bool store_answer(Store *store, int64_t id, int64_t attempt, Answer answer, GError **error) {
  return sql_finish(store,
                    sql_open(store, "UPDATE units SET answer = ? WHERE id = ? AND attempt = ?",
                             "iii", (int64_t)answer, id, attempt),
                    error);
}

bool store_find_activity(Store *store, const char *activity, int64_t *id, GError **error) {
  return sql_integer(
      store, sql_open(store, "SELECT id FROM units WHERE activity = ?", "t", activity), id, error);
}

bool store_find_operation(Store *store, const char *stack, int64_t *id, GError **error) {
  return sql_integer(
      store,
      sql_open(store, "SELECT operation_id FROM units WHERE stack = ? AND report IS NULL LIMIT 1",
               "t", stack),
      id, error);
}

#define ENDED                                                                                      \
  " WHERE operation_id IN (SELECT id FROM units WHERE parent_id = 0 AND (id = ?1 OR created_at < " \
  "?2)) AND operation_id NOT IN (SELECT operation_id FROM units WHERE report IS NULL)"

bool store_forget_operation(Store *store, int64_t id, int64_t abandoned, GError **error) {
  return sql_finish(store, sql_open(store, "DELETE FROM unit_messages" ENDED, "ii", id, abandoned),
                    error) &&
         sql_finish(store, sql_open(store, "DELETE FROM units" ENDED, "ii", id, abandoned), error);
}

bool store_count_events(Store *store, int64_t deployment_id, int64_t *count, GError **error) {
  return sql_integer(
      store,
      sql_open(store, "SELECT max(number) FROM events WHERE deployment_id = ?", "i", deployment_id),
      count, error);
}

bool store_post_messages(Store *store, int64_t operation_id, const Value *messages,
                         GError **error) {
  return sql_finish(store,
                    sql_open(store,
                             "INSERT INTO unit_messages VALUES (?1, (SELECT coalesce(max(number), "
                             "0) + 1 FROM unit_messages WHERE operation_id = ?1), ?2)",
                             "ij", operation_id, messages),
                    error);
}

Value *store_read_messages(Store *store, int64_t operation_id, int64_t *last, GError **error) {
  g_autoptr(Cursor) cursor = sql_open(store,
                                      "SELECT number, content FROM unit_messages "
                                      "WHERE operation_id = ? AND number > ? ORDER BY number",
                                      "ii", operation_id, *last);
  g_auto(Builder) messages = {0};
  int64_t number = *last;
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    g_autoptr(Value) posted = sql_column_value(store, cursor, 1, error);
    if (!posted)
      return NULL;
    number = sql_column_integer(cursor, 0);
    builder_extend(&messages, posted);
  }
  if (result < 0)
    return NULL;
  *last = number;
  return builder_list(&messages);
}
