/* OS::Heat::CloudConfig. Heat's text comes from libyaml too, so the same events give the same
 * bytes. */
#include "plugins/heat/types.h"

#include <math.h>
#include <yaml.h>

typedef struct {
  HearthCall *call;
  yaml_emitter_t emitter;
  GString *text;
} Dump;

typedef struct {
  const char *key;
  size_t length;
  const HearthValue *value;
} Pair;

/* Whether a YAML 1.1 reader would take the text, unquoted, for anything but a string. */
static bool needs_quotes(const char *text, size_t length) {
  static GRegex *typed;
  if (g_once_init_enter(&typed))
    g_once_init_leave(
        &typed,
        g_regex_new("^(?:|~|=|<<|[Nn]ull|NULL|[Tt]rue|TRUE|[Ff]alse|FALSE"
                    "|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF"
                    "|[-+]?(?:0b[01_]++|0x[0-9a-fA-F_]++|0[0-7_]*+|[1-9][0-9_]*+(?::[0-5]?[0-9])*+)"
                    "|(?:[-+]?[0-9][0-9_]*+\\.|\\.[0-9])[0-9_]*+(?:[eE][-+][0-9]++)?"
                    "|[-+]?[0-9][0-9_]*+(?::[0-5]?[0-9])++\\.[0-9_]*+"
                    "|[-+]?\\.(?:[Ii]nf|INF)|\\.(?:nan|NaN|NAN)"
                    "|[0-9]{4}-[0-9]{2}-[0-9]{2}"
                    "|[0-9]{4}(?:-[0-9]{1,2}){2}(?:[Tt]|[ \\t]++)[0-9]{1,2}(?::[0-9]{2}){2}"
                    "(?:\\.[0-9]*+)?(?:[ \\t]*+(?:Z|[-+][0-9]{1,2}(?::[0-9]{2})?))?)\\z",
                    G_REGEX_RAW, 0, NULL));
  return g_regex_match_full(typed, text, (gssize)length, 0, 0, NULL, NULL);
}

static int append(void *data, unsigned char *bytes, size_t size) {
  Dump *dump = data;
  g_string_append_len(dump->text, (const char *)bytes, (gssize)size);
  return heat_host->spend(dump->call, 0, dump->text->len);
}

static bool emit_scalar(Dump *dump, const char *text, size_t length, bool is_string) {
  yaml_event_t event;
  return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, (int)length,
                                      !is_string || !needs_quotes(text, length), is_string,
                                      YAML_PLAIN_SCALAR_STYLE) &&
         yaml_emitter_emit(&dump->emitter, &event);
}

/* Null, a boolean or a number. */
static GString *spell(HearthCall *call, const HearthValue *value) {
  double number = heat_host->number(call, value);
  bool is_float = heat_host->kind(call, value) == HEARTH_FLOAT;
  if (is_float && !isfinite(number))
    return g_string_new(isnan(number) ? ".nan" : number > 0 ? ".inf" : "-.inf");
  GString *text = g_string_new(heat_host->text(call, value, HEARTH_TEXT_JSON, NULL));
  if (is_float && !strchr(text->str, '.')) /* YAML 1.1 takes 1e+20 for a string */
    g_string_replace(text, "e", ".0e", 1);
  return text;
}

static bool emit(Dump *dump, const HearthValue *value);

static bool emit_list(Dump *dump, const HearthValue *list) {
  yaml_event_t event;
  bool ok =
      yaml_sequence_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE) &&
      yaml_emitter_emit(&dump->emitter, &event);
  for (size_t i = 0; ok && i < heat_host->count(dump->call, list); i++)
    ok = emit(dump, heat_host->item(dump->call, list, i));
  return ok && yaml_sequence_end_event_initialize(&event) &&
         yaml_emitter_emit(&dump->emitter, &event);
}

static int compare_pairs(gconstpointer a, gconstpointer b) {
  const Pair *left = a, *right = b;
  int order = memcmp(left->key, right->key, MIN(left->length, right->length));
  return order ? order : (left->length > right->length) - (left->length < right->length);
}

static bool emit_map(Dump *dump, const HearthValue *map) {
  g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(Pair));
  for (size_t i = 0; i < heat_host->count(dump->call, map); i++) {
    Pair pair = {.value = heat_host->item(dump->call, map, i)};
    pair.key = heat_host->string(dump->call, heat_host->key(dump->call, map, i), &pair.length);
    g_array_append_val(pairs, pair);
  }
  g_array_sort(pairs, compare_pairs);
  yaml_event_t event;
  bool ok =
      yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE) &&
      yaml_emitter_emit(&dump->emitter, &event);
  for (guint i = 0; ok && i < pairs->len; i++) {
    const Pair *pair = &g_array_index(pairs, Pair, i);
    ok = emit_scalar(dump, pair->key, pair->length, true) && emit(dump, pair->value);
  }
  return ok && yaml_mapping_end_event_initialize(&event) &&
         yaml_emitter_emit(&dump->emitter, &event);
}

static bool emit(Dump *dump, const HearthValue *value) {
  int32_t kind = heat_host->kind(dump->call, value);
  if (kind == HEARTH_UNKNOWN)
    return false;
  if (kind == HEARTH_LIST)
    return emit_list(dump, value);
  if (kind == HEARTH_MAP)
    return emit_map(dump, value);
  size_t length;
  const char *text = heat_host->string(dump->call, value, &length);
  if (text)
    return emit_scalar(dump, text, length, true);
  g_autoptr(GString) spelt = spell(dump->call, value);
  return emit_scalar(dump, spelt->str, spelt->len, false);
}

static bool emit_document(Dump *dump, const HearthValue *value) {
  yaml_emitter_t *emitter = &dump->emitter;
  yaml_event_t event;
  return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
         yaml_emitter_emit(emitter, &event) &&
         yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) &&
         yaml_emitter_emit(emitter, &event) && emit(dump, value) &&
         yaml_document_end_event_initialize(&event, true) && yaml_emitter_emit(emitter, &event) &&
         yaml_stream_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event);
}

static void create_cloud_config(HearthCall *call) {
  const HearthValue *config = property(call, "cloud_config");
  g_autoptr(GString) text = g_string_new("#cloud-config\n");
  Dump dump = {.call = call, .text = text};
  yaml_emitter_initialize(&dump.emitter);
  yaml_emitter_set_output(&dump.emitter, append, &dump);
  if (emit_document(&dump, config ? config : heat_host->make_null(call)))
    set_attribute(call, "config", heat_host->make_string(call, text->str, text->len));
  else /* the host ignores this if the cause was an unknown */
    heat_host->fail(call, "cloud_config cannot be written as YAML");
  yaml_emitter_delete(&dump.emitter);
}

const HearthType cloud_config_type = {
    .size = sizeof cloud_config_type,
    .nature = HEARTH_PURE,
    .flags = HEARTH_TYPE_REPLACE_FAILED | HEARTH_TYPE_FINDABLE,
    .name = "OS::Heat::CloudConfig",
    .summary = "A map as the YAML text that cloud-init reads",
    .schema = "properties:\n"
              "  cloud_config: {type: map}\n" CONFIG_ATTRIBUTE,
    .create = create_cloud_config,
};
