#include "base/json.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "base/yaml.h"

#include <string.h>
#include <yajl/yajl_parse.h>

/* An open list or map. Its parts so far are the reader's, from `first` on. */
typedef struct Frame {
  size_t first;
  Mark mark;
} Frame;

typedef struct {
  yajl_handle parser;
  const Limits *limits;
  Builder parts;
  Frame *frames;
  size_t depth, frame_room;
  char *refusal;
  /* Only for a source: */
  Source *source;
  Diagnostics *diagnostics;
  const char *cursor; /* the end of the last token */
  Mark position;      /* of the cursor */
} Reader;

/* yajl tells only where a token ends; it starts after the separators that follow the last one. */
static Mark token_mark(Reader *reader) {
  if (!reader->source)
    return (Mark){0};
  const char *start = reader->cursor + strspn(reader->cursor, " \t\r\n,:");
  const char *end = MAX(start, reader->source->text->str + yajl_get_bytes_consumed(reader->parser));
  mark_advance(&reader->position, reader->cursor, start);
  Mark mark = reader->position;
  mark_advance(&reader->position, start, end);
  mark.width = reader->position.column - mark.column;
  reader->cursor = end;
  return mark;
}

static int add_scalar(Reader *reader, Value *value) {
  builder_add(&reader->parts, reader->source ? value_marked(value, token_mark(reader)) : value);
  return true;
}

static int on_null(void *reader) { return add_scalar(reader, value_null()); }

static int on_boolean(void *reader, int boolean) {
  return add_scalar(reader, value_boolean(boolean));
}

static int on_number(void *reader, const char *text, size_t length) {
  return add_scalar(reader, number_parse(text, length));
}

static int on_string(void *data, const unsigned char *text, size_t length) {
  Reader *reader = data;
  if (text_is_utf8((const char *)text, length))
    return add_scalar(reader, value_string_sized((const char *)text, length));
  reader->refusal = g_strdup("the string is not valid Unicode");
  return false;
}

static int on_open(void *data) {
  Reader *reader = data;
  if ((reader->refusal = limits_check_depth(reader->limits, reader->depth + 1)))
    return false;
  if (reader->depth == reader->frame_room) {
    reader->frame_room = 2 * reader->frame_room + 8;
    reader->frames = g_renew(Frame, reader->frames, reader->frame_room);
  }
  reader->frames[reader->depth++] = (Frame){reader->parts.count, token_mark(reader)};
  return true;
}

static int close_frame(Reader *reader, bool is_map) {
  Frame frame = reader->frames[--reader->depth];
  Value **parts = builder_parts(&reader->parts) + frame.first;
  size_t count = reader->parts.count - frame.first;
  Value *container = is_map
                         ? yaml_map_of_pairs(parts, count / 2, reader->source, reader->diagnostics)
                         : value_list(parts, count);
  token_mark(reader);
  reader->parts.count = frame.first;
  builder_add(&reader->parts, value_marked(container, frame.mark));
  return true;
}

static int on_map_end(void *reader) { return close_frame(reader, true); }
static int on_list_end(void *reader) { return close_frame(reader, false); }

static char *parser_complaint(yajl_handle parser) {
  unsigned char *message = yajl_get_error(parser, false, NULL, 0);
  const char *colon = strchr((const char *)message, ':');
  char *complaint = g_strstrip(g_strdup(colon ? colon + 1 : (const char *)message));
  yajl_free_error(parser, message);
  if (g_str_has_suffix(complaint, "."))
    complaint[strlen(complaint) - 1] = '\0';
  return complaint;
}

/* On failure, leaves the cause in `reader->refusal` and its offset in `*offset`. */
static Value *read_text(Reader *reader, const char *text, size_t length, size_t *offset) {
  static const yajl_callbacks callbacks = {
      .yajl_null = on_null,
      .yajl_boolean = on_boolean,
      .yajl_number = on_number,
      .yajl_string = on_string,
      .yajl_start_map = on_open,
      .yajl_map_key = on_string,
      .yajl_end_map = on_map_end,
      .yajl_start_array = on_open,
      .yajl_end_array = on_list_end,
  };
  reader->parser = yajl_alloc(&callbacks, NULL, reader);
  yajl_config(reader->parser, yajl_dont_validate_strings, true); /* on_string is stricter */
  yajl_status status = yajl_parse(reader->parser, (const unsigned char *)text, length);
  *offset = MIN(length, yajl_get_bytes_consumed(reader->parser));
  if (status == yajl_status_ok)
    status = yajl_complete_parse(reader->parser);

  Value *value = status == yajl_status_ok ? value_ref(builder_parts(&reader->parts)[0]) : NULL;
  if (!value && !reader->refusal)
    reader->refusal = parser_complaint(reader->parser);
  yajl_free(reader->parser);
  builder_clear(&reader->parts);
  g_free(reader->frames);
  return value;
}

Value *json_parse(const char *text, size_t length, const Limits *limits, GError **error) {
  Reader reader = {.limits = limits};
  size_t offset;
  Value *value = read_text(&reader, text, length, &offset);
  if (!value)
    fail(error, ERROR_INVALID, "not valid JSON at byte %zu: %s", offset, reader.refusal);
  g_free(reader.refusal);
  return value;
}

Value *json_parse_source(Source *source, const Limits *limits, Diagnostics *diagnostics) {
  const char *text = source->text->str;
  Reader reader = {.limits = limits,
                   .source = source,
                   .diagnostics = diagnostics,
                   .cursor = text,
                   .position = {1, 1, 1}};
  size_t offset;
  Value *value = read_text(&reader, text, source->text->len, &offset);
  if (!value) {
    Problem problem = reader.depth >= limits->value_depth ? PROBLEM_LIMIT : PROBLEM_SYNTAX;
    Diagnostic *diagnostic =
        diagnostic_new(problem, (Place){source, NULL}, "not valid JSON: %s", reader.refusal);
    diagnostic->mark = (Mark){1, 1, 1};
    mark_advance(&diagnostic->mark, text, text + offset - (offset > 0));
    diagnostics_add(diagnostics, diagnostic);
  }
  g_free(reader.refusal);
  return value;
}
