/* hearth plugins, types and schema: what the plugins provide. */
#include "core/inspect/capabilities.h"
#include "base/builder.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/results.h"
#include "core/inspect/json_schema.h"

/* A plugin with only the names of its functions, types and so on. */
static Value *in_brief(const Value *plugin) {
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < plugin->length; i++) {
    const Value *part = value_item(plugin, i);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t j = 0; j < value_count(part); j++)
      g_string_append_printf(names, "%s%s", j ? ", " : "", value_text(value_key(part, j)));
    if (value_is_truthy(part))
      builder_put(&fields, value_key(plugin, i),
                  names->len ? value_string_from(names) : value_ref(part));
  }
  return builder_map(&fields);
}

ExitStatus run_plugins(Engine *engine, const Options *options, GError **error) {
  if (options->arguments->len)
    return present(options, capabilities_plugin(engine, options_argument(options, 0), error), NULL);
  g_autoptr(Value) plugins = capabilities_plugins(engine);
  g_auto(Builder) shown = {0};
  for (size_t i = 0; i < plugins->length; i++)
    builder_add(&shown, options->format == OUTPUT_JSON ? value_ref(value_item(plugins, i))
                                                       : in_brief(value_item(plugins, i)));
  return present(options, builder_list(&shown), NULL);
}

ExitStatus run_types(Engine *engine, const Options *options, GError **error) {
  if (options->arguments->len)
    return present(options, capabilities_type(engine, options_argument(options, 0), error), NULL);
  return present(options, capabilities_types(engine), COLUMNS("name", "plugin", "summary"));
}

ExitStatus run_schema(Engine *engine, G_GNUC_UNUSED const Options *options,
                      G_GNUC_UNUSED GError **error) {
  g_autoptr(Value) schema = json_schema_of_templates(engine);
  print_json(schema, false);
  return EXIT_DONE;
}
