/* Writing a stored input out again. */
#include "core/inspect/stored_input.h"

#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "core/host/lock_file.h"
#include "core/inspect/locate.h"
#include "templates/dialect.h"
#include "templates/merged.h"
#include "templates/request_input.h"

#include <errno.h>

#define PARAMETERS_FILE "hearth-parameters.json"
/* Heat's clients send each file under its URL. */
#define SENT_URL REQUEST_PREFIX "/file://"

typedef struct {
  const Input *input;
  const char *folder;
  size_t shared;   /* the length of the folder that all files from the disk lie in */
  Builder written; /* their paths */
} Export;

/* Where a file was on its sender's disk, or on this one. NULL if that is not known. */
static char *path_on_disk(const char *path) {
  if (!path_is_in_request(path))
    return g_strdup(path);
  g_autofree char *found = g_str_has_prefix(path, SENT_URL)
                               ? g_filename_from_uri(path + strlen(REQUEST_PREFIX "/"), NULL, NULL)
                               : NULL;
  return found && g_utf8_validate(found, -1, NULL) ? g_canonicalize_filename(found, "/") : NULL;
}

static size_t shared_folder(const GList *paths) {
  g_autofree char *first = NULL;
  size_t shared = 0;
  for (const GList *each = paths; each; each = each->next) {
    g_autofree char *path = path_on_disk(each->data);
    size_t length = 0;
    if (!path)
      continue;
    for (size_t i = 0; path[i] && (!first || (i < shared && path[i] == first[i])); i++)
      length = path[i] == '/' ? i + 1 : length;
    first = first ? first : g_steal_pointer(&path);
    shared = length;
  }
  return shared;
}

/* The file's name in the export folder. API clients choose their keys, so sanitise them. */
static char *name_of(const Export *export, const char *path) {
  g_autofree char *on_disk = path_on_disk(path);
  if (on_disk)
    return g_strdup(on_disk + export->shared);
  const char *rest = path + strlen(REQUEST_PREFIX);
  g_autofree char *plain = g_canonicalize_filename(rest, "/");
  if (!strcmp(plain, rest) && rest[1])
    return g_strdup(rest + 1);
  g_autofree char *escaped = g_uri_escape_string(rest + (*rest != '\0'), NULL, true);
  return g_strconcat("sent-", escaped, *rest == ':' ? ".yaml" : "", NULL);
}

static bool write_file(Export *export, const char *name, const char *bytes, size_t length,
                       GError **error) {
  g_autofree char *path = g_build_filename(export->folder, name, NULL);
  g_autofree char *folder = g_path_get_dirname(path);
  if (g_mkdir_with_parents(folder, 0700) != 0)
    return fail(error, ERROR_FAILED, "cannot make the folder %s: %s", folder, g_strerror(errno));
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return fail(error, ERROR_REFUSED, "two of the files would be written to %s", path);
  builder_add(&export->written, value_string(path));
  return file_write_private(path, bytes, length, error);
}

/* As JSON, which is YAML too. Takes `value`. */
static bool write_value(Export *export, const char *name, Value *value, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, value, JSON_INDENTED);
  value_unref(value);
  g_string_append_c(text, '\n');
  return write_file(export, name, text->str, text->len, error);
}

typedef struct {
  const Export *export;
  const char *name; /* of the file that is being written */
} Referrer;

/* Replaces the URL of an exported file with the relative path to its copy. */
static Value *url_to_relative_path(const Value *node, void *data) {
  const Referrer *from = data;
  g_autofree char *path =
      value_is(node, VALUE_STRING) ? g_strconcat(REQUEST_PREFIX "/", value_text(node), NULL) : NULL;
  if (!path || !g_str_has_prefix(path, SENT_URL) ||
      !g_hash_table_contains(from->export->input->files, path))
    return NULL;
  g_autofree char *target = name_of(from->export, path);
  g_autoptr(GString) relative = g_string_new(target);
  for (const char *slash = from->name; (slash = strchr(slash, '/')); slash++)
    g_string_prepend(relative, "../");
  return value_string_from(relative);
}

static bool write_copy(Export *export, const char *path, const Limits *limits, GError **error) {
  const Input *input = export->input;
  g_autofree char *name = name_of(export, path);
  g_autoptr(Value) listed = value_string(path);
  g_autoptr(Value) document = path_is_in_request(path) ? input_document(input, path, limits) : NULL;
  bool names_files =
      dialect_is_declared(document) || (document && value_holds(input->environment_paths, listed));
  g_autoptr(Value) edited =
      names_files ? value_rewrite(document, url_to_relative_path, &(Referrer){export, name}) : NULL;
  if (edited && !value_equal(edited, document, LIKENESS_TYPED))
    return write_value(export, name, g_steal_pointer(&edited), error);
  GBytes *content = g_hash_table_lookup(input->files, path);
  return write_file(export, name, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                    error);
}

/* A project file gives a parameter as text. The API can give any value, which takes an environment.
 */
