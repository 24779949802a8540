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
static const char *const section_names[] = {
    [ENVIRONMENT_PARAMETERS] = "parameters",
    [ENVIRONMENT_DEFAULTS] = "parameter_defaults",
    [ENVIRONMENT_STRATEGIES] = "parameter_merge_strategies",
    [ENVIRONMENT_REGISTRY] = "resource_registry",
    [ENVIRONMENT_ENCRYPTED] = "encrypted_param_names",
    [ENVIRONMENT_SINKS] = "event_sinks",
    [ENVIRONMENT_SECTIONS] = NULL,
};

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
  environment->files = g_array_new(false, false, sizeof(EnvironmentFile));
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

/* A misspelt section stands for the one that was meant, so that it causes no second error. */
static int find_section(Place name, Diagnostics *diagnostics) {
  int index = text_index(section_names, name.node);
  if (index >= 0)
    return index;
  Suggestion guess = {.wanted = value_text(name.node)};
  for (int i = 0; i < ENVIRONMENT_SECTIONS; i++) {
    suggestion_offer(&guess, section_names[i]);
    index = guess.best == section_names[i] ? i : index;
  }
  g_autofree char *advice =
      guess.best ? suggestion_text(&guess)
                 : g_strdup("; values go under parameters or parameter_defaults, and types under "
                            "resource_registry");
  diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, name,
                    "an environment has no section \"%s\"%s", value_text(name.node), advice);
  return index;
}

static void read_section(EnvironmentFile *file, const Value *name, const Value *content,
                         Diagnostics *diagnostics) {
  Place place = {file->source, name};
  int section = find_section(place, diagnostics);
  ValueKind kind = section >= ENVIRONMENT_ENCRYPTED ? VALUE_LIST : VALUE_MAP;
  if (section < 0 || (value_is_container(content) && !content->length))
    return;
  if (content->kind != kind)
    diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, place, "%s must be %s, not %s",
                      value_text(name), kind == VALUE_MAP ? "a map" : "a list", text_kind(content));
  else if (section == ENVIRONMENT_SINKS)
    diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, place,
                      "event_sinks are not supported; \"hearth events\" lists the events");
  else
    file->sections[section] = content;
}

bool environment_add_file(Environment *environment, const char *path, Place document,
                          const EnvironmentContext *context) {
  Diagnostics *diagnostics = context->diagnostics;
  if (dialect_is_declared(document.node))
    return diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, document,
                             "this is a template, not an environment; give it with -t");
  if (document.node->kind != VALUE_MAP && document.node->kind != VALUE_NULL)
    return diagnostics_error(diagnostics, PROBLEM_ENVIRONMENT, document,
                             "an environment must be a map, not %s", text_kind(document.node));
  EnvironmentFile file = {.source = document.source};
  for (size_t i = 0; i < value_count(document.node); i++)
    read_section(&file, value_key(document.node, i), value_item(document.node, i), diagnostics);
  g_array_append_val(environment->files, file);

  const Value *hidden = file.sections[ENVIRONMENT_ENCRYPTED];
  for (size_t i = 0; i < value_count(hidden); i++)
    if (value_item(hidden, i)->kind == VALUE_STRING)
      g_hash_table_add(environment->hidden, (gpointer)value_item(hidden, i));
  if (file.sections[ENVIRONMENT_REGISTRY])
    registry_add(environment, path, (Place){file.source, file.sections[ENVIRONMENT_REGISTRY]},
                 context);
  return true;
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
  if (type == TYPE_LIST && old->kind == VALUE_STRING && new->kind == VALUE_STRING && old->length)
    return join(old, ",", new);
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

/* -1 if none is given, or an invalid one, which Heat ignores. */
static int read_strategy(Place written, Diagnostics *diagnostics) {
  int strategy = written.node ? text_index(strategy_names, written.node) : -1;
  if (written.node && strategy < 0)
    diagnostics_warn(diagnostics, PROBLEM_ENVIRONMENT, written,
                     "as in Heat, this is ignored: a merge strategy is overwrite, merge or "
                     "deep_merge");
  return strategy;
}

static Strategy choose_strategy(Environment *environment, const EnvironmentFile *file,
                                const Value *name, const EnvironmentContext *context) {
  const Value *strategies = file->sections[ENVIRONMENT_STRATEGIES];
  Place named = {file->source, value_lookup(strategies, name)};
  int fixed = GPOINTER_TO_INT(g_hash_table_lookup(environment->strategies, name)) - 1;
  if (!named.node && fixed >= 0)
    return fixed;
  int strategy = read_strategy(named, context->diagnostics);
  if (strategy < 0)
    strategy = read_strategy((Place){file->source, value_get(strategies, "default")},
                             context->diagnostics);
  if (strategy < 0)
    strategy = OVERWRITE;
  if (fixed < 0) {
    g_hash_table_insert(environment->strategies, (gpointer)name, GINT_TO_POINTER(strategy + 1));
    return strategy;
  }
  if (strategy != fixed && context->parameter_type(context->data, name) != TYPE_ANY)
    diagnostics_error(context->diagnostics, PROBLEM_ENVIRONMENT, named,
                      "an earlier file has fixed the strategy for \"%s\" as %s", value_text(name),
                      strategy_names[fixed]);
  return fixed;
}

static void merge_setting(Environment *environment, GHashTable *settings,
                          const EnvironmentFile *file, const Value *name, const Value *value,
                          const EnvironmentContext *context) {
  Setting *setting = g_hash_table_lookup(settings, name);
  if (!setting) {
    setting = g_new0(Setting, 1);
    g_hash_table_insert(settings, (gpointer)name, setting);
  } else if (value->kind == VALUE_NULL) {
    return;
  }
  setting->name = name;
  setting->place = (Place){file->source, value};
  Strategy strategy =
      value->kind == VALUE_NULL ? OVERWRITE : choose_strategy(environment, file, name, context);
  DataType type = strategy > OVERWRITE && !value_is_absent(setting->value)
                      ? context->parameter_type(context->data, name)
                      : TYPE_ANY;
  Value *merged = type == TYPE_ANY
                      ? value_ref(value)
                      : merge_values(setting->value, value, type, strategy, context->limits);
  if (merged)
    value_replace(&setting->value, merged);
  else
    diagnostics_error(
        context->diagnostics, PROBLEM_ENVIRONMENT, (Place){file->source, name},
        "\"%s\" cannot be merged with its earlier value: only strings, lists and maps can",
        value_text(name));
}

void environment_merge_parameters(Environment *environment, const EnvironmentContext *context) {
  GHashTable *tables[] = {[ENVIRONMENT_PARAMETERS] = environment->parameters,
                          [ENVIRONMENT_DEFAULTS] = environment->defaults};
  for (guint i = 0; i < environment->files->len; i++) {
    const EnvironmentFile *file = &g_array_index(environment->files, EnvironmentFile, i);
    for (size_t section = 0; section < G_N_ELEMENTS(tables); section++) {
      const Value *values = file->sections[section];
      for (size_t j = 0; j < value_count(values); j++)
        merge_setting(environment, tables[section], file, value_key(values, j),
                      value_item(values, j), context);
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
