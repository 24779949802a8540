/* The commands that look at the database, or at the plugins. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/json.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/preview.h"
#include "cli/print.h"
#include "core/inspect/capabilities.h"
#include "core/inspect/control.h"
#include "core/inspect/evaluate.h"
#include "core/inspect/inspect.h"

#include <string.h>
#include <unistd.h>

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Takes `result`, which is NULL after an error. As text it is a table, or without `columns` an
 * outline. */
static ExitStatus present(const Options *options, Value *result, const char *const *columns) {
  if (!result)
    return EXIT_FAILED;
  if (options->format == OUTPUT_JSON)
    print_json(result, options->show_secrets);
  else if (columns)
    print_table(result, columns, options->show_secrets);
  else
    print_outline(result, options->show_secrets);
  value_unref(result);
  return EXIT_DONE;
}

/* Takes `rows`, and puts what `rewrite` makes of each row's `key` in its place, unless for JSON. */
static Value *for_table(const Options *options, Value *rows, const char *key,
                        Value *(*rewrite)(const Options *, const Value *row)) {
  if (!rows || options->format == OUTPUT_JSON)
    return rows;
  g_autoptr(Value) name = value_string(key);
  g_auto(Builder) rewritten = {0};
  for (size_t i = 0; i < rows->length; i++)
    builder_add(&rewritten,
                value_map_with(value_item(rows, i), name, rewrite(options, value_item(rows, i))));
  value_unref(rows);
  return builder_list(&rewritten);
}

ExitStatus run_list(Engine *engine, const Options *options, GError **error) {
  Value *stacks = inspect_list(engine, error);
  g_autofree char *database = store_describe(engine->config.database);
  if (stacks && !stacks->length && options->format == OUTPUT_TEXT)
    print_message("There are no stacks in %s.", database);
  return present(options, stacks, COLUMNS("name", "status", "updated", "status_reason"));
}

ExitStatus run_show(Engine *engine, const Options *options, GError **error) {
  return present(options, inspect_show(engine, options_argument(options, 0), error), NULL);
}

static size_t depth_of(const Value *row) {
  size_t depth = 0;
  for (const char *at = value_text(value_get(row, "path")); (at = strchr(at, '/')); at++)
    depth++;
  return depth;
}

