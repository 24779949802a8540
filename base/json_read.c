#include "base/json.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "base/yaml.h"

#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

/* A list or map that is being read. Its parts are `Reader.parts` from index `first` on. */
typedef struct Frame {
  size_t first;
  Mark mark;
} Frame;

typedef struct {
  yajl_handle parser;
  const Limits *limits;
  size_t nodes;
  Builder parts;
  Frame *frames;
  size_t depth, frame_room;
  char *problem;
  size_t offset; /* just past the error */
  bool is_beyond_limit;
  const char *text, *rewritten; /* yajl reads the second, if there is one */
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
  reader->problem = reader->source ? limits_count_node(reader->limits, &reader->nodes) : NULL;
  return !(reader->is_beyond_limit = reader->problem != NULL);
}

static int on_null(void *reader) { return add_scalar(reader, value_null()); }

static int on_boolean(void *reader, int boolean) {
  return add_scalar(reader, value_boolean(boolean));
}

static int on_number(void *data, const char *text, size_t length) {
  Reader *reader = data;
  bool is_nan = reader->rewritten && reader->text[text - reader->rewritten] == 'N';
  return add_scalar(reader, is_nan ? value_float(NAN) : number_parse(text, length));
}

static int on_string(void *data, const unsigned char *text, size_t length) {
  Reader *reader = data;
  if (text_is_utf8((const char *)text, length))
    return add_scalar(reader, value_string_sized((const char *)text, length));
  reader->problem = g_strdup("the string is not valid Unicode");
  return false;
}

static int on_open(void *data) {
  Reader *reader = data;
  reader->problem = limits_check_depth(reader->limits, reader->depth + 1);
  reader->is_beyond_limit = reader->problem != NULL;
  if (reader->is_beyond_limit)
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

static char *parser_message(yajl_handle parser) {
  unsigned char *message = yajl_get_error(parser, false, NULL, 0);
  const char *colon = strchr((const char *)message, ':');
  char *complaint = g_strstrip(g_strdup(colon ? colon + 1 : (const char *)message));
  yajl_free_error(parser, message);
  if (g_str_has_suffix(complaint, "."))
    complaint[strlen(complaint) - 1] = '\0';
  return complaint;
}

/* On failure, leaves the cause in `reader->refusal`. */
static Value *run_parser(Reader *reader, const char *text, size_t length) {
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
  reader->offset = MIN(length, yajl_get_bytes_consumed(reader->parser));
  if (status == yajl_status_ok)
    status = yajl_complete_parse(reader->parser);

  Value *value = status == yajl_status_ok ? value_ref(builder_parts(&reader->parts)[0]) : NULL;
  if (!value && !reader->problem)
    reader->problem = parser_message(reader->parser);
  yajl_free(reader->parser);
  builder_clear(&reader->parts);
  g_clear_pointer(&reader->frames, g_free);
  return value;
}

/* Whether `at` is a \u escape whose first two digits are 'd' and one of `seconds`. */
static bool is_surrogate(const char *at, const char *end, const char *seconds) {
  return end - at >= 6 && at[0] == '\\' && at[1] == 'u' && g_ascii_tolower(at[2]) == 'd' && at[3] &&
         strchr(seconds, g_ascii_tolower(at[3]));
}

/* yajl would turn one into '?', or join it to whichever escape comes next. */
static const char *find_lone_surrogate(const char *at, const char *end) {
  while (at < end && (at = memchr(at, '\\', end - at))) {
    if (is_surrogate(at, end, "89ab") && is_surrogate(at + 6, end, "cdef"))
      at += 12;
    else if (is_surrogate(at, end, "89abcdef"))
      return at;
    else
      at += MIN(2, end - at);
  }
  return NULL;
}

static void overwrite_word(char *at, const char *word, const char *number) {
  if (g_str_has_prefix(at, word) && strchr(" \t\r\n,]}", at[strlen(word)]))
    for (; *number; number++)
      *at++ = *number;
}

/* Heat reads NaN and Infinity, and yajl does not: in this copy they are numbers of the same length.
 * It ends in one more blank, so that yajl hands over even a final number in place. */
static char *rewrite_non_finite(const char *text, size_t length) {
  GString *copy = g_string_append_c(g_string_new_len(text, (gssize)length), ' ');
  bool in_string = false;
  for (char *at = copy->str; at < copy->str + length; at++) {
    if (*at == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += *at == '\\';
    } else if (at == copy->str || strchr(" \t\r\n,:[", at[-1])) {
      overwrite_word(at, "NaN", "0.0");
      overwrite_word(at, "Infinity", "1e999999");
      overwrite_word(at, "-Infinity", "-1e999999");
    }
  }
  return g_string_free(copy, false);
}

static bool contains(const char *text, size_t length, const char *word) {
  const char *first = length ? memchr(text, *word, length) : NULL; /* quicker for short texts */
  return first && memmem(first, text + length - first, word, strlen(word));
}

static Value *read_text(Reader *reader, size_t length) {
  const char *text = reader->text;
  const char *surrogate = find_lone_surrogate(text, text + length);
  if (surrogate) {
    reader->problem = g_strdup("the escape is half of a surrogate pair, and so no character");
    reader->offset = surrogate + 1 - text;
    return NULL;
  }
  if (!contains(text, length, "NaN") && !contains(text, length, "Infinity"))
    return run_parser(reader, text, length);
  g_autofree char *rewritten = rewrite_non_finite(text, length);
  reader->rewritten = rewritten;
  Value *value = run_parser(reader, rewritten, length + 1);
  reader->rewritten = NULL;
  reader->offset = MIN(reader->offset, length);
  return value;
}

Value *json_parse(const char *text, size_t length, const Limits *limits, GError **error) {
  Reader reader = {.limits = limits, .text = text};
  Value *value = read_text(&reader, length);
  if (reader.is_beyond_limit)
    fail(error, ERROR_LIMIT, "%s", reader.problem);
  else if (!value)
    fail(error, ERROR_INVALID, "not valid JSON at byte %zu: %s", reader.offset, reader.problem);
  g_free(reader.problem);
  return value;
}

Value *json_parse_source(Source *source, const Limits *limits, Diagnostics *diagnostics) {
  const char *text = source->text->str;
  Reader reader = {.limits = limits,
                   .text = text,
                   .source = source,
                   .diagnostics = diagnostics,
                   .cursor = text,
                   .position = {1, 1, 1}};
  Value *value = read_text(&reader, source->text->len);
  if (!value) {
    Place place = {source, NULL};
    Diagnostic *diagnostic =
        reader.is_beyond_limit
            ? diagnostic_new(PROBLEM_LIMIT, place, "%s", reader.problem)
            : diagnostic_new(PROBLEM_SYNTAX, place, "not valid JSON: %s", reader.problem);
    diagnostic->mark = (Mark){1, 1, 1};
    mark_advance(&diagnostic->mark, text, text + reader.offset - (reader.offset > 0));
    diagnostics_add(diagnostics, diagnostic);
  }
  g_free(reader.problem);
  return value;
}
