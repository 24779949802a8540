#include "templates/environment.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/json.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "templates/registry.h"

typedef enum { OVERWRITE, MERGE, DEEP_MERGE } Strategy;

static const char *const strategy_names[] = {"overwrite", "merge", "deep_merge", NULL};
static const char *const value_sections[] = {"parameters", "parameter_defaults"};

static void setting_free(gpointer data) {
  value_unref(((Setting *)data)->value);
  g_free(data);
}

static GHashTable *table_by_name(GDestroyNotify free_value) {
  return g_hash_table_new_full(value_string_hash, value_string_equal, NULL, free_value);
}

Environment *environment_new(void) {
  Environment *environment = g_new0(Environment, 1);
  environment->parameters = table_by_name(setting_free);
  environment->defaults = table_by_name(setting_free);
  environment->strategies = table_by_name(NULL);
  environment->hidden = table_by_name(NULL);
  environment->files = g_array_new(false, false, sizeof(Place));
  environment->types = environment->resources = value_empty_map();
  environment->wildcards = value_empty_list();
  return environment;
}

void environment_free(Environment *environment) {
  g_hash_table_unref(environment->parameters);
  g_hash_table_unref(environment->defaults);
  g_hash_table_unref(environment->strategies);
  g_hash_table_unref(environment->hidden);
  g_array_unref(environment->files);
  value_unref(environment->types);
  value_unref(environment->wildcards);
  value_unref(environment->resources);
  g_free(environment);
}

static bool check_section(Source *source, const Value *name, const Value *content,
                          Diagnostics *diagnostics) {
  static const char *const sections[] = {
      "encrypted_param_names",      "event_sinks",       "parameters", "parameter_defaults",
      "parameter_merge_strategies", "resource_registry", NULL};
  int index = text_index(sections, name);
  ValueKind kind = index < 2 ? VALUE_LIST : VALUE_MAP;
  Place place = {source, name};
  if (index < 0) {
    g_autofree char *guess = suggest_among(value_text(name), sections);
    return diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, place,
                             "an environment has no section \"%s\"%s", value_text(name), guess);
  }
  if (content->kind != kind)
    return diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, place, "%s must be %s, not %s",
                             value_text(name), kind == VALUE_MAP ? "a map" : "a list",
                             text_kind(content));
  if (value_is_text(name, "event_sinks") && content->length)
    return diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, place,
                             "event_sinks are not supported; \"hearth events\" lists the events");
  return true;
}

void environment_add_file(Environment *environment, const char *path, Place document,
                          const Surroundings *surroundings) {
  bool ok = document.node->kind == VALUE_MAP;
  if (!ok && document.node->kind != VALUE_NULL)
    diagnostics_error(surroundings->diagnostics, PROBLEM_ENVIRONMENT, document,
                      "an environment must be a map, not %s", text_kind(document.node));
  for (size_t i = 0; document.node->kind == VALUE_MAP && i < document.node->length; i++)
    ok &= check_section(document.source, value_key(document.node, i), value_item(document.node, i),
                        surroundings->diagnostics);
  g_array_append_val(environment->files, document);

  const Value *hidden = value_get(document.node, "encrypted_param_names");
  for (size_t i = 0; ok && i < value_count(hidden); i++)
    if (value_item(hidden, i)->kind == VALUE_STRING)
      g_hash_table_add(environment->hidden, (gpointer)value_item(hidden, i));
  const Value *registry = value_get(document.node, "resource_registry");
  if (value_is(registry, VALUE_MAP))
    registry_add(environment, path, (Place){document.source, registry}, surroundings);
}

static Value *join(const Value *old, const char *between, const Value *new) {
  g_autoptr(GString) text = g_string_new_len(value_text(old), old->length);
  g_string_append(text, between);
  text_append_plain(text, new);
  return value_string_from(text);
}

static Value *concatenate(const Value *old, const Value *new) {
  g_auto(Builder) items = {0};
  builder_extend(&items, old);
  builder_extend(&items, new);
  return builder_list(&items);
}

static Value *merge_maps(const Value *old, const Value *new, bool deep) {
  g_auto(Builder) entries = {0};
  builder_extend(&entries, old);
  for (size_t i = 0; i < new->length; i++) {
    const Value *key = value_key(new, i);
    const Value *item = value_item(new, i);
    const Value *before = value_lookup(old, key);
    bool combines = deep && value_is(before, item->kind) && before->length;
    if (combines && item->kind == VALUE_MAP)
      builder_put(&entries, key, merge_maps(before, item, true));
    else if (combines && item->kind == VALUE_LIST)
      builder_put(&entries, key, concatenate(before, item));
    else if (combines && item->kind == VALUE_STRING)
      builder_put(&entries, key, join(before, "", item));
    else if (item->kind != VALUE_NULL)
      builder_put(&entries, key, value_ref(item));
  }
  return builder_map(&entries);
}

