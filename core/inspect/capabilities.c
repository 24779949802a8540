#include "core/inspect/capabilities.h"

#include "base/error.h"
#include "base/suggest.h"

#include <string.h>

static void load_all(Engine *engine) {
  g_autoptr(GPtrArray) names = host_available(engine->host);
  for (guint i = 0; i < names->len; i++) {
    g_autoptr(GError) error = NULL;
    if (!host_load(engine->host, names->pdata[i], &error))
      diagnostics_warn(engine->diagnostics, PROBLEM_PLUGIN, NOWHERE, "%s", error->message);
  }
}

static Value *text_or_null(const char *text) {
  return text ? value_string_take(g_utf8_make_valid(text, -1)) : NULL;
}

/* A map of the descriptors' names to their summaries. In every descriptor, `summary` directly
 * follows `name`. */
static Value *summaries(const GPtrArray *descriptors, size_t name_offset) {
  g_auto(Builder) entries = {0};
  for (guint i = 0; i < descriptors->len; i++) {
    const char *const *texts =
        (const char *const *)((const char *)descriptors->pdata[i] + name_offset);
    builder_set(&entries, texts[0], text_or_null(texts[1]));
  }
  return builder_map(&entries);
}

static void set_plugin_fields(Builder *fields, const Plugin *plugin) {
  builder_set(fields, "name", value_ref(plugin->name));
  builder_set(fields, "version", text_or_null(plugin->about.version));
  builder_set(fields, "summary", text_or_null(plugin->about.summary));
  builder_set(fields, "file", text_or_null(plugin->path));
  builder_set(fields, "functions", summaries(plugin->functions, offsetof(HearthFunction, name)));
  builder_set(fields, "types", summaries(plugin->types, offsetof(HearthType, name)));
  builder_set(fields, "constraints",
              summaries(plugin->constraints, offsetof(HearthConstraint, name)));
  builder_set(fields, "policies", summaries(plugin->policies, offsetof(HearthPolicy, name)));
}

Value *capabilities_plugins(Engine *engine) {
  g_auto(Builder) list = {0};
  load_all(engine);
  for (guint i = 0; i < engine->host->plugins->len; i++) {
    g_auto(Builder) fields = {0};
    set_plugin_fields(&fields, engine->host->plugins->pdata[i]);
    builder_add(&list, builder_map(&fields));
  }
  return builder_list(&list);
}

static Value *help_of_functions(const Plugin *plugin) {
  g_auto(Builder) entries = {0};
  for (guint i = 0; i < plugin->functions->len; i++) {
    const HearthFunction *function = plugin->functions->pdata[i];
    g_auto(Builder) help = {0};
    builder_set(&help, "summary", text_or_null(function->summary));
    builder_set(&help, "signature", text_or_null(function->signature));
    builder_set(&help, "example", text_or_null(function->example));
    builder_set(&entries, function->name, builder_map(&help));
  }
  return builder_map(&entries);
}

Value *capabilities_plugin(Engine *engine, const char *name, GError **error) {
  const Plugin *plugin = host_load(engine->host, name, error);
  if (!plugin)
    return NULL;
  g_auto(Builder) fields = {0};
  set_plugin_fields(&fields, plugin);
  builder_set(&fields, "functions", help_of_functions(plugin));
  return builder_map(&fields);
}

static void set_type_fields(Builder *fields, const Type *type) {
  static const char *const natures[] = {
      [HEARTH_EFFECTFUL] = "effectful", [HEARTH_GENERATING] = "generating", [HEARTH_PURE] = "pure"};
  builder_set(fields, "name", value_ref(type->name));
  builder_set(fields, "plugin", value_ref(type->plugin->name));
  builder_set(fields, "nature", value_string(natures[type->api.nature]));
  builder_set(fields, "summary", text_or_null(type->api.summary));
}

Value *capabilities_types(Engine *engine) {
  load_all(engine);
  g_autoptr(GList) names =
      g_list_sort(g_hash_table_get_keys(engine->host->types), (GCompareFunc)strcmp);
  g_auto(Builder) list = {0};
  for (const GList *name = names; name; name = name->next) {
    g_auto(Builder) fields = {0};
    set_type_fields(&fields, g_hash_table_lookup(engine->host->types, name->data));
    builder_add(&list, builder_map(&fields));
  }
  return builder_list(&list);
}

Value *capabilities_type(Engine *engine, const char *name, GError **error) {
  GHashTable *types = engine->host->types;
  g_autoptr(GError) cause = NULL;
  if (!host_type(engine->host, name, NULL, &cause) && cause->code == ERROR_NOT_FOUND) {
    g_clear_error(&cause);
    load_all(engine);
  }
  Type *type = g_hash_table_lookup(types, name);
  for (guint i = 0; !type && !cause && i < engine->host->plugins->len; i++)
    type = host_find_type(engine->host, engine->host->plugins->pdata[i], name, &cause);
  if (cause)
    return fail_null(error, cause->code, "%s", cause->message);
  if (!type) {
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(types, NULL);
    g_autofree char *guess = suggest_among(name, names);
    return fail_null(error, ERROR_NOT_FOUND, "there is no resource type \"%s\"%s", name, guess);
  }
  if (!type_read_schema(type, error))
    return NULL;
  g_auto(Builder) fields = {0};
  set_type_fields(&fields, type);
  builder_set(&fields, "properties", value_empty_map());
  builder_set(&fields, "attributes", value_empty_map());
  builder_extend(&fields, type->document);
  return builder_map(&fields);
}
