/* Translates SQLite's SQL and text values to PostgreSQL's. Only the store's own constant statements
 * pass through here; users' data is always a bound parameter. */
#include "db/postgresql/postgresql.h"

#include <string.h>

#define CODED_MARK "$value:"
#define BASE64_MARK "$base64:"

/* "C" sorts by bytes, as SQLite does. A hash index, unlike a tree, takes text of any length. */
static const char *const schema_words[][2] = {
    {" INTEGER", " bigint"}, {" TEXT", " text COLLATE \"C\""},   {" BLOB", " bytea"},
    {" WITHOUT ROWID", ""},  {"/* USING hash */", "USING hash"},
};

char *dialect_of_schema(const char *sql) {
  GString *out = g_string_new(sql);
  for (size_t i = 0; i < G_N_ELEMENTS(schema_words); i++)
    g_string_replace(out, schema_words[i][0], schema_words[i][1], 0);
  return g_string_free(out, false);
}

/* Lets a search by a name or a path use its index; see postgresql_adapt_indexes(). */
static char *compare_hashes_too(const char *sql) {
  g_autoptr(GRegex) search =
      g_regex_new("\\b(?:stack|owner)_id = \\$\\d+ AND (name|path) = (\\$\\d+)", 0, 0, NULL);
  return g_regex_replace(search, sql, -1, 0,
                         "\\0 AND hashtextextended(\\1, 0) = hashtextextended(\\2, 0)", 0, NULL);
}

char *dialect_of_statement(const char *sql) {
  static const char hint[] = " INDEXED BY ";
  g_autoptr(GString) out = g_string_new(NULL);
  bool is_quoted = false;
  int highest = 0;
  while (*sql) {
    is_quoted ^= *sql == '\'';
    if (!is_quoted && *sql == '?') {
      int number = g_ascii_isdigit(sql[1]) ? (int)g_ascii_strtoll(sql + 1, NULL, 10) : highest + 1;
      highest = MAX(highest, number);
      g_string_append_printf(out, "$%d", number);
      sql += 1 + strspn(sql + 1, G_CSET_DIGITS);
    } else if (!is_quoted && g_str_has_prefix(sql, hint)) {
      sql += strlen(hint);
      sql += strcspn(sql, " ");
    } else {
      g_string_append_c(out, *sql++);
    }
  }
  return compare_hashes_too(out->str);
}

static bool has_mark(const char *text, size_t length, const char *mark) {
  return length >= strlen(mark) && !memcmp(text, mark, strlen(mark));
}

/* PostgreSQL's text must be UTF-8 without NUL, and a column cannot mix text with blobs as SQLite's
 * can. So other text, and encoded values, get a prefix. */
void dialect_append_text(GString *out, const Cell *cell) {
  if (cell->kind == CELL_TEXT && (!g_utf8_validate_len(cell->bytes, cell->length, NULL) ||
                                  has_mark(cell->bytes, cell->length, CODED_MARK) ||
                                  has_mark(cell->bytes, cell->length, BASE64_MARK))) {
    g_autofree char *base64 = g_base64_encode((const guchar *)cell->bytes, cell->length);
    g_string_append(g_string_append(out, BASE64_MARK), base64);
    return;
  }
  if (cell->kind == CELL_CODED)
    g_string_append(out, CODED_MARK);
  g_string_append_len(out, cell->bytes, (gssize)cell->length);
}

Cell dialect_read_text(const char *text, size_t length, GPtrArray *keep) {
  if (has_mark(text, length, CODED_MARK))
    return (Cell){CELL_CODED, .bytes = text + strlen(CODED_MARK),
                  .length = length - strlen(CODED_MARK)};
  if (!has_mark(text, length, BASE64_MARK))
    return (Cell){CELL_TEXT, .bytes = text, .length = length};
  guchar *bytes = g_malloc0(length);
  g_ptr_array_add(keep, bytes);
  return (Cell){CELL_TEXT, .bytes = (const char *)bytes,
                .length =
                    g_base64_decode_step(text + strlen(BASE64_MARK), length - strlen(BASE64_MARK),
                                         bytes, &(gint){0}, &(guint){0})};
}
