#include "base/yaml.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"

#include <string.h>
#include <yaml.h>

#define CORE_TAG "tag:yaml.org,2002:"
/* Messages with this ending do not quote the input: text that starts with * or ! may be a
 * password. */
#define IF_TEXT "; if it is text, put it in quotes"

typedef struct {
  yaml_parser_t parser;
  yaml_event_t event; /* the current one */
  Source *source;
  const Limits *limits;
  size_t nodes;
  Diagnostics *diagnostics;
  GHashTable *anchors;   /* name to Value */
  uint64_t reused_bytes; /* of the keys that aliases and merges have put in further maps */
} Reader;

static Mark mark_between(yaml_mark_t start, yaml_mark_t end) {
  return (Mark){.line = start.line + 1,
                .column = start.column + 1,
                .width = end.line == start.line ? end.column - start.column : UINT32_MAX};
}

static Mark event_mark(const Reader *reader) {
  return mark_between(reader->event.start_mark, reader->event.end_mark);
}

G_GNUC_PRINTF(4, 5)
static Value *refuse(Reader *reader, Problem problem, Mark mark, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Diagnostic *diagnostic =
      diagnostic_new_valist(problem, (Place){reader->source, NULL}, format, arguments);
  va_end(arguments);
  diagnostic->mark = mark;
  diagnostics_add(reader->diagnostics, diagnostic);
  return NULL;
}

static void report_syntax_error(Reader *reader) {
  const yaml_parser_t *parser = &reader->parser;
  const char *text = reader->source->text->str;
  Mark mark = mark_between(parser->problem_mark, parser->problem_mark);
  if (parser->error == YAML_READER_ERROR) {
    mark = (Mark){1, 1, 1};
    mark_advance(&mark, text, text + parser->problem_offset);
    refuse(reader, PROBLEM_ENCODING, mark, "the character U+%04X is not allowed in YAML",
           (unsigned)parser->problem_value);
    return;
  }
  g_autofree char *line = source_excerpt(reader->source, mark.line);
  if (memchr(line, '\t', strspn(line, " \t-")))
    refuse(reader, PROBLEM_SYNTAX, mark,
           "this line is indented with a tab, which YAML does not allow; use spaces");
  else if (parser->context)
    refuse(reader, PROBLEM_SYNTAX, mark, "%s, %s that starts at line %zu, column %zu",
           parser->problem, parser->context, parser->context_mark.line + 1,
           parser->context_mark.column + 1);
  else
    refuse(reader, PROBLEM_SYNTAX, mark, "%s", parser->problem);
}

static bool advance(Reader *reader) {
  yaml_event_delete(&reader->event);
  if (yaml_parser_parse(&reader->parser, &reader->event))
    return true;
  report_syntax_error(reader);
  return false;
}

/* "" for no tag; NULL for one outside YAML's own. */
static const char *core_tag(const yaml_char_t *tag) {
  const char *text = (const char *)tag;
  if (!text || !strcmp(text, "!"))
    return "";
  return g_str_has_prefix(text, CORE_TAG) ? text + strlen(CORE_TAG) : NULL;
}

static Value *read_scalar(Reader *reader) {
  const char *text = (const char *)reader->event.data.scalar.value;
  size_t length = reader->event.data.scalar.length;
  const char *tag = core_tag(reader->event.data.scalar.tag);
  Value *value = NULL;
  if (tag && *tag)
    value = yaml_tagged_scalar(tag, text, length);
  else if (tag && reader->event.data.scalar.plain_implicit)
    value = yaml_plain_scalar(text, length);
  else if (tag)
    value = value_string_sized(text, length);
  if (!value)
    return refuse(reader, PROBLEM_SYNTAX, event_mark(reader),
                  "this tag is not supported, or does not fit the value" IF_TEXT);
  Mark mark = event_mark(reader);
  yaml_mark_t end = reader->event.end_mark;
  if (mark.width == UINT32_MAX)
    source_note_long_value(reader->source, mark, mark_between(end, end));
  return value_marked(value, mark);
}

static Value *read_alias(Reader *reader) {
  const char *name = (const char *)reader->event.data.alias.anchor;
  g_autoptr(Value) anchor = value_string(name);
  const Value *value = g_hash_table_lookup(reader->anchors, anchor);
  return value ? value_ref(value)
               : refuse(reader, PROBLEM_SYNTAX, event_mark(reader),
                        "this alias names no anchor that ends before it" IF_TEXT);
}

static Value *read_node(Reader *reader, size_t depth);

static Value *read_list(Reader *reader, size_t depth) {
  g_auto(Builder) items = {0};
  while (advance(reader)) {
    if (reader->event.type == YAML_SEQUENCE_END_EVENT)
      return builder_list(&items);
    Value *item = read_node(reader, depth);
    if (!item)
      return NULL;
    builder_add(&items, item);
  }
  return NULL;
}

/* Aliased values are shared, but merged keys are copied into each map. Counting them, even the
 * overridden ones, bounds the work that aliases can cause. */
