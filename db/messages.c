#include "db/messages.h"

#include "base/builder.h"
#include "db/connection.h"

bool store_put_message(Store *store, MessageKey key, const Value *content, GError **error) {
  static const char put[] =
      "INSERT INTO messages (kind, subject_id, name, server, content, number) "
      "VALUES (?1, ?2, ?3, ?4, ?5, (SELECT coalesce(max(number), 0) + 1 FROM messages "
      "WHERE subject_id = ?2 AND kind = ?1)) "
      "ON CONFLICT (subject_id, kind, name) DO UPDATE SET content = excluded.content";
  return key_confirm(store, error) &&
         sql_finish(
             store,
             sql_open(store, put, "tittj", key.kind, key.subject_id, key.name, key.server, content),
             error);
}

/* Every parameter is named, so that a server can tell its type. */
static Cursor *open_matching(Store *store, const char *start, const char *end, MessageKey key) {
  const char *sql = sql_static(g_strdup_printf(
      "%s FROM messages WHERE %s AND %s AND %s AND %s%s", start, key.kind ? "kind = ?1" : "?1 = ''",
      key.subject_id == ANY_SUBJECT ? "?2 < 0" : "subject_id = ?2",
      key.name ? "name = ?3" : "?3 = ''", key.server ? "server = ?4" : "?4 = ''", end));
  return sql_open(store, sql, "titt", key.kind ? key.kind : "", key.subject_id,
                  key.name ? key.name : "", key.server ? key.server : "");
}

bool store_delete_messages(Store *store, MessageKey key, GError **error) {
  return sql_finish(store, open_matching(store, "DELETE", "", key), error);
}

Value *store_find_messages(Store *store, MessageKey key, GError **error) {
  g_autoptr(Cursor) cursor =
      open_matching(store, "SELECT name, content", " ORDER BY subject_id, number", key);
  g_auto(Builder) found = {0};
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    g_autoptr(Value) name =
        value_string_take(g_utf8_make_valid(sql_column_required_text(cursor, 0), -1));
    Cell cell = sql_column(cursor, 1, CELL_TEXT);
    Value *content = cell_to_value(store, &cell, error);
    if (!content)
      return NULL;
    builder_put(&found, name, content);
  }
  return result == 0 ? builder_map(&found) : NULL;
}

bool store_measure_messages(Store *store, int64_t subject_id, int64_t *count, int64_t *bytes,
                            GError **error) {
  g_autoptr(Cursor) cursor = sql_open(
      store,
      "SELECT count(*), coalesce(sum(length(content)), 0) FROM messages WHERE subject_id = ?", "i",
      subject_id);
  if (sql_step(store, cursor, error) <= 0)
    return false;
  *count = sql_column_integer(cursor, 0);
  *bytes = sql_column_integer(cursor, 1);
  return true;
}

typedef struct {
  char *kind, *name;
  int64_t subject_id;
  Value *content;
} Message;

static void message_clear(gpointer data) {
  Message *message = data;
  g_free(message->kind);
  g_free(message->name);
  value_unref(message->content);
}

static bool read_all(Store *store, GArray *messages, GError **error) {
  g_autoptr(Cursor) cursor =
      sql_open(store, "SELECT kind, name, subject_id, content FROM messages", "");
  int result;
  while ((result = sql_step(store, cursor, error)) > 0) {
    Message message = {g_strdup(sql_column_required_text(cursor, 0)),
                       g_strdup(sql_column_required_text(cursor, 1)), sql_column_integer(cursor, 2),
                       NULL};
    Cell cell = sql_column(cursor, 3, CELL_TEXT);
    message.content = cell_to_value(store, &cell, error);
    g_array_append_val(messages, message);
    if (!message.content)
      return false;
  }
  return result == 0;
}

bool messages_rekey(Store *store, const Cipher *cipher, GError **error) {
  static const char update[] =
      "UPDATE messages SET content = ? WHERE subject_id = ? AND kind = ? AND name = ?";
  g_autoptr(GArray) messages = g_array_new(false, false, sizeof(Message));
  g_array_set_clear_func(messages, message_clear);
  bool ok = read_all(store, messages, error);
  const Cipher *old = store->codec.cipher;
  store->codec.cipher = cipher;
  for (guint i = 0; ok && i < messages->len; i++) {
    const Message *each = &g_array_index(messages, Message, i);
    ok = sql_finish(
        store,
        sql_open(store, update, "jitt", each->content, each->subject_id, each->kind, each->name),
        error);
  }
  store->codec.cipher = old;
  return ok;
}
