#include "core/inspect/stored_input.h"

#include "base/error.h"
#include "base/json.h"
#include "base/yaml.h"
#include "core/inspect/template.h"
#include "templates/secrets.h"

/* An environment can hide a parameter too; then only the stored value's secret mark shows it. */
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

/* The limits are the widest, since it may have been deployed with raised ones. */
static bool parse_and_hide(StoredTemplate *template, const StackRow *row, GError **error) {
  static const Limits widest = {.value_depth = LIMIT_DEEPEST_VALUE, .value_bytes = UINT64_MAX};
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  template->document = yaml_parse_source(template->source, &widest, ignored);
  if (!template->document)
    template->document = json_parse_source(template->source, &widest, ignored);
  hide_defaults(template->source, template->document, row->parameters);
  return template->document || fail(error, ERROR_REFUSED,
                                    "the stored %s does not parse, so its secrets cannot be "
                                    "masked; --show-secrets prints it",
                                    template->source->name);
}

bool stored_template_read(StoredTemplate *template, Engine *engine, const Location *location,
                          const Stack *stack, GError **error) {
  g_autoptr(Input) input = location_input(location, engine->store, error);
  if (!input)
    return false;
  const StackRow *root = &location->root->row;
  const char *path = value_text(stack->owner ? stack->row.template_path : input->template_path);
  /* After a failed update, a nested stack's template may be only in the previous input. */
  if (!store_read_files(engine->store, root->settled_input_id, path, input->files, error) ||
      !store_read_files(engine->store, root->input_id, path, input->files, error))
    return false;
  if (!g_hash_table_contains(input->files, path)) {
    fail(error, ERROR_NOT_FOUND,
         "%s is not in the stack's stored input; --at finds it in an earlier one", path);
    return false;
  }
  gsize length;
  const char *bytes = g_bytes_get_data(g_hash_table_lookup(input->files, path), &length);
  template->source = source_new(path, bytes ? bytes : "", length, &(Mark){0});
  return engine->config.settings.show_secrets || parse_and_hide(template, &stack->row, error);
}

void stored_template_clear(StoredTemplate *template) {
  source_unref(template->source);
  value_unref(template->document);
}

static Value *view_template(Engine *engine, const Location *location, G_GNUC_UNUSED void *data,
                            GError **error) {
  g_auto(StoredTemplate) template = {0};
  if (!location_need_stack(location, error))
    return NULL;
  if (location->instance && !location->stack->row.template_path)
    return fail_null(error, ERROR_INVALID, "%s is a %s, which has no template of its own",
                     location->path, value_text(location->instance->row.type));
  if (!stored_template_read(&template, engine, location, location->stack, error))
    return NULL;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "path", value_string(template.source->name));
  builder_set(&fields, "content",
              engine->config.settings.show_secrets ? value_string_from(template.source->text)
                                                   : masked_text(template.source));
  return builder_map(&fields);
}

Value *inspect_template(Engine *engine, const char *path, When at, GError **error) {
  return location_view(engine, path, at, view_template, NULL, error);
}
