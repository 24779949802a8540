/* yaml_encode and yaml_decode. What is written means the same in YAML 1.1 and 1.2. */
#include "plugins/std/std.h"

#include <math.h>
#include <yaml.h>

/* Line breaks in YAML 1.1, but not in 1.2. */
#define NEXT_LINE "\xc2\x85"
#define LINE_SEPARATOR "\xe2\x80\xa8"
#define PARAGRAPH_SEPARATOR "\xe2\x80\xa9"

/* Each function that gives false has failed the call. */
typedef struct {
  HearthCall *call;
  yaml_emitter_t emitter;
  yaml_event_t event;
  GString *text;
} Writer;

static int take_output(void *data, unsigned char *bytes, size_t size) {
  Writer *writer = data;
  if (!spend_on_text(writer->call, size) || !host->spend(writer->call, 0, writer->text->len + size))
    return false;
  g_string_append_len(writer->text, (const char *)bytes, (gssize)size);
  return true;
}

/* `is_made` is what libyaml gave on filling in the writer's event. */
static bool emit(Writer *writer, int is_made) {
  return (is_made && yaml_emitter_emit(&writer->emitter, &writer->event)) ||
         host->fail(writer->call, "it cannot be written as YAML");
}

static bool write_scalar(Writer *writer, const char *text, size_t length,
                         yaml_scalar_style_t style) {
  return host->spend(writer->call, 1, 0) &&
         emit(writer, length <= INT_MAX && yaml_scalar_event_initialize(
                                               &writer->event, NULL, NULL, (yaml_char_t *)text,
                                               (int)length, true, true, style));
}

static bool write_plain(Writer *writer, const char *text) {
  return write_scalar(writer, text, strlen(text), YAML_PLAIN_SCALAR_STYLE);
}

/* No number, date or other special scalar starts with a letter, except for these words. */
static bool reads_as_string(const char *text) {
  static const char *const words[] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    if (!g_ascii_strcasecmp(text, words[i]))
      return false;
  return g_ascii_isalpha(*text) || *text == '/';
}

/* libyaml takes a safer style if the syntax needs it, but does not know what a scalar means. */
static yaml_scalar_style_t style_of(const char *text) {
  if (strstr(text, NEXT_LINE) || strstr(text, LINE_SEPARATOR) || strstr(text, PARAGRAPH_SEPARATOR))
    return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  if (strchr(text, '\n'))
    return YAML_LITERAL_SCALAR_STYLE;
  return reads_as_string(text) ? YAML_PLAIN_SCALAR_STYLE : YAML_SINGLE_QUOTED_SCALAR_STYLE;
}

static bool write_string(Writer *writer, const HearthValue *string) {
  size_t length;
  const char *text = host->string(writer->call, string, &length);
  return write_scalar(writer, text, length, style_of(text));
}

/* In YAML 1.1, 1e+20 is a string: a float needs its point. */
static bool write_float(Writer *writer, const HearthValue *value) {
  double number = host->number(writer->call, value);
  if (!isfinite(number))
    return write_plain(writer, isnan(number) ? ".nan" : number < 0 ? "-.inf" : ".inf");
  g_autoptr(GString) text = g_string_new(host->text(writer->call, value, HEARTH_TEXT_JSON, NULL));
  if (!strchr(text->str, '.'))
    g_string_insert(text, (gssize)strcspn(text->str, "e"), ".0");
  return write_plain(writer, text->str);
}

static bool write_value(Writer *writer, const HearthValue *value);

static bool write_list(Writer *writer, const HearthValue *list) {
  bool ok = emit(writer, yaml_sequence_start_event_initialize(&writer->event, NULL, NULL, true,
                                                              YAML_BLOCK_SEQUENCE_STYLE));
  for (size_t i = 0; ok && i < host->count(writer->call, list); i++)
    ok = write_value(writer, host->item(writer->call, list, i));
  return ok && emit(writer, yaml_sequence_end_event_initialize(&writer->event));
}

