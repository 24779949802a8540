#include "templates/catalog.h"

#include "base/error.h"
#include "base/json.h"
#include "base/yaml.h"
#include "templates/plugin_list.h"
#include "templates/registry.h"
#include "templates/secrets.h"

#include <string.h>

typedef struct {
  char *path;
  GBytes *content; /* borrowed; NULL if it could not be read */
  Value *text;
  Source *source;
  Value *document;
  Diagnostics *pending; /* what parsing found, until something uses the template */
  Template *tmpl;
  Place entry; /* the API request's registry entry that names it, if any */
  bool is_environment, has_no_break_spaces, is_gathered, is_gathering, is_circular, is_compiled;
  bool has_diagnostics;
} File;

struct Catalog {
  Input *input;
  const Vocabulary *vocabulary;
  const Limits *limits;
  Stats *stats;
  Diagnostics *diagnostics;
  GHashTable *by_path;
  GPtrArray *files; /* in the order met */
  Environment *environment;
  GHashTable *hidden; /* the names of the parameters that any file hides */
  bool environment_is_valid;
  size_t depth;
};

static void file_free(gpointer data) {
  File *file = data;
  g_clear_pointer(&file->tmpl, template_free);
  g_clear_pointer(&file->pending, diagnostics_free);
  value_unref(file->document);
  value_unref(file->text);
  source_unref(file->source);
  g_free(file->path);
  g_free(file);
}

static File *find_or_add_file(Catalog *catalog, const char *path) {
  File *file = g_hash_table_lookup(catalog->by_path, path);
  if (!file) {
    file = g_new0(File, 1);
    file->path = g_strdup(path);
    g_hash_table_insert(catalog->by_path, file->path, file);
    g_ptr_array_add(catalog->files, file);
  }
  return file;
}

static File *open_file(Catalog *catalog, const char *path, Place named_at) {
  File *file = find_or_add_file(catalog, path);
  g_autoptr(GError) error = NULL;
  if (!(file->content = input_file(catalog->input, path, catalog->limits, &error)))
    diagnostics_error(catalog->diagnostics,
                      error->code == ERROR_LIMIT ? PROBLEM_LIMIT : PROBLEM_FILE, named_at, "%s",
                      error->message);
  return file;
}

/* Heat's client strips a template's trailing whitespace, which affects a final block scalar. */
static void end_like_heat(GString *text, bool is_template) {
  while (is_template && text->len && g_ascii_isspace(text->str[text->len - 1]))
    g_string_truncate(text, text->len - 1);
  if (!is_template && !g_str_has_suffix(text->str, "\n"))
    g_string_append_c(text, '\n');
}

/* A leading slash is a comment in would-be JSON, for which the JSON parser has the better error. */
static void parse_text(File *file, bool is_template, const Limits *limits) {
  const char *text = file->source->text->str;
  char first = text[strspn(text, " \t\r\n")];
  bool looks_like_json = first == '{' || first == '/';
  if (looks_like_json)
    file->document = json_parse_source(file->source, limits, file->pending);
  if (looks_like_json && (is_template || file->document))
    return;
  diagnostics_clear(file->pending);
  file->document = yaml_parse_source(file->source, limits, file->pending);
}

/* Text pasted from a web page has no-break spaces, which YAML treats as ordinary characters. */
static void warn_of_no_break_spaces(File *file) {
  static const char no_break_space[] = "\u00a0";
  const char *text = file->source->text->str;
  const char *at = strstr(text, no_break_space);
  while (at && at > text && !strchr(":\n", at[-1]))
    at = strstr(at + 1, no_break_space);
  if (!at)
    return;
  file->has_no_break_spaces = true;
  Diagnostic *warning = diagnostic_new(
      PROBLEM_ENCODING, (Place){file->source, NULL},
      "this is a no-break space (U+00A0), which YAML does not take for a blank; retype it");
  warning->is_warning = true;
  warning->mark = (Mark){1, 1, 1};
  mark_advance(&warning->mark, text, at);
  diagnostics_add(file->pending, warning);
}

static void parse_file(Catalog *catalog, File *file, bool is_template) {
  gsize length;
  const char *bytes = g_bytes_get_data(file->content, &length);
  g_autofree char *name = input_display_name(file->path);
  Mark bad;
  file->source = source_new(name, bytes ? bytes : "", length, &bad);
  file->pending = diagnostics_new();
  if (!diagnostics_check_encoding(file->pending, file->source, bad))
    return;
  GString *text = file->source->text;
  end_like_heat(text, is_template);
  catalog->stats->templates_parsed += is_template;
  parse_text(file, is_template, catalog->limits);
  warn_of_no_break_spaces(file);
}

static const char *gather_named(Catalog *catalog, const char *from, Place name, bool is_template);

/* Like Heat's client, this follows every `get_file`, and every `type` that names a template, at any
 * depth: a group's member is plain data until the group is deployed. */