/* NULL if the two cannot be merged. */
static Value *merge_values(const Value *old, const Value *new, DataType type, Strategy strategy,
                           const Limits *limits) {
  if (type == TYPE_STRING)
    return old->kind == VALUE_STRING && new->kind == VALUE_STRING ? join(old, "", new) : NULL;
  if (type != TYPE_LIST && type != TYPE_MAP)
    return NULL;
  g_autoptr(Value) before = coerce_parameter(type, old, limits, NULL);
  g_autoptr(Value) after = coerce_parameter(type, new, limits, NULL);
  if (!before || !after || !value_is_truthy(before))
    return before ? value_ref(after) : NULL;
  if (type == TYPE_LIST)
    return concatenate(before, after);
  return before->kind == VALUE_MAP && after->kind == VALUE_MAP
             ? merge_maps(before, after, strategy == DEEP_MERGE)
             : NULL;
}

/* -1 after reporting a problem. */
static int choose_strategy(Environment *environment, Place file, const Value *name,
                           Diagnostics *diagnostics) {
  const Value *strategies = value_get(file.node, "parameter_merge_strategies");
  const Value *named = value_lookup(strategies, name);
  int fixed = GPOINTER_TO_INT(g_hash_table_lookup(environment->strategies, name)) - 1;
  if (!named && fixed >= 0)
    return fixed;
  const Value *written = named ? named : value_get(strategies, "default");
  int strategy = written ? text_index(strategy_names, written) : OVERWRITE;
  Place place = {file.source, written};
  if (strategy < 0)
    diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, place,
                      "a merge strategy is overwrite, merge or deep_merge");
  else if (fixed >= 0 && strategy != fixed)
    diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, place,
                      "an earlier file has fixed the strategy for \"%s\" as %s", value_text(name),
                      strategy_names[fixed]);
  else
    g_hash_table_insert(environment->strategies, (gpointer)name, GINT_TO_POINTER(strategy + 1));
  return fixed >= 0 ? fixed : strategy;
}

static void merge_setting(Environment *environment, GHashTable *settings, Place file,
                          const Value *name, const Value *value, const Surroundings *surroundings) {
  Setting *setting = g_hash_table_lookup(settings, name);
  if (!setting) {
    setting = g_new0(Setting, 1);
    g_hash_table_insert(settings, (gpointer)name, setting);
  } else if (value->kind == VALUE_NULL) {
    return;
  }
  setting->name = name;
  setting->place = (Place){file.source, value};
  int strategy = value->kind == VALUE_NULL
                     ? OVERWRITE
                     : choose_strategy(environment, file, name, surroundings->diagnostics);
  DataType type = strategy > OVERWRITE && !value_is_absent(setting->value)
                      ? surroundings->parameter_type(surroundings->data, name)
                      : TYPE_ANY;
  Value *merged = type == TYPE_ANY
                      ? value_ref(value)
                      : merge_values(setting->value, value, type, strategy, surroundings->limits);
  if (merged)
    value_replace(&setting->value, merged);
  else
    diagnostics_error(
        surroundings->diagnostics, PROBLEM_ENVIRONMENT, (Place){file.source, name},
        "\"%s\" cannot be merged with its earlier value: only strings, lists and maps can",
        value_text(name));
}

void environment_merge_parameters(Environment *environment, const Surroundings *surroundings) {
  GHashTable *tables[] = {environment->parameters, environment->defaults};
  for (guint i = 0; i < environment->files->len; i++) {
    Place file = g_array_index(environment->files, Place, i);
    for (size_t section = 0; section < G_N_ELEMENTS(tables); section++) {
      const Value *values = value_get(file.node, value_sections[section]);
      for (size_t j = 0; value_is(values, VALUE_MAP) && j < values->length; j++)
        merge_setting(environment, tables[section], file, value_key(values, j),
                      value_item(values, j), surroundings);
    }
  }
}

const Setting *environment_parameter(const Environment *environment, const Value *name) {
  return g_hash_table_lookup(environment->parameters, name);
}

const Setting *environment_default(const Environment *environment, const Value *name) {
  return g_hash_table_lookup(environment->defaults, name);
}

bool environment_hides(const Environment *environment, const Value *name) {
  return g_hash_table_contains(environment->hidden, name);
}

void environment_hide(const Environment *environment, const Value *name) {
  for (guint i = 0; i < environment->files->len; i++) {
    Place file = g_array_index(environment->files, Place, i);
    for (size_t section = 0; section < G_N_ELEMENTS(value_sections); section++)
      source_hide(file.source, value_lookup(value_get(file.node, value_sections[section]), name));
  }
}
