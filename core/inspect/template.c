#include "core/inspect/stored_input.h"

#include "base/error.h"
#include "base/json.h"
#include "base/yaml.h"
#include "core/inspect/locate.h"
#include "templates/secrets.h"

/* An environment can hide a parameter too, which only its stored value then tells. */
static void hide_defaults(Source *source, const Value *document, const Value *parameters) {
  g_autoptr(GHashTable) names = g_hash_table_new(value_string_hash, value_string_equal);
  secrets_hide_in_template(source, document, names);
  for (size_t i = 0; i < value_count(parameters); i++) {
    const Value *name = value_key(parameters, i);
    const Value *hot = value_get(value_lookup(value_get(document, "parameters"), name), "default");
    const Value *cfn = value_get(value_lookup(value_get(document, "Parameters"), name), "Default");
    if (value_is_secret(value_item(parameters, i)))
      source_hide(source, hot ? hot : cfn);
  }
}

static Value *masked_text(Source *source) {
  g_autoptr(GString) text = g_string_new(NULL);
  g_free(source_excerpt(source, 1)); /* which counts the lines */
  for (uint32_t line = 1; line <= source->lines->len; line++) {
    g_autofree char *shown = source_excerpt(source, line);
    g_string_append_printf(text, "%s%s", line > 1 ? "\n" : "", shown);
  }
  return value_string_from(text);
}

static Value *text_of(Engine *engine, const Input *input, const StackRow *row) {
  const char *path = value_text(row->template_path);
  gsize length;
  const char *bytes = g_bytes_get_data(g_hash_table_lookup(input->files, path), &length);
  g_autoptr(Source) source = source_new(path, bytes ? bytes : "", length, &(Mark){0});
  if (engine->config.settings.show_secrets)
    return value_string_from(source->text);
  g_autoptr(Diagnostics) unheard = diagnostics_new();
  g_autoptr(Value) document = yaml_parse_source(source, engine_limits(engine), unheard);
  if (!document)
    document = json_parse_source(source, engine_limits(engine), unheard);
  hide_defaults(source, document, row->parameters);
  return masked_text(source);
}

static Value *view_template(Engine *engine, const Location *location, G_GNUC_UNUSED void *data,
                            GError **error) {
  g_autoptr(Input) input =
      location_need_stack(location, error) ? location_input(location, engine->store, error) : NULL;
  if (!input)
    return NULL;
  const StackRow *root = &location->root->row;
  StackRow row = location->stack->row;
  if (!location->instance)
    row.template_path = input->template_path;
  else if (!row.template_path)
    return fail_null(error, ERROR_INVALID, "%s is a %s, which has no template of its own",
                     location->path, value_text(location->instance->row.type));
  const char *path = value_text(row.template_path);
  /* After a failed update, a nested stack may still be of the input before. */
  if (!store_read_files(engine->store, root->settled_input_id, path, input->files, error) ||
      !store_read_files(engine->store, root->input_id, path, input->files, error))
    return NULL;
  if (!g_hash_table_contains(input->files, path))
    return fail_null(error, ERROR_NOT_FOUND,
                     "%s is not in the stack's stored input; --at finds it in an earlier one",
                     path);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "path", value_ref(row.template_path));
  builder_set(&fields, "content", text_of(engine, input, &row));
  return builder_map(&fields);
}

Value *inspect_template(Engine *engine, const char *path, When at, GError **error) {
  return location_view(engine, path, at, view_template, NULL, error);
}