/* Takes the rows, owners first, and gives each a "resource" that draws its place in the tree. */
static Value *as_tree(Value *rows) {
  size_t top = rows->length ? depth_of(value_item(rows, 0)) : 0;
  g_autoptr(Value) key = value_string("resource");
  g_autoptr(GArray) continues =
      g_array_new(false, true, sizeof(bool)); /* at each depth, further down */
  g_autofree Value **drawn = g_new(Value *, rows->length + 1);
  for (size_t i = rows->length; i--;) {
    const Value *row = value_item(rows, i);
    const char *path = value_text(value_get(row, "path"));
    size_t depth = depth_of(row) - top;
    g_autoptr(GString) text = g_string_new(NULL);
    g_array_set_size(continues, depth + 1);
    for (size_t level = 1; level < depth; level++)
      g_string_append(text, g_array_index(continues, bool, level) ? "│  " : "   ");
    if (depth)
      g_string_append(text, g_array_index(continues, bool, depth) ? "├─ " : "└─ ");
    g_array_index(continues, bool, depth) = true;
    g_string_append(text, strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    drawn[i] = value_map_with(row, key, value_string_from(text));
  }
  Value *tree = value_list(drawn, rows->length);
  value_unref(rows);
  return tree;
}

static Value *note_on_resource(G_GNUC_UNUSED const Options *options, const Value *row) {
  if (value_is_true(value_get(row, "pending_delete")))
    return value_string("pending delete");
  return value_is_true(value_get(row, "contended")) ? value_string("contended")
                                                    : value_ref(value_get(row, "status_reason"));
}

ExitStatus run_resources(Engine *engine, const Options *options, GError **error) {
  Value *rows = for_table(
      options, inspect_resources(engine, options_argument(options, 0), options->all, error), "note",
      note_on_resource);
  if (rows && !rows->length && options->format == OUTPUT_TEXT)
    print_message("%s holds no resources.", options_argument(options, 0));
  bool draws = rows && options->format == OUTPUT_TEXT && isatty(STDOUT_FILENO);
  return present(options, draws ? as_tree(rows) : rows,
                 COLUMNS(draws ? "resource" : "path", "type", "status", "physical_id", "note"));
}

ExitStatus run_outputs(Engine *engine, const Options *options, GError **error) {
  const char *key = options_argument(options, 1);
  g_autoptr(Value) outputs = inspect_outputs(engine, options_argument(options, 0), error);
  const Value *result = key ? value_get(outputs, key) : outputs;
  if (outputs && !result) {
    g_autofree char *guess = suggest_from(key, outputs);
    fail(error, ERROR_NOT_FOUND, "%s has no output \"%s\"%s", options_argument(options, 0), key,
         guess);
  }
  if (!result)
    return EXIT_FAILED;
  if (options->format == OUTPUT_JSON)
    print_json(result, true);
  else if (key)
    print_bare(result, true);
  else if (value_count(result))
    print_outline(result, options->show_secrets);
  else
    print_message("%s has no outputs.", options_argument(options, 0));
  return EXIT_DONE;
}

static Value *path_of_event(const Options *options, const Value *row) {
  const Value *path = value_get(row, "path");
  return path->length ? value_ref(path)
                      : value_string_take(g_strdup_printf("(%s)", options_argument(options, 0)));
}

ExitStatus run_events(Engine *engine, const Options *options, GError **error) {
  return present(options,
                 for_table(options, inspect_events(engine, options_argument(options, 0), error),
                           "path", path_of_event),
                 COLUMNS("time", "path", "status", "status_reason"));
}

static Value *steps_of_deployment(G_GNUC_UNUSED const Options *options, const Value *row) {
  size_t counts[ACTION_COUNT] = {0};
  const Value *steps = value_get(row, "steps");
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    if (value_is(value_get(steps, action_names[action]), VALUE_INTEGER))
      counts[action] = value_get(steps, action_names[action])->as.integer;
  return value_count(steps) ? value_string_take(describe_counts(counts, true)) : value_null();
}

ExitStatus run_history(Engine *engine, const Options *options, GError **error) {
  return present(options,
                 for_table(options, inspect_history(engine, options_argument(options, 0), error),
                           "steps", steps_of_deployment),
                 COLUMNS("started", "command", "status", "steps", "status_reason"));
}

ExitStatus run_eval(Engine *engine, const Options *options, GError **error) {
  g_autoptr(Value) value =
      evaluate_stored(engine, options_argument(options, 0), options_argument(options, 1), error);
  if (value)
    (options->format == OUTPUT_JSON ? print_json : print_bare)(value, options->show_secrets);
  return value ? EXIT_DONE : EXIT_FAILED;
}

static Value *set_metadata(Engine *engine, const Options *options, GError **error) {
  g_autoptr(Value) metadata =
      json_parse(options->set, strlen(options->set), &options->limits, error);
  if (!metadata)
    g_prefix_error(error, "--set: ");
  else if (metadata->kind != VALUE_MAP)
    fail(error, ERROR_INVALID, "--set: metadata must be a map, not %s", text_kind(metadata));
  else if (control_set_metadata(engine, options_argument(options, 0), metadata, error))
    return g_steal_pointer(&metadata);
  return NULL;
}

/* Always as JSON, which is what --set takes. */
ExitStatus run_metadata(Engine *engine, const Options *options, GError **error) {
  g_autoptr(Value) metadata = options->set
                                  ? set_metadata(engine, options, error)
                                  : inspect_metadata(engine, options_argument(options, 0), error);
  if (metadata)
    print_json(metadata, options->show_secrets);
  return metadata ? EXIT_DONE : EXIT_FAILED;
}

/* The result of a command that has one thing to say: a field for JSON, else the sentence. */
static ExitStatus conclude(const Options *options, const char *key, Value *value,
                           const char *sentence) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, key, value);
  g_autoptr(Value) result =
      options->format == OUTPUT_JSON ? builder_map(&fields) : value_string(sentence);
  (options->format == OUTPUT_JSON ? print_json : print_bare)(result, false);
  return EXIT_DONE;
}

ExitStatus run_cancel(Engine *engine, const Options *options, GError **error) {
  Value *holder = control_cancel(engine, options_argument(options, 0), error);
  g_autofree char *sentence =
      holder ? g_strdup_printf("Asked %s to stop.", value_text(holder)) : NULL;
  return holder ? conclude(options, "holder", holder, sentence) : EXIT_FAILED;
}

ExitStatus run_db_check(Engine *engine, const Options *options, GError **error) {
  g_autoptr(GPtrArray) findings =
      engine_store(engine, STORE_READ, error) ? store_check(engine->store, error) : NULL;
  if (!findings)
    return EXIT_FAILED;
  g_auto(Builder) problems = {0};
  for (guint i = 0; i < findings->len; i++) {
    builder_add(&problems, value_string(findings->pdata[i]));
    print_message("%s", (char *)findings->pdata[i]);
  }
  conclude(options, "problems", builder_list(&problems),
           findings->len ? "The database is damaged." : "The database is sound.");
  if (findings->len)
    fail(error, ERROR_DATABASE, "%s is corrupt; restore it from a backup",
         store_path(engine->store));
  return findings->len ? EXIT_FAILED : EXIT_DONE;
}

ExitStatus run_db_backup(Engine *engine, const Options *options, GError **error) {
  const char *path = options_argument(options, 0);
  if (!engine_store(engine, STORE_READ, error) || !store_backup(engine->store, path, error))
    return EXIT_FAILED;
  g_autofree char *sentence = g_strdup_printf("The database is copied to %s.", path);
  return conclude(options, "backup", value_string(path), sentence);
}

ExitStatus run_db_copy(Engine *engine, const Options *options, GError **error) {
  const char *target = options_argument(options, 0);
  if (!engine_store(engine, STORE_READ, error) || !store_copy(engine->store, target, error))
    return EXIT_FAILED;
  g_autofree char *name = store_describe(target);
  g_autofree char *sentence = g_strdup_printf("The database is copied to %s.", name);
  return conclude(options, "copy", value_string(name), sentence);
}

/* A plugin with only the names of what it offers. */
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

ExitStatus run_plugins(Engine *engine, const Options *options, G_GNUC_UNUSED GError **error) {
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