static void gather_references(Catalog *catalog, const File *file, const Value *node) {
  for (size_t i = 0; i < value_count(node); i++) {
    const Value *item = value_item(node, i);
    if (value_is_container(item))
      gather_references(catalog, file, item);
    if (node->kind != VALUE_MAP || item->kind != VALUE_STRING)
      continue;
    bool is_template = value_is_text(value_key(node, i), "type") && is_template_name(item);
    if (is_template || value_is_text(value_key(node, i), "get_file"))
      gather_named(catalog, file->path, (Place){file->source, item}, is_template);
  }
}

/* CloudFormation's key is too common a word in data to be taken anywhere but in a resource. */
static void gather_cfn_types(Catalog *catalog, const File *file) {
  const Value *resources = value_get(file->document, "Resources");
  for (size_t i = 0; i < value_count(resources); i++) {
    const Value *type = value_get(value_item(resources, i), "Type");
    if (is_template_name(type))
      gather_named(catalog, file->path, (Place){file->source, type}, true);
  }
}

static void gather_template(Catalog *catalog, File *file, Place named_at) {
  if (file->is_gathering) {
    file->is_circular = true;
    diagnostics_error(catalog->diagnostics, PROBLEM_CYCLE, named_at,
                      "%s would contain itself, without end", file->source->name);
  }
  if (!file->content || file->is_gathered || catalog->depth > LIMIT_DEEPEST_STACK)
    return;
  file->is_gathered = true;
  if (!file->source)
    parse_file(catalog, file, true);
  if (!dialect_is_declared(file->document))
    return;
  /* Load plugins now, so that warnings about unlisted ones do not depend on the order of the
   * files. */
  plugin_list_load(file->source, file->document, catalog->vocabulary, file->pending);
  file->is_gathering = true;
  catalog->depth++;
  gather_references(catalog, file, file->document);
  gather_cfn_types(catalog, file);
  catalog->depth--;
  file->is_gathering = false;
}

static const char *gather_named(Catalog *catalog, const char *from, Place name, bool is_template) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = input_resolve(from, name.node, &error);
  if (!path) {
    diagnostics_error(catalog->diagnostics, PROBLEM_FILE, name, "%s", error->message);
    return NULL;
  }
  File *file = open_file(catalog, path, name);
  if (is_template)
    gather_template(catalog, file, name);
  return file->path;
}

/* Heat's client reads the file of every entry. Its server needs only those that are used. */
static const char *gather_for_registry(void *catalog, const char *from, Place name) {
  g_autofree char *path = path_is_in_request(from) ? input_resolve(from, name.node, NULL) : NULL;
  if (!path)
    return gather_named(catalog, from, name, true);
  File *file = find_or_add_file(catalog, path);
  file->entry = name;
  return file->path;
}

/* A request may name any of its files through a parameter, so each that may be a template is parsed
 * for its parameters' types and secrets. Its problems are reported only if it is used. */
static void open_request_files(Catalog *catalog) {
  g_autoptr(GList) paths =
      g_list_sort(g_hash_table_get_keys(catalog->input->files), (GCompareFunc)strcmp);
  for (const GList *path = paths; path; path = path->next) {
    File *file = path_is_in_request(path->data) ? open_file(catalog, path->data, NOWHERE) : NULL;
    if (file && !file->source && is_template_path(file->path))
      parse_file(catalog, file, true);
  }
}

/* `entry` is a part of the merged registry, which has lost the entries that were overridden. */
static void gather_request_entries(Catalog *catalog, const Value *entry) {
  File *file = entry->kind == VALUE_STRING && path_is_in_request(value_text(entry))
                   ? g_hash_table_lookup(catalog->by_path, value_text(entry))
                   : NULL;
  if (file)
    gather_template(catalog, file, file->entry);
  for (size_t i = 0; i < value_count(entry); i++)
    gather_request_entries(catalog, value_item(entry, i));
}

static DataType declared_type(void *data, const Value *name) {
  const Catalog *catalog = data;
  for (guint i = 0; i < catalog->files->len; i++) {
    const Value *document = ((File *)catalog->files->pdata[i])->document;
    const Value *hot = value_get(value_lookup(value_get(document, "parameters"), name), "type");
    const Value *cfn = value_get(value_lookup(value_get(document, "Parameters"), name), "Type");
    if ((hot || cfn) && dialect_is_declared(document))
      return hot ? parameter_type(hot, FORMAT_HOT) : parameter_type(cfn, FORMAT_AWS_CFN);
  }
  return TYPE_ANY;
}

static void read_environments(Catalog *catalog) {
  const Value *paths = catalog->input->environment_paths;
  EnvironmentContext context = {catalog, gather_for_registry, declared_type, catalog->limits,
                                catalog->diagnostics};
  catalog->environment = environment_new();
  catalog->environment_is_valid = true;
  for (size_t i = 0; i < paths->length; i++) {
    File *file = open_file(catalog, value_text(value_item(paths, i)), NOWHERE);
    if (file->content && !file->source) {
      parse_file(catalog, file, false);
      file->is_environment = true;
      diagnostics_move(catalog->diagnostics, file->pending, NULL);
    }
    if (!file->document || !environment_add_file(catalog->environment, file->path,
                                                 (Place){file->source, file->document}, &context))
      catalog->environment_is_valid = false;
  }
  open_request_files(catalog);
  gather_request_entries(catalog, catalog->environment->types);
  environment_merge_parameters(catalog->environment, &context);
}

