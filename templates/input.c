#include "templates/input.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/file.h"
#include "base/git.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"

#include <string.h>

static Input *input_alloc(Value *template_path, Value *environment_paths, Value *parameters) {
  Input *input = g_new0(Input, 1);
  input->template_path = template_path;
  input->environment_paths = environment_paths;
  input->parameters = parameters;
  input->files = file_table_new();
  return input;
}

Input *input_new(const char *template_path, const char *const *environments,
                 const Value *parameters) {
  g_auto(Builder) paths = {0};
  for (; environments && *environments; environments++)
    builder_add(&paths, value_string_take(g_canonicalize_filename(*environments, NULL)));
  return input_alloc(template_path ? value_string_take(g_canonicalize_filename(template_path, NULL))
                                   : NULL,
                     builder_list(&paths), parameters ? value_ref(parameters) : value_empty_map());
}

static bool holds_only_strings(const Value *container, ValueKind kind) {
  for (size_t i = 0; i < value_count(container); i++)
    if (value_item(container, i)->kind != VALUE_STRING)
      return false;
  return value_is(container, kind);
}

Input *input_new_closed(const Value *description, GError **error) {
  const Value *template_path = value_get(description, "template");
  const Value *environments = value_get(description, "environments");
  const Value *parameters = value_get(description, "parameters");
  if (!value_is(template_path, VALUE_STRING) || !holds_only_strings(environments, VALUE_LIST) ||
      !value_is(parameters, VALUE_MAP))
    return fail_null(error, ERROR_INVALID, "the stored input is damaged");
  Input *input = input_alloc(value_ref(template_path), value_ref(environments),
                             value_with_secrecy(parameters, false));
  input->options = value_ref(value_get(description, "options"));
  input->git = value_ref(value_get(description, "git"));
  input->is_closed = true;
  return input;
}

Value *input_describe(const Input *input) {
  g_auto(Builder) parts = {0};
  builder_set(&parts, "template", value_ref(input->template_path));
  builder_set(&parts, "environments", value_ref(input->environment_paths));
  /* Mark them all secret, since only the template says which are hidden. */
  builder_set(&parts, "parameters",
              value_with_secrecy(input->parameters, input->parameters->length > 0));
  if (input->options)
    builder_set(&parts, "options", value_ref(input->options));
  return builder_map(&parts);
}

Value *input_git(const Input *input) {
  return input->is_closed || input->prefers_earlier
             ? value_ref(input->git)
             : git_describe(value_text(input->template_path), input->files);
}

Value *input_describe_with_git(const Input *input) {
  g_autoptr(Value) description = input_describe(input);
  g_auto(Builder) parts = {0};
  builder_extend(&parts, description);
  builder_set(&parts, "git", input_git(input));
  return builder_map(&parts);
}

Value *input_pack_files(const Input *input) {
  g_auto(Builder) entries = {0};
  GHashTableIter each;
  gpointer path;
  gpointer content;
  for (g_hash_table_iter_init(&each, input->files); g_hash_table_iter_next(&each, &path, &content);)
    builder_set(&entries, path,
                value_string_take(
                    g_base64_encode(g_bytes_get_data(content, NULL), g_bytes_get_size(content))));
  return builder_map(&entries);
}

void input_unpack_files(Input *input, const Value *files) {
  for (size_t i = 0; i < files->length; i++) {
    gsize length;
    guchar *bytes = g_base64_decode(value_text(value_item(files, i)), &length);
    g_hash_table_insert(input->files, g_strdup(value_text(value_key(files, i))),
                        g_bytes_new_take(bytes, length));
  }
}

void input_free(Input *input) {
  value_unref(input->template_path);
  value_unref(input->environment_paths);
  value_unref(input->parameters);
  value_unref(input->options);
  value_unref(input->git);
  g_hash_table_unref(input->files);
  g_clear_pointer(&input->earlier, g_hash_table_unref);
  g_free(input);
}

static void keep_stored_file(Input *input, const Input *stored, const Value *path) {
  GBytes *content = g_hash_table_lookup(stored->files, value_text(path));
  if (content)
    g_hash_table_insert(input->files, g_strdup(value_text(path)), g_bytes_ref(content));
}

Value *input_document(const Input *input, const char *path, const Limits *limits) {
  GBytes *content = g_hash_table_lookup(input->files, path);
  if (!content || !g_bytes_get_size(content))
    return NULL;
  Mark bad;
  g_autoptr(Source) source =
      source_new(path, g_bytes_get_data(content, NULL), g_bytes_get_size(content), &bad);
  g_autoptr(Diagnostics) ignored = diagnostics_new();
  Value *document = json_parse(source->text->str, source->text->len, limits, NULL);
  return document ? document : yaml_parse_source(source, limits, ignored);
}

