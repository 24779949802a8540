#include "base/text.h"

#include "base/builder.h"
#include "base/json.h"
#include "base/number.h"

#include <string.h>
#include <time.h>

static void append_escape(GString *out, gunichar character) {
  const char *named = character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t";
  if (character == '\n' || character == '\r' || character == '\t')
    g_string_append(out, named);
  else if (character < 0x100)
    g_string_append_printf(out, "\\x%02x", character);
  else if (character < 0x10000)
    g_string_append_printf(out, "\\u%04x", character);
  else
    g_string_append_printf(out, "\\U%08x", character);
}

static void append_quoted(GString *out, const Value *string) {
  const char *text = value_text(string);
  bool doubled = memchr(text, '\'', string->length) && !memchr(text, '"', string->length);
  char quote = doubled ? '"' : '\'';
  g_string_append_c(out, quote);
  for (const char *at = text; at < text + string->length; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    if (*at == quote || *at == '\\')
      g_string_append_c(out, '\\');
    if (character == ' ' || (g_unichar_isgraph(character) && !g_unichar_isspace(character)))
      g_string_append_unichar(out, character);
    else
      append_escape(out, character);
  }
  g_string_append_c(out, quote);
}

static void append_part(GString *out, const Value *value) {
  if (value->kind == VALUE_STRING)
    append_quoted(out, value);
  else
    text_append_plain(out, value);
}

static void append_container(GString *out, const Value *container) {
  bool is_map = container->kind == VALUE_MAP;
  g_string_append_c(out, is_map ? '{' : '[');
  for (size_t i = 0; i < container->length; i++) {
    if (i)
      g_string_append(out, ", ");
    if (is_map) {
      append_part(out, value_key(container, i));
      g_string_append(out, ": ");
    }
    append_part(out, value_item(container, i));
  }
  g_string_append_c(out, is_map ? '}' : ']');
}

void text_append_plain(GString *out, const Value *value) {
  if (value->kind == VALUE_STRING)
    g_string_append_len(out, value_text(value), value->length);
  else if (value_is_number(value))
    number_append(out, value);
  else if (value_is_container(value))
    append_container(out, value);
  else if (value->kind == VALUE_BOOLEAN)
    g_string_append(out, value->as.boolean ? "True" : "False");
  else
    g_string_append(out, value->kind == VALUE_NULL ? "None" : "(unknown)");
}

Value *text_plain(const Value *value) {
  if (value->kind == VALUE_STRING)
    return value_ref(value);
  g_autoptr(GString) text = g_string_new(NULL);
  text_append_plain(text, value);
  return value_derived(value_string_from(text), value);
}

char *text_describe(const Value *value) {
  const long longest = 80;
  if (!value)
    return g_strdup("nothing");
  if (value->kind == VALUE_UNKNOWN)
    return g_strdup("(unknown)");
  if (value_is_secret(value))
    return g_strdup(SECRET_MASK);
  GString *text = g_string_new(NULL);
  json_append(text, value, JSON_SPACED | JSON_MASKED);
  if (g_utf8_strlen(text->str, -1) > longest) {
    g_string_truncate(text, g_utf8_offset_to_pointer(text->str, longest - 3) - text->str);
    g_string_append(text, "...");
  }
  return g_string_free(text, false);
}

const char *text_kind(const Value *value) {
  static const char *const names[] = {"null",     "a boolean", "a number", "a number",
                                      "a string", "a list",    "a map",    "an unknown value"};
  return names[value->kind];
}

/* Line separators and the controls that reorder text are as misleading as escape sequences. */
static bool moves_text(gunichar character) {
  return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
         (character >= 0x2066 && character <= 0x2069);
}

void text_append_printable(GString *out, const char *text, size_t length, bool keep_newlines) {
  const char *end = text + length;
  for (const char *at = text; at < end;) {
    const char *plain = at;
    while (at < end && ((*at >= ' ' && *at <= '~') || (keep_newlines && *at == '\n')))
      at++;
    g_string_append_len(out, plain, at - plain);
    if (at == end)
      break;
    gunichar character = g_utf8_get_char_validated(at, end - at);
    if (!g_unichar_validate(character)) {
      append_escape(out, (uint8_t)*at++);
      continue;
    }
    if (moves_text(character))
      append_escape(out, character);
    else
      g_string_append_unichar(out, character);
    at = g_utf8_next_char(at);
  }
}

bool text_is_utf8(const char *text, size_t length) {
  const char *end = text + length;
  const char *stop;
  while (!g_utf8_validate_len(text, end - text, &stop)) {
    if (*stop)
      return false;
    text = stop + 1;
  }
  return true;
}

const char *text_at_key(const Value *map, const char *key) {
  const Value *text = value_get(map, key);
  return value_is(text, VALUE_STRING) ? value_text(text) : "";
}

char *text_hex(const uint8_t *bytes, size_t length) {
  GString *text = g_string_sized_new(2 * length);
  for (size_t i = 0; i < length; i++)
    g_string_append_printf(text, "%02x", bytes[i]);
  return g_string_free(text, false);
}

Value *text_time(int64_t milliseconds) {
  time_t seconds = milliseconds / 1000;
  struct tm parts;
  char text[32];
  if (!milliseconds || !gmtime_r(&seconds, &parts) ||
      !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts))
    return NULL;
  return value_string(text);
}

Value *text_split(const Value *string, char separator) {
  g_auto(Builder) parts = {0};
  const char *end = value_text(string) + string->length;
  for (const char *at = value_text(string); string->length && at <= end;) {
    const char *stop = memchr(at, separator, end - at);
    size_t length = (stop ? stop : end) - at;
    builder_add(&parts, value_string_sized(at, length));
    at += length + 1;
  }
  return value_derived(builder_list(&parts), string);
}

int text_index(const char *const *choices, const Value *text) {
  for (int i = 0; choices[i]; i++)
    if (value_is_text(text, choices[i]))
      return i;
  return -1;
}

char *text_for_shell(const char *word) {
  bool is_plain = *word && !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./@")];
  return is_plain ? g_strdup(word) : g_shell_quote(word);
}
