#include "cli/project.h"

#include "base/file.h"
#include "base/json.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/yaml.h"
#include "core/inspect/stored_input.h"

#include <string.h>

typedef struct {
  const Options *options;
  Project *project;
  Source *source;
  Diagnostics *problems;
  GArray *defaults; /* GivenOption */
} Reader;

void project_free(Project *project) {
  g_free(project->path);
  g_free(project->folder);
  g_free(project->refusal);
  g_string_chunk_free(project->texts);
  g_free(project);
}

G_GNUC_PRINTF(3, 4)
static void complain(const Reader *reader, const Value *node, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diagnostics_add(
      reader->problems,
      diagnostic_new_valist(PROBLEM_PROJECT, (Place){reader->source, node}, format, arguments));
  va_end(arguments);
}

/* Options that say what a single run does would be dangerous as defaults. */
static bool is_allowed_in_project(const OptionSpec *option) {
  static const char *const per_run[] = {"help",
                                        "version",
                                        "project",
                                        "format",
                                        "plan",
                                        "out",
                                        "destroy",
                                        "existing",
                                        "replace",
                                        "resource",
                                        "retry-interrupted",
                                        "set",
                                        "show-secrets",
                                        "yes",
                                        "ignore-pins",
                                        "upgrade",
                                        "message",
                                        "at",
                                        "since",
                                        "follow",
                                        "deleted",
                                        "purge",
                                        "unset",
                                        "type",
                                        "status",
                                        "id",
                                        "where",
                                        "parent",
                                        "dry-run",
                                        "data",
                                        "clear-hook",
                                        "from-heat",
                                        "release",
                                        NULL};
  return !g_strv_contains(per_run, option->name);
}

static const OptionSpec *find_option(const Reader *reader, const Value *key) {
  Suggestion guess = {.wanted = value_text(key)};
  suggestion_offer(&guess, "stacks");
  for (const OptionSpec *option = option_specs; option->name; option++) {
    if (value_is_text(key, option->name) && is_allowed_in_project(option))
      return option;
    if (value_is_text(key, option->name)) {
      complain(reader, key, "--%s is for one run; give it on the command line", option->name);
      return NULL;
    }
    suggestion_offer(&guess, option->name);
  }
  g_autofree char *advice = suggestion_text(&guess);
  complain(reader, key, "\"%s\" is not the name of an option%s", value_text(key), advice);
  return NULL;
}

/* A saved plan has its own input and selection, --at has its own input, and a destroy needs none.
 */
static bool is_wanted(const Options *options, const OptionSpec *option) {
  bool is_in_plan =
      (option->set & (TAKES_INPUT | TAKES_TARGETS)) || option->offset == offsetof(Options, build);
  bool is_for_building = option->set & (TAKES_INPUT | TAKES_PLANNING);
  return command_takes(options->command, option) && !(options->plan && is_in_plan) &&
         !(options->destroy && is_for_building) &&
         !(when_is_past(options->at) && (option->set & TAKES_INPUT));
}

static char *text_of(const Reader *reader, const OptionSpec *option, const Value *value) {
  bool is_path = strstr(option->operand, "FILE") || strstr(option->operand, "DIR");
  g_autoptr(Value) text = value_is_container(value) ? NULL : text_plain(value);
  if (!text) {
    GString *json = g_string_new(NULL);
    json_append(json, value, JSON_COMPACT);
    return g_string_free(json, false);
  }
  return is_path && text->length && !strstr(value_text(text), "://")
             ? g_canonicalize_filename(value_text(text), reader->project->folder)
             : g_strdup(value_text(text));
}

/* `key` is nullable. */
static void add_value(const Reader *reader, const OptionSpec *option, const Value *key,
                      const Value *value, bool applies) {
  bool may_be_json = key && option->offset == offsetof(Options, parameters);
  if (value->kind == VALUE_STRING && strlen(value_text(value)) < value->length) {
    complain(reader, value, "%s cannot hold a NUL character", option->name);
    return;
  }
  if (value->kind == VALUE_NULL || (value_is_container(value) && !may_be_json)) {
    complain(reader, value, "%s takes %s, not %s", option->name, option->operand, text_kind(value));
    return;
  }
  g_autoptr(GString) text = g_string_new(key ? value_text(key) : NULL);
  g_autofree char *own = text_of(reader, option, value);
  g_autoptr(GError) error = NULL;
  g_string_replace(text, "=", "\\=", 0);
  g_string_append_printf(text, "%s%s", key ? "=" : "", own);
  if (!option_check(option, text->str, &error))
    complain(reader, value, "%s", error->message);
  else if (applies)
    g_array_append_vals(
        reader->defaults,
        &(GivenOption){option, g_string_chunk_insert(reader->project->texts, text->str), true}, 1);
}

