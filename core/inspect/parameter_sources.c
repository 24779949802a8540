#include "core/inspect/parameter_sources.h"

#include "templates/request_input.h"

/* A list of the parsed environments, in their order. */
static Value *read_environments(Engine *engine, Input *input, int64_t input_id, GError **error) {
  g_auto(Builder) documents = {0};
  for (size_t i = 0; i < input->environment_paths->length; i++) {
    const char *path = value_text(value_item(input->environment_paths, i));
    if (!store_read_files(engine->store, input_id, path, input->files, error))
      return NULL;
    Value *document = input_document(input, path, engine_limits(engine));
    builder_add(&documents, document ? document : value_null());
  }
  return builder_list(&documents);
}

/* The last file that gives it a value in this section, with the line; NULL if none does. */
static Value *find_setting(const Input *input, const Value *documents, const char *section,
                           const Value *name) {
  for (size_t i = documents->length; i--;) {
    const Value *settings = value_get(value_item(documents, i), section);
    if (value_is_absent(value_lookup(settings, name)))
      continue;
    g_autofree char *file = input_display_name(value_text(value_item(input->environment_paths, i)));
    return value_string_take(
        g_strdup_printf("%s:%u", file, value_key(settings, value_find(settings, name))->mark.line));
  }
  return NULL;
}

/* In the order in which binding.c looks. */
static Value *source_of(const Location *location, const Input *input, const Value *documents,
                        const Value *name) {
  const Instance *owner = location->instance;
  if (owner && value_lookup(owner->row.properties, name))
    return value_string("property");
  if (!owner && value_lookup(input->parameters, name))
    return value_string(path_is_in_request(value_text(input->template_path)) ? "request"
                                                                             : "command line");
  Value *place = owner ? NULL : find_setting(input, documents, "parameters", name);
  if (!place)
    place = find_setting(input, documents, "parameter_defaults", name);
  return place ? place : value_string("default");
}

Value *parameter_sources(Engine *engine, const Location *location, GError **error) {
  const Value *parameters = location->stack->row.parameters;
  if (!value_count(parameters) || !location->stack->row.template_path || location->is_deleted ||
      store_lacks_key(engine->store))
    return value_empty_map();
  g_autoptr(Input) input = location_input(location, engine->store, error);
  g_autoptr(Value) documents =
      input ? read_environments(engine, input, location->root->row.input_id, error) : NULL;
  if (!documents)
    return NULL;
  g_auto(Builder) sources = {0};
  for (size_t i = 0; i < parameters->length; i++)
    builder_put(&sources, value_key(parameters, i),
                source_of(location, input, documents, value_key(parameters, i)));
  return builder_map(&sources);
}
