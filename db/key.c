/* Whether a store has its database's key. */
#include "db/connection.h"

#include "base/error.h"

#include <string.h>

Digest key_check_of(const Cipher *cipher) {
  return cipher_digest(cipher, "key check", strlen("key check"));
}

bool store_lacks_key(const Store *store) { return store->codec.lacks_key; }

bool key_report_missing(const Store *store, GError **error) {
  return fail(error, ERROR_REFUSED, "%s is encrypted; set HEARTH_KEY_FILE to the file with its key",
              store->session->name);
}

bool store_require_key(const Store *store, GError **error) {
  return !store_lacks_key(store) || key_report_missing(store, error);
}

bool key_require_unchanged(Store *store, const char *stored, GError **error) {
  const Cipher *cipher = store->codec.cipher;
  Digest own = cipher ? key_check_of(cipher) : (Digest){""};
  return !strcmp(stored ? stored : "", own.hex) ||
         fail(error, ERROR_REFUSED,
              "%s has just been given a new key; start again with that in HEARTH_KEY_FILE",
              store->session->name);
}

bool key_confirm(Store *store, GError **error) {
  g_autoptr(Cursor) cursor = sql_open(store, "SELECT key_check FROM settings", "");
  int found = sql_step(store, cursor, error);
  return found > 0 ? key_require_unchanged(store, sql_column_text(cursor, 0), error)
                   : found == 0 && sql_corrupt(store, "its settings are missing", error);
}
