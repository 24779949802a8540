#include "templates/request_input.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "templates/dialect.h"

#include <string.h>

#define KEYED REQUEST_PREFIX "/"
#define TEMPLATE_PATH REQUEST_PREFIX ":template"
#define ENVIRONMENT_PATH REQUEST_PREFIX ":environment"

Input *input_new_for_request(void) {
  Input *input = input_new(TEMPLATE_PATH, NULL, NULL);
  input->is_closed = true;
  return input;
}

static void put_file(Input *input, const char *path, const Value *document) {
  GString *text = g_string_new(NULL);
  if (document->kind == VALUE_STRING)
    g_string_append_len(text, value_text(document), document->length);
  else
    json_append(text, document, JSON_SPACED);
  g_hash_table_insert(input->files, g_strdup(path), g_string_free_to_bytes(text));
}

static Value *path_of_key(const Value *key, GError **error) {
  if (key->kind != VALUE_STRING)
    return fail_null(error, ERROR_INVALID, "a file's key must be a string, not %s", text_kind(key));
  char *path = input_resolve(TEMPLATE_PATH, key, error);
  return path ? value_string_take(path) : NULL;
}

static bool has_files_from_disk(const Input *input) {
  g_autoptr(GList) paths = g_hash_table_get_keys(input->files);
  for (const GList *path = paths; path; path = path->next)
    if (!path_is_in_request(path->data))
      return true;
  return false;
}

/* A stack made on the command line stores its files by path, so a file: key updates that path
 * too. */
static bool put_files(Input *input, const Value *files, GError **error) {
  bool is_mixed = has_files_from_disk(input);
  for (size_t i = 0; i < value_count(files); i++) {
    g_autoptr(Value) path = path_of_key(value_key(files, i), error);
    if (!path)
      return false;
    put_file(input, value_text(path), value_item(files, i));
    g_autofree char *on_disk =
        is_mixed ? g_filename_from_uri(value_text(value_key(files, i)), NULL, NULL) : NULL;
    if (on_disk && g_utf8_validate(on_disk, -1, NULL))
      put_file(input, on_disk, value_item(files, i));
  }
  return true;
}

static Value *unused_environment_path(const Input *input) {
  g_autoptr(GString) path = g_string_new(ENVIRONMENT_PATH);
  for (unsigned number = 2; g_hash_table_contains(input->files, path->str); number++)
    g_string_printf(path, ENVIRONMENT_PATH "-%u", number);
  return value_string_from(path);
}

/* Gives their paths. */
static Value *put_environments(Input *input, const RequestInput *request, GError **error) {
  g_auto(Builder) paths = {0};
  for (size_t i = 0; i < value_count(request->environment_keys); i++) {
    Value *path = path_of_key(value_item(request->environment_keys, i), error);
    if (!path)
      return NULL;
    builder_add(&paths, path);
  }
  if (!paths.count && request->environment && value_is_truthy(request->environment)) {
    Value *path = unused_environment_path(input);
    put_file(input, value_text(path), request->environment);
    builder_add(&paths, path);
  }
  return builder_list(&paths);
}

/* Decides which stored parameters an update drops. */
typedef struct {
  const Value *cleared;  /* a list */
  const Value *declared; /* a map; NULL keeps all */
  const Value *restated; /* a map */
} ParameterFilter;

static Value *filter_parameters(const Value *parameters, const ParameterFilter *filter) {
  g_auto(Builder) kept = {0};
  for (size_t i = 0; i < parameters->length; i++) {
    const Value *name = value_key(parameters, i);
    if (!value_holds(filter->cleared, name) && !value_lookup(filter->restated, name) &&
        (!filter->declared || value_lookup(filter->declared, name)))
      builder_put(&kept, name, value_ref(value_item(parameters, i)));
  }
  return builder_map(&kept);
}

