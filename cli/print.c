#include "cli/print.h"

#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define UNKNOWN_TEXT "(unknown)"

bool is_terminal(FILE *stream) {
  return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool is_colourful(FILE *stream) {
  const char *refusal = g_getenv("NO_COLOR");
  return is_terminal(stream) && !(refusal && *refusal);
}

size_t terminal_columns(FILE *stream) {
  struct winsize size = {0};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static int first_write_error;

void print_text(FILE *stream, const GString *text) {
  bool is_written = fwrite(text->str, 1, text->len, stream) == text->len && fflush(stream) == 0;
  if (!is_written && stream == stdout && !first_write_error)
    first_write_error = errno;
}

/* A reader that has gone, as `head` does, is no error. */
ExitStatus flush_results(ExitStatus status) {
  if (fflush(stdout) != 0 && !first_write_error)
    first_write_error = errno;
  if (!first_write_error || first_write_error == EPIPE)
    return status;
  print_message("hearth: cannot write the result: %s", g_strerror(first_write_error));
  return EXIT_FAILED;
}

void print_message(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autoptr(GString) line = g_string_new(NULL);
  text_append_printable(line, message, strlen(message), true);
  print_text(stderr, g_string_append_c(line, '\n'));
}

void print_problems(Diagnostics *problems) {
  g_autoptr(GString) text = g_string_new(NULL);
  GPtrArray *items = problems->items;
  diagnostics_sort(problems);
  for (guint i = 0; i < items->len; i++)
    diagnostic_append_text(text, items->pdata[i], is_colourful(stderr));
  print_text(stderr, text);
  g_ptr_array_set_size(items, 0); /* duplicates of them stay suppressed */
}

void print_json(const Value *value, bool reveals) {
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, value, JSON_INDENTED | (reveals ? 0 : JSON_MASKED));
  print_text(stdout, g_string_append_c(text, '\n'));
}

void append_json_text(GString *out, const char *json) {
  g_autoptr(GString) text = g_string_new(json);
  g_string_replace(text, "{\"$unknown\": true}", UNKNOWN_TEXT, 0);
  text_append_printable(out, text->str, text->len, false);
}

void append_cell(GString *out, const Value *value, bool reveals) {
  g_autoptr(GString) json = NULL;
  if (value->kind == VALUE_UNKNOWN) {
    g_string_append(out, UNKNOWN_TEXT);
  } else if (value_is_secret(value) && !reveals) {
    g_string_append(out, SECRET_MASK);
  } else if (value->kind == VALUE_STRING) {
    text_append_printable(out, value_text(value), value->length, false);
  } else {
    json_append(json = g_string_new(NULL), value, JSON_SPACED | (reveals ? 0 : JSON_MASKED));
    append_json_text(out, json->str);
  }
}

static bool needs_quotes(const Value *string) {
  const char *text = value_text(string);
  g_autoptr(Value) meaning = yaml_plain_scalar(text, string->length);
  g_autoptr(GString) printable = g_string_new(NULL);
  text_append_printable(printable, text, string->length, false);
  return meaning->kind != VALUE_STRING || printable->len != string->length ||
         strchr(" \"'[]{},#&*!|>%@`", text[0]) || strchr(" :", text[string->length - 1]) ||
         (strchr("-?", text[0]) && strchr(" ", text[1])) || strstr(text, ": ") ||
         strstr(text, " #");
}

/* Quotes a string that would otherwise be taken for something else. */
static void append_scalar(GString *out, const Value *value, bool reveals) {
  if (value->kind != VALUE_STRING || (value_is_secret(value) && !reveals) || !needs_quotes(value)) {
    append_cell(out, value, reveals);
    return;
  }
  g_autoptr(GString) quoted = g_string_new(NULL);
  json_append(quoted, value, JSON_COMPACT);
  text_append_printable(out, quoted->str, quoted->len, false);
}

static bool unfolds(const Value *value, bool reveals) {
  return value_count(value) && (reveals || !value_is_secret(value));
}

/* The first line's indentation is there already. */
static void append_outline(GString *out, const Value *value, int indent, bool reveals) {
  if (!unfolds(value, reveals)) {
    append_scalar(out, value, reveals);
    g_string_append_c(out, '\n');
    return;
  }
  for (size_t i = 0; i < value->length; i++) {
    g_string_append_printf(out, "%*s", i ? indent : 0, "");
    if (value->kind == VALUE_MAP)
      append_cell(out, value_key(value, i), reveals);
    if (value->kind == VALUE_MAP && unfolds(value_item(value, i), reveals))
      g_string_append_printf(out, ":\n%*s", indent + 2, "");
    else
      g_string_append(out, value->kind == VALUE_MAP ? ": " : "- ");
    append_outline(out, value_item(value, i), indent + 2, reveals);
  }
}

void print_outline(const Value *value, bool reveals) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (!value_is_container(value) || value->length)
    append_outline(text, value, 0, reveals);
  print_text(stdout, text);
}

void print_bare(const Value *value, bool reveals) {
  if (value->kind != VALUE_STRING) {
    print_json(value, reveals);
    return;
  }
  g_autoptr(GString) text = g_string_new(NULL);
  if (value_is_secret(value) && !reveals)
    g_string_append(text, SECRET_MASK);
  else if (isatty(STDOUT_FILENO))
    text_append_printable(text, value_text(value), value->length, true);
  else
    g_string_append_len(text, value_text(value), value->length);
  if (!text->len || text->str[text->len - 1] != '\n')
    g_string_append_c(text, '\n');
  print_text(stdout, text);
}

static size_t width_of(const char *text) {
  size_t width = 0;
  for (; *text; text = g_utf8_next_char(text)) {
    gunichar character = g_utf8_get_char(text);
    if (character < 0x80)
      width++;
    else if (!g_unichar_iszerowidth(character))
      width += g_unichar_iswide(character) ? 2 : 1;
  }
  return width;
}

void print_table(const Value *rows, const char *const *keys, bool reveals) {
  size_t columns = g_strv_length((char **)keys);
  g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
  g_autofree size_t *widths = g_new0(size_t, columns);
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; rows->length && i < columns * (rows->length + 1); i++) {
    const Value *value =
        i < columns ? NULL : value_get(value_item(rows, i / columns - 1), keys[i % columns]);
    g_string_truncate(text, 0);
    if (!value_is_absent(value))
      append_cell(text, value, reveals);
    g_ptr_array_add(cells, i < columns ? g_strdelimit(g_ascii_strup(keys[i], -1), "_", ' ')
                                       : g_strdup(text->str));
    widths[i % columns] = MAX(widths[i % columns], width_of(cells->pdata[i]));
  }
  g_string_truncate(text, 0);
  for (guint i = 0; i < cells->len; i++) {
    g_string_append_printf(text, "%s%*s", (char *)cells->pdata[i],
                           (int)(widths[i % columns] - width_of(cells->pdata[i]) + 2), "");
    if ((i + 1) % columns)
      continue;
    while (text->len && text->str[text->len - 1] == ' ')
      g_string_truncate(text, text->len - 1);
    g_string_append_c(text, '\n');
  }
  print_text(stdout, text);
}