static bool add_parameters(Export *export, Builder *options, Builder *environments,
                           GError **error) {
  const Value *given = export->input->parameters;
  g_auto(Builder) texts = {0};
  g_auto(Builder) others = {0};
  for (size_t i = 0; i < given->length; i++) {
    const Value *value = value_item(given, i);
    bool is_text = value->kind == VALUE_STRING && strlen(value_text(value)) == value->length;
    builder_put(is_text ? &texts : &others, value_key(given, i), value_ref(value));
  }
  if (texts.count)
    builder_set(options, "parameter", builder_map(&texts));
  if (!others.count)
    return true;

  builder_add(environments, value_string(PARAMETERS_FILE));
  return write_value(export, PARAMETERS_FILE,
                     value_map_of("parameters", builder_map(&others), NULL), error);
}

static bool write_project(Export *export, const StackRow *root, GError **error) {
  const Input *input = export->input;
  g_auto(Builder) options = {0};
  g_auto(Builder) environments = {0};
  builder_set(&options, "template",
              value_string_take(name_of(export, value_text(input->template_path))));
  for (size_t i = 0; i < input->environment_paths->length; i++)
    builder_add(&environments, value_string_take(name_of(
                                   export, value_text(value_item(input->environment_paths, i)))));
  if (!add_parameters(export, &options, &environments, error))
    return false;
  builder_set(&options, "environment", builder_list(&environments));
  if (root->folder && g_file_test(value_text(root->folder), G_FILE_TEST_IS_DIR))
    builder_set(&options, "workdir", value_ref(root->folder));
  Value *stacks = value_map_with(NULL, root->name, builder_map(&options));
  return write_value(export, PROJECT_FILE, value_map_of("stacks", stacks, NULL), error);
}

static char *written_path(const Export *export, const Value *path) {
  g_autofree char *name = name_of(export, value_text(path));
  return g_build_filename(export->folder, name, NULL);
}

/* Loads the exported input as a deployment would, and warns of each file that it does not read. */
static void warn_of_unread(Engine *engine, const Export *export, const GList *paths) {
  const Input *stored = export->input;
  g_auto(GStrv) environments = g_new0(char *, stored->environment_paths->length + 1);
  for (size_t i = 0; i < stored->environment_paths->length; i++)
    environments[i] = written_path(export, value_item(stored->environment_paths, i));
  g_autofree char *template_path = written_path(export, stored->template_path);
  g_autoptr(Input) copy = input_new(template_path, (const char *const *)environments, NULL);
  value_unref(merged_environment(copy, engine_limits(engine), false));
  g_autofree char *folder = g_canonicalize_filename(export->folder, NULL);
  for (const GList *path = paths; path; path = path->next) {
    g_autofree char *name = name_of(export, path->data);
    g_autofree char *written = g_build_filename(folder, name, NULL);
    if (!g_hash_table_contains(copy->files, written) && !g_str_has_suffix(name, LOCK_FILE_NAME))
      diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                       "the copy %s would not be read: the files name it by an absolute path or a "
                       "URL, which you must change",
                       name);
  }
}

static bool check_folder(const char *folder, GError **error) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  return !g_file_test(folder, G_FILE_TEST_EXISTS) || (listing && !g_dir_read_name(listing)) ||
         fail(error, ERROR_REFUSED, "%s exists, and is not an empty folder", folder);
}

/* The API stores a file twice, if it updates a stack that came from this disk. */
static bool is_copy_of_another(const Export *export, const char *path) {
  g_autofree char *on_disk = path_is_in_request(path) ? path_on_disk(path) : NULL;
  return on_disk && g_hash_table_contains(export->input->files, on_disk);
}

static bool write_input(Export *export, Engine *engine, const StackRow *root, GError **error) {
  GHashTable *files = export->input->files;
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
  export->shared = shared_folder(paths);
  for (const GList *path = paths; path; path = path->next)
    if (!is_copy_of_another(export, path->data) &&
        !write_copy(export, path->data, engine_limits(engine), error))
      return false;
  warn_of_unread(engine, export, paths);
  return write_project(export, root, error);
}

static Value *view_export(Engine *engine, const Location *location, void *folder, GError **error) {
  if (location->instance)
    return fail_null(error, ERROR_INVALID, "--out writes a whole input; name the root stack");
  g_autoptr(Input) input = location_input(location, engine->store, error);
  if (!input ||
      !store_read_files(engine->store, location->root->row.input_id, NULL, input->files, error))
    return NULL;
  Export export = {.input = input, .folder = folder};
  bool ok = write_input(&export, engine, &location->root->row, error);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "project", value_string_take(g_build_filename(folder, PROJECT_FILE, NULL)));
  builder_set(&fields, "files", builder_list(&export.written));
  return ok ? builder_map(&fields) : NULL;
}

Value *input_export(Engine *engine, const char *stack, When at, const char *folder,
                    GError **error) {
  return check_folder(folder, error)
             ? location_view(engine, stack, at, view_export, (char *)folder, error)
             : NULL;
}
