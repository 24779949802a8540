#include "base/source.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  Mark start, end;
} Span;

/* Without a byte order mark, a wide encoding shows in the zero bytes of the first character. */
static const char *wide_encoding(const uint8_t *bytes, size_t length) {
  if (length < 4)
    return length == 2 && bytes[0] == 0xff && bytes[1] == 0xfe ? "UTF-16LE" : NULL;
  if (!bytes[0] && !bytes[1])
    return "UTF-32BE";
  if (!bytes[1] || (bytes[0] == 0xff && bytes[1] == 0xfe))
    return bytes[2] || bytes[3] ? "UTF-16LE" : "UTF-32LE";
  return !bytes[0] || (bytes[0] == 0xfe && bytes[1] == 0xff) ? "UTF-16BE" : NULL;
}

/* Appends as much as decodes, and tells whether that was all. */
static bool decode_wide(GString *out, const char *bytes, size_t length, const char *encoding) {
  gsize read = 0;
  gsize written = 0;
  g_autofree char *text =
      g_convert(bytes, (gssize)length, "UTF-8", encoding, &read, &written, NULL);
  if (!text)
    text = g_convert(bytes, (gssize)read, "UTF-8", encoding, NULL, &written, NULL);
  g_string_append_len(out, text ? text : "", text ? (gssize)written : 0);
  return read == length;
}

/* The bytes of the line break at `at`, or 0. These are YAML's, so that its marks fit our lines. */
static size_t break_length(const char *at) {
  const uint8_t *byte = (const uint8_t *)at;
  switch (byte[0]) {
  case '\n':
    return 1;
  case '\r':
    return byte[1] == '\n' ? 2 : 1;
  case 0xc2: /* U+0085 */
    return byte[1] == 0x85 ? 2 : 0;
  case 0xe2: /* U+2028 and U+2029 */
    return byte[1] == 0x80 && (byte[2] == 0xa8 || byte[2] == 0xa9) ? 3 : 0;
  default:
    return 0;
  }
}

void mark_advance(Mark *mark, const char *from, const char *to) {
  for (const char *at = from; at < to;) {
    size_t length = break_length(at);
    if (length)
      *mark = (Mark){.line = mark->line + 1, .column = 1, .width = mark->width};
    else
      mark->column += (*at & 0xc0) != 0x80;
    at += MAX(length, 1);
  }
}

Source *source_new(const char *name, const char *bytes, size_t length, Mark *bad) {
  Source *source = g_atomic_rc_box_new0(Source);
  source->name = g_strdup(name);
  source->secrets = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  source->hidden = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)value_unref, NULL);
  source->overridden = g_ptr_array_new_with_free_func((GDestroyNotify)value_unref);
  source->long_values = g_array_new(false, false, sizeof(Span));
  GString *text = source->text = g_string_sized_new(length + 1);

  const char *encoding = wide_encoding((const uint8_t *)bytes, length);
  bool whole = true;
  if (encoding)
    whole = decode_wide(text, bytes, length, encoding);
  else
    g_string_append_len(text, bytes, (gssize)length);
  if (g_str_has_prefix(text->str, "\xef\xbb\xbf"))
    g_string_erase(text, 0, 3);

  const char *stop;
  *bad = (Mark){0};
  if (!g_utf8_validate_len(text->str, text->len, &stop) || !whole) {
    *bad = (Mark){1, 1, 1};
    mark_advance(bad, text->str, stop);
    g_autofree char *valid = g_utf8_make_valid(text->str, (gssize)text->len);
    g_string_assign(text, valid);
  }
  return source;
}

Source *source_ref(Source *source) { return source ? g_atomic_rc_box_acquire(source) : NULL; }

static void source_clear(gpointer data) {
  Source *source = data;
  g_free(source->name);
  g_string_free(source->text, true);
  g_hash_table_unref(source->secrets);
  g_hash_table_unref(source->hidden);
  g_ptr_array_unref(source->overridden);
  g_array_unref(source->long_values);
  g_clear_pointer(&source->lines, g_array_unref);
}

void source_unref(Source *source) {
  if (source)
    g_atomic_rc_box_release_full(source, source_clear);
}