static int compare_keys(gconstpointer a, gconstpointer b, gpointer call) {
  size_t length_a, length_b;
  const char *text_a = host->string(call, *(const HearthValue *const *)a, &length_a);
  const char *text_b = host->string(call, *(const HearthValue *const *)b, &length_b);
  int order = memcmp(text_a, text_b, MIN(length_a, length_b));
  return order ? order : (length_a > length_b) - (length_a < length_b);
}

/* The keys are sorted, so that equal maps give one text, and their order causes no update. */
static bool write_map(Writer *writer, const HearthValue *map) {
  HearthCall *call = writer->call;
  g_autoptr(GPtrArray) keys = g_ptr_array_new();
  for (size_t i = 0; i < host->count(call, map); i++) {
    if (!require_string_key(call, host->key(call, map, i)))
      return false;
    g_ptr_array_add(keys, (gpointer)host->key(call, map, i));
  }
  g_ptr_array_sort_with_data(keys, compare_keys, call);
  bool ok = emit(writer, yaml_mapping_start_event_initialize(&writer->event, NULL, NULL, true,
                                                             YAML_BLOCK_MAPPING_STYLE));
  for (guint i = 0; ok && i < keys->len; i++)
    ok = write_string(writer, keys->pdata[i]) &&
         write_value(writer, host->lookup(call, map, keys->pdata[i]));
  return ok && emit(writer, yaml_mapping_end_event_initialize(&writer->event));
}

static bool write_value(Writer *writer, const HearthValue *value) {
  switch (host->kind(writer->call, value)) {
  case HEARTH_STRING:
    return write_string(writer, value);
  case HEARTH_FLOAT:
    return write_float(writer, value);
  case HEARTH_LIST:
    return write_list(writer, value);
  case HEARTH_MAP:
    return write_map(writer, value);
  default:
    return write_plain(writer, host->text(writer->call, value, HEARTH_TEXT_JSON, NULL));
  }
}

static bool write_document(Writer *writer, const HearthValue *value) {
  yaml_event_t *event = &writer->event;
  return emit(writer, yaml_stream_start_event_initialize(event, YAML_UTF8_ENCODING)) &&
         emit(writer, yaml_document_start_event_initialize(event, NULL, NULL, NULL, true)) &&
         write_value(writer, value) &&
         emit(writer, yaml_document_end_event_initialize(event, true));
}

static const HearthValue *yaml_encode(HearthCall *call, const HearthValue *value) {
  g_autoptr(GString) text = g_string_new(NULL);
  Writer writer = {call, .text = text};
  if (!yaml_emitter_initialize(&writer.emitter))
    return host->fail(call, "there is not enough memory");
  yaml_emitter_set_output(&writer.emitter, take_output, &writer);
  yaml_emitter_set_unicode(&writer.emitter, true);
  yaml_emitter_set_width(&writer.emitter, -1);
  bool ok = write_document(&writer, value);
  yaml_emitter_delete(&writer.emitter);
  return ok ? host->make_string(call, text->str, text->len) : NULL;
}

static const HearthValue *yaml_decode(HearthCall *call, const HearthValue *argument) {
  size_t length;
  const char *text = read_string(call, argument, &length);
  return host->parse_yaml(call, text, length);
}

const HearthFunction yaml_encode_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "yaml_encode",
    .summary = "A value as YAML, in block style and with sorted keys",
    .signature = "VALUE -> string",
    .example = "{yaml_encode: {name: web, tag: '1.0'}}  # \"name: web\\ntag: '1.0'\\n\"",
    .evaluate = yaml_encode,
};

const HearthFunction yaml_decode_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "yaml_decode",
    .summary = "The value that a YAML text stands for, read as a template is",
    .signature = "STRING -> any",
    .example = "{yaml_decode: 'ports: [80, 443]'}  # {ports: [80, 443]}",
    .evaluate = yaml_decode,
    .check = check_string,
};