/* Unused templates count too, since an excerpt may show their parameters' values. A no-break space
 * makes YAML misread the structure, so such a file is also treated as one that did not parse. */
static void hide_secrets(Catalog *catalog) {
  GHashTable *names = catalog->hidden = g_hash_table_new(value_string_hash, value_string_equal);
  g_autoptr(GList) encrypted = g_hash_table_get_keys(catalog->environment->hidden);
  for (const GList *name = encrypted; name; name = name->next)
    g_hash_table_add(names, name->data);
  for (guint i = 0; i < catalog->files->len; i++) {
    const File *file = catalog->files->pdata[i];
    if (file->source)
      secrets_hide_in_template(file->source, file->document, names);
    if (file->has_no_break_spaces)
      secrets_hide_in_template(file->source, NULL, names);
  }
  for (guint i = 0; i < catalog->files->len; i++) {
    const File *file = catalog->files->pdata[i];
    if (file->is_environment)
      secrets_hide_in_environment(file->source, file->document, names);
    if (file->is_environment && file->has_no_break_spaces)
      secrets_hide_in_environment(file->source, NULL, names);
  }
}

Catalog *catalog_new(Input *input, const Vocabulary *vocabulary, const Limits *limits, Stats *stats,
                     Diagnostics *diagnostics) {
  Catalog *catalog = g_new(Catalog, 1);
  *catalog = (Catalog){.input = input,
                       .vocabulary = vocabulary,
                       .limits = limits,
                       .stats = stats,
                       .diagnostics = diagnostics,
                       .by_path = g_hash_table_new(g_str_hash, g_str_equal),
                       .files = g_ptr_array_new_with_free_func(file_free)};
  gather_template(catalog, open_file(catalog, value_text(input->template_path), NOWHERE), NOWHERE);
  read_environments(catalog);
  hide_secrets(catalog);
  return catalog;
}

void catalog_free(Catalog *catalog) {
  environment_free(catalog->environment);
  g_hash_table_unref(catalog->hidden);
  g_hash_table_unref(catalog->by_path);
  g_ptr_array_unref(catalog->files);
  g_free(catalog);
}

const Environment *catalog_environment(const Catalog *catalog) {
  return catalog->environment_is_valid ? catalog->environment : NULL;
}

bool catalog_hides(const Catalog *catalog, const Value *parameter) {
  return g_hash_table_contains(catalog->hidden, parameter);
}

bool catalog_declares(const Catalog *catalog, const Value *parameter) {
  for (guint i = 0; i < catalog->files->len; i++) {
    const Value *document = ((File *)catalog->files->pdata[i])->document;
    if ((value_lookup(value_get(document, "parameters"), parameter) ||
         value_lookup(value_get(document, "Parameters"), parameter)) &&
        dialect_is_declared(document))
      return true;
  }
  return false;
}

bool catalog_knows(const Catalog *catalog, const char *path) {
  return g_hash_table_contains(catalog->by_path, path);
}

const Value *catalog_document(const Catalog *catalog, const char *path) {
  const File *file = g_hash_table_lookup(catalog->by_path, path);
  return file ? file->document : NULL;
}

const Template *catalog_template(Catalog *catalog, const char *path) {
  File *file = g_hash_table_lookup(catalog->by_path, path);
  if (file && !file->content && file->entry.node) /* this reports it as missing, once */
    open_file(catalog, path, (Place){file->entry.source, g_steal_pointer(&file->entry.node)});
  if (!file || !file->content)
    return NULL;
  if (!file->is_compiled) {
    guint earlier = catalog->diagnostics->items->len;
    file->is_compiled = true;
    if (!file->is_gathered) /* it was only sent, or named by get_file */
      gather_template(catalog, file, NOWHERE);
    diagnostics_move(catalog->diagnostics, file->pending, NULL);
    if (file->document && !file->is_circular)
      file->tmpl = template_new(file->path, file->source, file->document, catalog->vocabulary,
                                catalog->limits, catalog->diagnostics);
    file->has_diagnostics = catalog->diagnostics->items->len > earlier;
  }
  return file->tmpl;
}

bool catalog_has_warned(const Catalog *catalog, const char *path) {
  const File *file = g_hash_table_lookup(catalog->by_path, path);
  return file && file->has_diagnostics;
}

const Value *catalog_text(Catalog *catalog, const char *path) {
  File *file = g_hash_table_lookup(catalog->by_path, path);
  if (file && file->content && !file->text)
    file->text = input_file_value(file->content);
  return file ? file->text : NULL;
}
