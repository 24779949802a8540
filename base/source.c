#include "base/source.h"

#include <string.h>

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

void mark_advance(Mark *mark, const char *from, const char *to) {
  for (const char *at = from; at < to; at++) {
    if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
      *mark = (Mark){.line = mark->line + 1, .column = 1, .width = mark->width};
    else
      mark->column += (*at & 0xc0) != 0x80;
  }
}

Source *source_new(const char *name, const char *bytes, size_t length, Mark *bad) {
  Source *source = g_atomic_rc_box_new0(Source);
  source->name = g_strdup(name);
  source->secrets = g_array_new(false, false, sizeof(Mark));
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
  g_array_unref(source->secrets);
  g_clear_pointer(&source->lines, g_array_unref);
}

void source_unref(Source *source) {
  if (source)
    g_atomic_rc_box_release_full(source, source_clear);
}

void source_hide(Source *source, const Value *value) {
  if (!source || !value || !value->mark.line)
    return;
  g_array_append_val(source->secrets, value->mark);
  for (size_t i = 0; i < value_count(value); i++) {
    if (value->kind == VALUE_MAP)
      source_hide(source, value_key(value, i));
    source_hide(source, value_item(value, i));
  }
}

static bool is_hidden(const Source *source, uint32_t line, uint64_t column) {
  for (guint i = 0; i < source->secrets->len; i++) {
    const Mark *mark = &g_array_index(source->secrets, Mark, i);
    if (mark->line == line && column >= mark->column &&
        column < (uint64_t)mark->column + mark->width)
      return true;
  }
  return false;
}

static void index_lines(Source *source) {
  source->lines = g_array_new(false, false, sizeof(size_t));
  const char *text = source->text->str;
  for (size_t start = 0; start <= source->text->len; start++) {
    g_array_append_val(source->lines, start);
    start += strcspn(text + start, "\r\n");
    start += text[start] == '\r' && text[start + 1] == '\n';
  }
}

char *source_excerpt(Source *source, uint32_t line) {
  if (!source->lines)
    index_lines(source);
  GString *out = g_string_new(NULL);
  if (line >= 1 && line <= source->lines->len) {
    const char *at = source->text->str + g_array_index(source->lines, size_t, line - 1);
    for (uint64_t column = 1; *at && *at != '\n' && *at != '\r'; at = g_utf8_next_char(at))
      g_string_append_unichar(out, is_hidden(source, line, column++) ? '*' : g_utf8_get_char(at));
  }
  return g_string_free(out, false);
}