static bool count_reused_key(Reader *reader, const Value *key, Mark mark) {
  reader->reused_bytes += sizeof(Value) + value_weight(key);
  g_autofree char *excess = limits_check_bytes(reader->limits, reader->reused_bytes);
  return !excess || refuse(reader, PROBLEM_LIMIT, mark, "%s", excess);
}

/* Heat passes templates through JSON, which makes every key a string. */
static Value *read_key(Reader *reader, size_t depth) {
  g_autoptr(Value) key = read_node(reader, depth);
  if (key && reader->event.type == YAML_ALIAS_EVENT &&
      !count_reused_key(reader, key, event_mark(reader)))
    return NULL;
  if (!key || key->kind == VALUE_STRING)
    return g_steal_pointer(&key);
  if (value_is_container(key))
    return refuse(reader, PROBLEM_SYNTAX, key->mark, "a key cannot be %s", text_kind(key));
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, key, JSON_COMPACT);
  return value_marked(value_string_from(text), key->mark);
}

static bool at_merge_key(const Reader *reader) {
  const yaml_event_t *event = &reader->event;
  return event->type == YAML_SCALAR_EVENT &&
         !strcmp((const char *)event->data.scalar.value, "<<") &&
         (event->data.scalar.plain_implicit ||
          !g_strcmp0(core_tag(event->data.scalar.tag), "merge"));
}

/* The maps go in last first, because the first of them must win. */
static bool merge_into(Reader *reader, Builder *merged, const Value *maps, Mark mark) {
  for (size_t count = maps->kind == VALUE_LIST ? maps->length : 1; count--;) {
    const Value *map = maps->kind == VALUE_LIST ? value_item(maps, count) : maps;
    if (map->kind != VALUE_MAP)
      return refuse(reader, PROBLEM_SYNTAX, mark, "<< merges maps, not %s", text_kind(map));
    for (size_t i = 0; i <= map->length; i++) /* one extra, so that empty maps count too */
      if (!count_reused_key(reader, i < map->length ? value_key(map, i) : value_null(), mark))
        return false;
    builder_extend(merged, map);
  }
  return true;
}

static void report_duplicates(const Value *map, Value *const *pairs, size_t count, Source *source,
                              Diagnostics *diagnostics) {
  for (size_t i = 0; i < count; i++) {
    const Value *key = pairs[2 * i], *value = pairs[2 * i + 1];
    size_t entry = value_find(map, key);
    if (value_key(map, entry) != key)
      diagnostics_warn(diagnostics, PROBLEM_DUPLICATE_KEY, (Place){source, key},
                       "this key is also at line %u; the last value is used",
                       value_key(map, entry)->mark.line);
    if (value_item(map, entry) != value)
      g_ptr_array_add(source->overridden, value_ref(value));
  }
}

Value *yaml_map_of_pairs(Value *const *pairs, size_t count, Source *source,
                         Diagnostics *diagnostics) {
  if (!diagnostics || count < 2)
    return value_map(pairs, count);
  g_auto(Builder) written = {0}; /* value_map() releases those that it drops */
  for (size_t i = 0; i < 2 * count; i++)
    builder_add(&written, value_ref(pairs[i]));
  Value *map = value_map(pairs, count);
  if (map->length < count)
    report_duplicates(map, builder_parts(&written), count, source, diagnostics);
  return map;
}

static Value *read_map(Reader *reader, size_t depth) {
  g_auto(Builder) own = {0};
  g_auto(Builder) merged = {0};
  for (;;) {
    if (!advance(reader))
      return NULL;
    if (reader->event.type == YAML_MAPPING_END_EVENT)
      break;
    bool merges = at_merge_key(reader);
    g_autoptr(Value) key = read_key(reader, depth);
    g_autoptr(Value) value = key && advance(reader) ? read_node(reader, depth) : NULL;
    if (!value || (merges && !merge_into(reader, &merged, value, key->mark)))
      return NULL;
    if (!merges) {
      builder_add(&own, g_steal_pointer(&key));
      builder_add(&own, g_steal_pointer(&value));
    }
  }
  g_autoptr(Value) map =
      yaml_map_of_pairs(builder_parts(&own), own.count / 2, reader->source, reader->diagnostics);
  own.count = 0;
  if (!merged.count)
    return g_steal_pointer(&map);
  builder_extend(&merged, map);
  return builder_map(&merged);
}

