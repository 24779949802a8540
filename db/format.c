/* Opening a store: migrating its database to the current format, and checking its key. */
#include "db/connection.h"
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <string.h>

static int64_t newest_of(const char *const *formats) { return g_strv_length((char **)formats); }

static bool adopt(Session *session, StoreMode mode, int64_t version, GError **error) {
  return !session->driver->adopt || session->driver->adopt(session, mode, version, error);
}

static bool apply_formats(Session *session, const char *const *formats, int64_t from, int64_t to,
                          GError **error) {
  bool ok = session->driver->write_format(session, to, error) && views_drop(session, error);
  for (int64_t version = from; ok && version < to; version++)
    ok = session->driver->define(session, formats[version], error);
  ok =
      ok && (!session->driver->adapt_indexes || session->driver->adapt_indexes(session, to, error));
  return ok && (to < newest_of(formats) || views_create(session, error));
}

static bool migrate(Store *store, const char *const *formats, GError **error) {
  Session *session = store->session;
  int64_t newest = newest_of(formats);
  int64_t version; /* read again, now that the transaction excludes other writers */
  if (!session->driver->read_format(session, newest, &version, error))
    return false;
  store->is_new = version == 0;
  Digest check = key_check_of(store->codec.cipher);
  return (version == newest || apply_formats(session, formats, version, newest, error)) &&
         (!store->is_new || !store->codec.cipher ||
          sql_finish(store, sql_open(store, "UPDATE settings SET key_check = ?", "t", check.hex),
                     error));
}

static bool migrate_at_once(Store *store, const char *const *formats, GError **error) {
  Session *session = store->session;
  bool ok = session->driver->begin(session, true, error) &&
            session->driver->end(session, migrate(store, formats, error), error);
  session->stats->commits += ok;
  return ok;
}

static bool check_empty(Session *session, GError **error) {
  int64_t version;
  return session->driver->read_format(session, INT64_MAX, &version, error) &&
         (version == 0 ||
          fail(error, ERROR_REFUSED, "%s holds a hearth database already; copy to a new one",
               session->name));
}

static bool fill(Session *target, Session *source, const char *const *formats, GError **error) {
  int64_t version;
  return check_empty(target, error) &&
         source->driver->read_format(source, newest_of(formats), &version, error) &&
         apply_formats(target, formats, 0, version, error) && rows_copy(target, source, error);
}

bool format_clone(Session *target, Session *source, const char *const *formats, GError **error) {
  if (!check_empty(target, error) || !adopt(target, STORE_CREATE, 0, error) ||
      !source->driver->begin(source, false, error))
    return false;
  bool ok = target->driver->begin(target, true, error) &&
            target->driver->end(target, fill(target, source, formats, error), error);
  source->driver->end(source, false, NULL);
  return ok;
}

static bool move_to_memory(Store *store, const char *const *formats, int64_t version,
                           GError **error) {
  store->original_format = version;
  store->original = store->session;
  store->session = sqlite_in_memory(store->original);
  return format_clone(store->session, store->original, formats, error);
}

static bool check_key(Store *store, StoreMode mode, GError **error) {
  const char *name = store_path(store);
  g_autoptr(Cursor) cursor = sql_open(store, "SELECT key_check FROM settings", "");
  int found = sql_step(store, cursor, error);
  if (found <= 0)
    return found == 0 && sql_corrupt(store, "its settings are missing", error);
  const char *stored = sql_column_text(cursor, 0);
  store->codec.lacks_key = stored && !store->codec.cipher;
  if (store->codec.lacks_key)
    return (mode == STORE_READ && store->config.reads_without_key) ||
           key_report_missing(store, error);
  if (stored && strcmp(stored, key_check_of(store->codec.cipher).hex) != 0)
    return fail(error, ERROR_REFUSED,
                "the key in HEARTH_KEY_FILE is not the one that %s was made with", name);
  if (!stored && store->codec.cipher && mode != STORE_READ)
    return fail(
        error, ERROR_REFUSED,
        "%s was made without a key and may hold secrets in clear; unset HEARTH_KEY_FILE, and "
        "to encrypt it run: hearth db rekey KEY_FILE",
        name);
  if (!stored)
    store->codec.cipher = NULL;
  return true;
}

static bool format_open(Store *store, const char *const *formats, StoreMode mode, GError **error) {
  Session *session = store->session;
  int64_t version;
  if (!session->driver->read_format(session, newest_of(formats), &version, error))
    return false;
  if (version == 0 && mode != STORE_CREATE)
    return session_absent(session, error);
  if ((version > 0 && !check_key(store, mode, error)) || !adopt(session, mode, version, error))
    return false;
  if (version == newest_of(formats))
    return true;
  return (mode != STORE_READ || move_to_memory(store, formats, version, error)) &&
         migrate_at_once(store, formats, error) &&
         (store->is_new || check_key(store, mode, error)) &&
         (mode != STORE_READ || adopt(store->session, mode, version, error));
}

Store *store_open(const StoreConfig *config, StoreMode mode, GError **error) {
  g_autoptr(Store) store = store_connect(config, mode, error);
  if (!store || !format_open(store, config->formats ? config->formats : store_formats, mode, error))
    return NULL;
  return g_steal_pointer(&store);
}