/* As in Heat, a value that the template no longer takes is dropped. */
static void inherit_parameters(Input *input, const Value *stored, const Limits *limits) {
  const char *path = value_text(input->template_path);
  /* A template that cannot be read is reported later, when it is needed. */
  bool is_read = value_count(stored) && input_file(input, path, limits, NULL);
  g_autoptr(Value) document = is_read ? input_document(input, path, limits) : NULL;
  g_auto(Builder) parameters = {0};
  for (size_t i = 0; i < value_count(stored); i++)
    if (value_lookup(value_get(document, "parameters"), value_key(stored, i)) ||
        value_lookup(value_get(document, "Parameters"), value_key(stored, i)))
      builder_put(&parameters, value_key(stored, i), value_ref(value_item(stored, i)));
  builder_extend(&parameters, input->parameters);
  value_replace(&input->parameters, builder_map(&parameters));
}

void input_inherit(Input *input, const Input *stored, const Limits *limits) {
  g_auto(Builder) environments = {0};
  for (size_t i = 0; i < stored->environment_paths->length; i++) {
    const Value *path = value_item(stored->environment_paths, i);
    if (value_holds(input->environment_paths, path))
      continue;
    builder_add(&environments, value_ref(path));
    keep_stored_file(input, stored, path);
  }
  builder_extend(&environments, input->environment_paths);
  value_replace(&input->environment_paths, builder_list(&environments));
  if ((input->prefers_earlier = !input->template_path))
    keep_stored_file(input, stored, input->template_path = value_ref(stored->template_path));
  input->earlier = g_hash_table_ref(stored->files);
  input->options = value_ref(stored->options);
  input->git = value_ref(stored->git);
  inherit_parameters(input, stored->parameters, limits);
}

/* Looks for a stored copy. A file named on the command line is always read from disk. */
static GBytes *find_earlier(const Input *input, const char *path) {
  GBytes *content = input->earlier ? g_hash_table_lookup(input->earlier, path) : NULL;
  g_autoptr(Value) name = content ? value_string(path) : NULL;
  if (!content || value_holds(input->environment_paths, name) ||
      value_string_equal(input->template_path, name))
    return NULL;
  return input->prefers_earlier || !g_file_test(path, G_FILE_TEST_EXISTS) ? content : NULL;
}

GBytes *input_file(Input *input, const char *path, const Limits *limits, GError **error) {
  GBytes *content = g_hash_table_lookup(input->files, path);
  if (content)
    return content;
  if ((content = find_earlier(input, path))) {
    g_hash_table_insert(input->files, g_strdup(path), g_bytes_ref(content));
    return content;
  }
  if (path_is_in_request(path)) {
    g_autofree char *name = input_display_name(path);
    return fail_null(error, ERROR_NOT_FOUND, "%s is not among the files that were sent", name);
  }
  if (input->is_closed || !g_utf8_validate(path, -1, NULL)) {
    g_autofree char *name = file_display_name(path);
    return fail_null(
        error, ERROR_NOT_FOUND,
        input->is_closed ? "%s is not among the stored files" : "the path %s is not UTF-8", name);
  }
  if ((content = file_read(path, limits, error)))
    g_hash_table_insert(input->files, g_strdup(path), content);
  return content;
}

char *input_resolve(const char *from, const Value *name, GError **error) {
  const char *text = value_text(name);
  if (strlen(text) < name->length)
    return fail_null(error, ERROR_INVALID, "a file's name cannot contain NUL");
  if (path_is_in_request(from))
    return g_strconcat(REQUEST_PREFIX "/", text, NULL);
  if (g_str_has_prefix(text, "file://"))
    return g_filename_from_uri(text, NULL, error);
  if (strstr(text, "://"))
    return fail_null(error, ERROR_REFUSED, "%s is a URL; download it, and give the file's path",
                     text);
  g_autofree char *folder = g_path_get_dirname(from);
  return g_canonicalize_filename(text, g_path_is_absolute(folder) ? folder : NULL);
}

char *input_display_name(const char *path) {
  bool has_name = path_is_in_request(path) && path[strlen(REQUEST_PREFIX)];
  return has_name ? g_strdup(path + strlen(REQUEST_PREFIX "/")) : file_display_name(path);
}

Value *input_file_value(GBytes *content) {
  const size_t bytes_per_line = 57;
  gsize length;
  const char *bytes = g_bytes_get_data(content, &length);
  if (!length || text_is_utf8(bytes, length))
    return value_string_sized(bytes, length);
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t done = 0; done < length; done += bytes_per_line) {
    g_autofree char *line =
        g_base64_encode((const guchar *)bytes + done, MIN(bytes_per_line, length - done));
    g_string_append_printf(text, "%s\n", line);
  }
  return value_string_from(text);
}