static Value *read_container(Reader *reader, size_t depth) {
  bool is_map = reader->event.type == YAML_MAPPING_START_EVENT;
  const yaml_char_t *full_tag =
      is_map ? reader->event.data.mapping_start.tag : reader->event.data.sequence_start.tag;
  const char *tag = core_tag(full_tag);
  yaml_mark_t start = reader->event.start_mark;
  if (!tag || (*tag && strcmp(tag, is_map ? "map" : "seq") != 0))
    return refuse(reader, PROBLEM_SYNTAX, event_mark(reader), "the tag %s is not supported",
                  (const char *)full_tag);
  g_autofree char *excess = limits_check_depth(reader->limits, depth + 1);
  if (excess)
    return refuse(reader, PROBLEM_LIMIT, event_mark(reader), "%s", excess);

  g_autoptr(Value) container = is_map ? read_map(reader, depth + 1) : read_list(reader, depth + 1);
  if (!container)
    return NULL;
  Mark mark = mark_between(start, reader->event.end_mark);
  if ((excess = limits_check_value(reader->limits, container)))
    return refuse(reader, PROBLEM_LIMIT, mark, "%s", excess);
  return value_marked(g_steal_pointer(&container), mark);
}

/* Reads from the current event to the node's last one. */
static Value *read_node(Reader *reader, size_t depth) {
  const yaml_event_t *event = &reader->event;
  if (event->type == YAML_ALIAS_EVENT)
    return read_alias(reader);
  g_autofree char *excess = limits_count_node(reader->limits, &reader->nodes);
  if (excess)
    return refuse(reader, PROBLEM_LIMIT, event_mark(reader), "%s", excess);
  bool is_scalar = event->type == YAML_SCALAR_EVENT;
  const yaml_char_t *name = is_scalar ? event->data.scalar.anchor
                            : event->type == YAML_MAPPING_START_EVENT
                                ? event->data.mapping_start.anchor
                                : event->data.sequence_start.anchor;
  g_autoptr(Value) anchor = name ? value_string((const char *)name) : NULL;
  Value *value = is_scalar ? read_scalar(reader) : read_container(reader, depth);
  if (value && anchor)
    g_hash_table_replace(reader->anchors, g_steal_pointer(&anchor), value_ref(value));
  return value;
}

static bool skip(Reader *reader, int events) {
  while (events--)
    if (!advance(reader))
      return false;
  return true;
}

static Value *read_stream(Reader *reader) {
  if (!skip(reader, 2)) /* to the start of the document */
    return NULL;
  if (reader->event.type == YAML_STREAM_END_EVENT)
    return value_null();
  g_autoptr(Value) document = advance(reader) ? read_node(reader, 0) : NULL;
  if (!document || !skip(reader, 2)) /* past its end */
    return NULL;
  if (reader->event.type != YAML_STREAM_END_EVENT)
    return refuse(reader, PROBLEM_SYNTAX, event_mark(reader),
                  "a second document starts here, but a file may hold only one");
  return g_steal_pointer(&document);
}

Value *yaml_parse_source(Source *source, const Limits *limits, Diagnostics *diagnostics) {
  g_autoptr(GHashTable) anchors =
      g_hash_table_new_full(value_string_hash, value_string_equal, (GDestroyNotify)value_unref,
                            (GDestroyNotify)value_unref);
  Reader reader = {
      .source = source, .limits = limits, .diagnostics = diagnostics, .anchors = anchors};
  if (!yaml_parser_initialize(&reader.parser))
    g_error("out of memory");
  yaml_parser_set_input_string(&reader.parser, (const unsigned char *)source->text->str,
                               source->text->len);
  Value *document = read_stream(&reader);
  yaml_event_delete(&reader.event);
  yaml_parser_delete(&reader.parser);
  return document;
}

Value *yaml_parse_bytes(const char *name, const char *bytes, size_t length, const Limits *limits,
                        GError **error) {
  Mark bad;
  g_autoptr(Source) source = source_new(name, bytes, length, &bad);
  if (bad.line)
    return fail_null(error, ERROR_INVALID, "%s:%u:%u: it is not UTF-8", name, bad.line, bad.column);
  g_autoptr(Diagnostics) diagnostics = diagnostics_new();
  Value *value = yaml_parse_source(source, limits, diagnostics);
  if (!value) {
    g_autofree char *line = diagnostic_line(diagnostics->items->pdata[diagnostics->items->len - 1]);
    fail(error, ERROR_INVALID, "%s", line);
  }
  return value;
}

Value *yaml_parse_text(const char *name, const char *text, GError **error) {
  return yaml_parse_bytes(name, text, strlen(text), &default_limits, error);
}

Value *yaml_read_file(const char *path, const Limits *limits, Source **source,
                      Diagnostics *diagnostics) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) content = file_read(path, limits, &error);
  if (!content) {
    diagnostics_error(diagnostics, PROBLEM_FILE, NOWHERE, "%s", error->message);
    return NULL;
  }
  g_autofree char *name = file_display_name(path);
  gsize length;
  const char *bytes = g_bytes_get_data(content, &length);
  Mark bad;
  *source = source_new(name, bytes ? bytes : "", length, &bad);
  Value *document = diagnostics_check_encoding(diagnostics, *source, bad)
                        ? yaml_parse_source(*source, limits, diagnostics)
                        : NULL;
  (*source)->is_withheld = !document;
  source_hide_overridden(*source);
  return document;
}