/* A stack's `false` overrides a project-wide `true`. */
static void add_flag(const Reader *reader, const OptionSpec *option, const Value *value,
                     bool applies) {
  if (value->kind != VALUE_BOOLEAN)
    complain(reader, value, "%s is true or false, not %s", option->name, text_kind(value));
  for (guint i = reader->defaults->len; applies && i--;)
    if (g_array_index(reader->defaults, GivenOption, i).option == option)
      g_array_remove_index(reader->defaults, i);
  if (applies && value_is_true(value))
    g_array_append_vals(reader->defaults, &(GivenOption){option, NULL, true}, 1);
}

static void read_option(const Reader *reader, const OptionSpec *option, const Value *value,
                        bool applies) {
  bool has_many = value->kind == VALUE_MAP
                      ? option->kind == OPTION_PAIRS
                      : value->kind == VALUE_LIST && option->kind == OPTION_LIST;
  if (option->kind == OPTION_FLAG)
    add_flag(reader, option, value, applies);
  else if (option->kind == OPTION_PAIRS && !has_many)
    complain(reader, value, "%s takes a map, not %s", option->name, text_kind(value));
  else if (!has_many)
    add_value(reader, option, NULL, value, applies);
  for (size_t i = 0; has_many && i < value->length; i++)
    add_value(reader, option, value->kind == VALUE_MAP ? value_key(value, i) : NULL,
              value_item(value, i), applies);
}

/* Every entry is checked, whichever stack the command is about. */
static void read_options(const Reader *reader, const Value *map, bool is_top, bool applies) {
  if (!value_is_absent(map) && map->kind != VALUE_MAP)
    complain(reader, map, "this must be a map of options, not %s", text_kind(map));
  for (size_t i = 0; value_is(map, VALUE_MAP) && i < map->length; i++) {
    const OptionSpec *option = is_top && value_is_text(value_key(map, i), "stacks")
                                   ? NULL
                                   : find_option(reader, value_key(map, i));
    if (option)
      read_option(reader, option, value_item(map, i),
                  applies && is_wanted(reader->options, option));
  }
}

static void read_stacks(const Reader *reader, const Value *stacks) {
  const Options *options = reader->options;
  const char *path = options->command->takes & NAMES_STACK ? options_argument(options, 0) : NULL;
  g_autofree char *name = path ? root_name_of(path) : NULL;
  if (!value_is_absent(stacks) && stacks->kind != VALUE_MAP) {
    complain(reader, stacks, "stacks must be a map of names to options, not %s", text_kind(stacks));
    return;
  }
  for (size_t i = 0; i < value_count(stacks); i++)
    read_options(reader, value_item(stacks, i), false,
                 name && value_is_text(value_key(stacks, i), name));
  if (!name || value_get(stacks, name))
    return;
  g_autofree char *guess = suggest_from(name, stacks);
  reader->project->refusal =
      g_strdup_printf("there is no stack \"%s\", and %s does not list it under stacks%s", name,
                      reader->source->name, guess);
}

/* A URL may hold a password, and a parameter may be hidden. */
static void hide_secrets(Source *source, const Value *map) {
  const Value *parameters = value_get(map, "parameter");
  if (value_get(map, "db"))
    source_hide(source, value_get(map, "db"));
  if (parameters)
    source_hide(source, parameters);
}

bool project_apply(Options *options, Diagnostics *problems) {
  if (!options->project_path && !g_file_test(PROJECT_FILE, G_FILE_TEST_EXISTS) &&
      !g_file_test(PROJECT_FILE, G_FILE_TEST_IS_SYMLINK))
    return true;
  Project *project = options->project = g_new0(Project, 1);
  project->path =
      g_canonicalize_filename(options->project_path ? options->project_path : PROJECT_FILE, NULL);
  project->folder = g_path_get_dirname(project->path);
  project->texts = g_string_chunk_new(PATH_MAX);
  g_autoptr(GArray) defaults = g_array_new(false, false, sizeof(GivenOption));
  Reader reader = {options, project, .problems = problems, .defaults = defaults};
  g_autoptr(Value) document =
      yaml_read_file(project->path, &options->limits, &reader.source, problems);
  g_autoptr(Source) source = reader.source;
  if (!document)
    return false;
  const Value *stacks = value_get(document, "stacks");
  hide_secrets(source, document);
  for (size_t i = 0; i < value_count(stacks); i++)
    hide_secrets(source, value_item(stacks, i));
  read_options(&reader, document, true, true);
  read_stacks(&reader, stacks);
  return !problems->errors && options_add_defaults(options, defaults, NULL);
}