static GArray *secrets_of(const Source *source, uint32_t line) {
  return g_hash_table_lookup(source->secrets, GUINT_TO_POINTER(line));
}

void source_hide(Source *source, const Value *value) {
  /* Aliases, and every stack made from one template, bring the same value here again. */
  if (!source || !value || !value->mark.line || g_hash_table_contains(source->hidden, value))
    return;
  g_hash_table_add(source->hidden, value_ref(value));
  GArray *marks = secrets_of(source, value->mark.line);
  if (!marks) {
    marks = g_array_new(false, false, sizeof(Mark));
    g_hash_table_insert(source->secrets, GUINT_TO_POINTER(value->mark.line), marks);
  }
  g_array_append_val(marks, value->mark);
  for (size_t i = 0; i < value_count(value); i++) {
    if (value->kind == VALUE_MAP)
      source_hide(source, value_key(value, i));
    source_hide(source, value_item(value, i));
  }
}

void source_hide_overridden(Source *source) {
  for (guint i = 0; i < source->overridden->len; i++)
    source_hide(source, source->overridden->pdata[i]);
}

void source_note_long_value(Source *source, Mark start, Mark end) {
  Span span = {start, end};
  g_array_append_val(source->long_values, span);
}

static bool covers(const GArray *marks, uint64_t column) {
  for (guint i = 0; marks && i < marks->len; i++) {
    const Mark *mark = &g_array_index(marks, Mark, i);
    if (column >= mark->column && column < (uint64_t)mark->column + mark->width)
      return true;
  }
  return false;
}

static int compare_line_to_span(const void *key, const void *element) {
  uint32_t line = *(const uint32_t *)key;
  const Span *span = element;
  return (line > span->end.line) - (line <= span->start.line);
}

/* The first column to show on a line that may continue a multi-line secret. */
static uint64_t end_of_running_secret(const Source *source, uint32_t line) {
  const GArray *spans = source->long_values;
  const Span *span =
      spans->len ? bsearch(&line, spans->data, spans->len, sizeof(Span), compare_line_to_span)
                 : NULL;
  if (!span || !covers(secrets_of(source, span->start.line), span->start.column))
    return 1;
  return line < span->end.line ? UINT64_MAX : span->end.column;
}

static void index_lines(Source *source) {
  source->lines = g_array_new(false, false, sizeof(size_t));
  size_t at = 0;
  g_array_append_val(source->lines, at);
  while (at < source->text->len) {
    size_t length = break_length(source->text->str + at);
    at += MAX(length, 1);
    if (length)
      g_array_append_val(source->lines, at);
  }
}

/* The character at a place, or the end of its line. */
static const char *seek(Source *source, Mark place) {
  if (source->quoted.line != place.line || source->quoted.column > place.column) {
    source->quoted = (Mark){.line = place.line, .column = 1};
    source->quoted_offset = g_array_index(source->lines, size_t, place.line - 1);
  }
  const char *at = source->text->str + source->quoted_offset;
  for (; source->quoted.column < place.column && *at && !break_length(at); source->quoted.column++)
    at = g_utf8_next_char(at);
  source->quoted_offset = at - source->text->str;
  return at;
}

char *source_excerpt_part(Source *source, Mark part) {
  if (!source->lines)
    index_lines(source);
  if (source->is_withheld || part.line < 1 || part.line > source->lines->len)
    return g_strdup("");
  GString *out = g_string_new(NULL);
  const GArray *secrets = secrets_of(source, part.line);
  uint64_t first_shown = end_of_running_secret(source, part.line);
  uint64_t end = (uint64_t)part.column + part.width;
  const char *at = seek(source, part);
  for (uint64_t column = part.column; column < end && *at && !break_length(at); column++) {
    bool is_hidden = column < first_shown || covers(secrets, column);
    g_string_append_unichar(out, is_hidden ? '*' : g_utf8_get_char(at));
    at = g_utf8_next_char(at);
  }
  return g_string_free(out, false);
}

char *source_excerpt(Source *source, uint32_t line) {
  return source_excerpt_part(source, (Mark){.line = line, .column = 1, .width = UINT32_MAX});
}