static void filter_environment(Input *input, const char *path, const ParameterFilter *filter,
                               const Limits *limits) {
  g_autoptr(Value) document = input_document(input, path, limits);
  g_autoptr(Value) section = value_string("parameters");
  const Value *parameters = value_lookup(document, section);
  g_autoptr(Value) kept =
      value_is(parameters, VALUE_MAP) ? filter_parameters(parameters, filter) : NULL;
  if (!kept || kept->length == parameters->length)
    return;
  g_autoptr(Value) rewritten = value_map_with(document, section, g_steal_pointer(&kept));
  put_file(input, path, rewritten);
}

static Value *declared_parameters(const Input *input, const Limits *limits) {
  g_autoptr(Value) document = input_document(input, value_text(input->template_path), limits);
  const Value *declared = either_key(document, "parameters", "Parameters");
  return !document ? NULL : declared ? value_ref(declared) : value_empty_map();
}

static Value *parameters_in(const Input *input, const Value *paths, const Limits *limits) {
  g_auto(Builder) all = {0};
  for (size_t i = 0; i < paths->length; i++) {
    g_autoptr(Value) document = input_document(input, value_text(value_item(paths, i)), limits);
    if (value_is(value_get(document, "parameters"), VALUE_MAP))
      builder_extend(&all, value_get(document, "parameters"));
  }
  return builder_map(&all);
}

/* Stored values are kept unless they are cleared, given again, or no longer declared. */
static void filter_stored_parameters(Input *input, const Value *cleared, const Value *added,
                                     const Limits *limits) {
  g_autoptr(Value) declared = declared_parameters(input, limits);
  g_autoptr(Value) restated = parameters_in(input, added, limits);
  ParameterFilter filter = {cleared, declared, restated};
  g_auto(Builder) kept = {0};
  for (size_t i = 0; i < input->environment_paths->length; i++) {
    const Value *path = value_item(input->environment_paths, i);
    if (value_holds(added, path))
      continue;
    filter_environment(input, value_text(path), &filter, limits);
    builder_add(&kept, value_ref(path));
  }
  value_replace(&input->environment_paths, builder_list(&kept));
  value_replace(&input->parameters, filter_parameters(input->parameters, &filter));
}

bool input_amend(Input *input, const RequestInput *request, const Limits *limits, GError **error) {
  if (!put_files(input, request->files, error))
    return false;
  if (request->template_document) {
    value_replace(&input->template_path, value_string(TEMPLATE_PATH));
    value_replace(&input->git, NULL);
    put_file(input, TEMPLATE_PATH, request->template_document);
  }
  g_autoptr(Value) added = put_environments(input, request, error);
  if (!added)
    return false;
  if (input->environment_paths->length || input->parameters->length)
    filter_stored_parameters(input, request->cleared, added, limits);

  g_auto(Builder) parts = {0};
  builder_extend(&parts, input->environment_paths);
  builder_extend(&parts, added);
  value_replace(&input->environment_paths, builder_list(&parts));
  builder_extend(&parts, input->parameters);
  for (size_t i = 0; i < value_count(request->parameters); i++)
    if (!value_is_absent(value_item(request->parameters, i)))
      builder_put(&parts, value_key(request->parameters, i),
                  value_ref(value_item(request->parameters, i)));
  value_replace(&input->parameters, builder_map(&parts));
  return true;
}

Value *input_key_of(const char *path) {
  return value_string_take(path_is_in_request(path) ? input_display_name(path)
                                                    : g_filename_to_uri(path, NULL, NULL));
}

Value *input_keyed_files(const Input *input) {
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(input->files), (GCompareFunc)strcmp);
  g_auto(Builder) files = {0};
  for (const GList *each = paths; each; each = each->next) {
    const char *path = each->data;
    if (value_is_text(input->template_path, path) ||
        (path_is_in_request(path) && !g_str_has_prefix(path, KEYED)))
      continue;
    builder_add(&files, input_key_of(path));
    builder_add(&files, input_file_value(g_hash_table_lookup(input->files, path)));
  }
  return builder_map(&files);
}
