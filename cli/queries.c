/* The commands that only read stacks. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/print.h"
#include "cli/results.h"
#include "core/inspect/evaluate.h"
#include "core/inspect/find.h"
#include "core/inspect/impact.h"
#include "core/inspect/inspect.h"
#include "core/inspect/stored_input.h"

#include <string.h>
#include <unistd.h>

ExitStatus run_list(Engine *engine, const Options *options, GError **error) {
  Value *stacks = inspect_list(engine, options->deleted, error);
  g_autofree char *database = store_describe(engine->config.database);
  if (stacks && !stacks->length && options->format == OUTPUT_TEXT)
    print_message("There are no stacks in %s.", database);
  return present(options, stacks,
                 COLUMNS("name", "status", "updated", options->deleted ? "id" : "status_reason"));
}

ExitStatus run_show(Engine *engine, const Options *options, GError **error) {
  return present(options, inspect_show(engine, options_argument(options, 0), options->at, error),
                 NULL);
}

static size_t depth_of(const Value *row) {
  size_t depth = 0;
  for (const char *at = value_text(value_get(row, "path")); (at = strchr(at, '/')); at++)
    depth++;
  return depth;
}

/* Takes the rows, owners first, and adds a "resource" column with tree-drawing characters. */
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
      options,
      inspect_resources(engine, options_argument(options, 0), options->at, options->all, error),
      "note", note_on_resource);
  if (rows && !rows->length && options->format == OUTPUT_TEXT)
    print_message("%s holds no resources.", options_argument(options, 0));
  bool draws = rows && options->format == OUTPUT_TEXT && isatty(STDOUT_FILENO);
  return present(options, draws ? as_tree(rows) : rows,
                 COLUMNS(draws ? "resource" : "path", "type", "status", "physical_id", "note"));
}

ExitStatus run_outputs(Engine *engine, const Options *options, GError **error) {
  const char *key = options_argument(options, 1);
  g_autoptr(Value) outputs =
      inspect_outputs(engine, options_argument(options, 0), options->at, error);
  const Value *result = key ? value_get(outputs, key) : outputs;
  if (outputs && !result) {
    g_autofree char *guess = suggest_from(key, outputs);
    fail(error, ERROR_NOT_FOUND, "%s has no output \"%s\"%s", options_argument(options, 0), key,
         guess);
  }
  if (!result)
    return EXIT_FAILED;
  bool reveals = !store_lacks_key(engine->store);
  if (!reveals && value_has_secret(result))
    diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "secrets are masked, since HEARTH_KEY_FILE is not set");
  if (options->format == OUTPUT_JSON)
    print_json(result, reveals);
  else if (key)
    print_bare(result, reveals);
  else if (value_count(result))
    print_outline(result, options->show_secrets);
  else
    print_message("%s has no outputs.", options_argument(options, 0));
  return EXIT_DONE;
}

ExitStatus run_template(Engine *engine, const Options *options, GError **error) {
  const char *path = options_argument(options, 0);
  g_autoptr(Value) result = options->out
                                ? input_export(engine, path, options->at, options->out, error)
                                : inspect_template(engine, path, options->at, error);
  if (!result)
    return EXIT_FAILED;
  if (options->format == OUTPUT_JSON) {
    print_json(result, false);
  } else if (options->out) {
    g_autoptr(GString) line = g_string_new("hearth preview");
    append_word(line, path);
    append_word(g_string_append(line, " --project"), value_text(value_get(result, "project")));
    print_message("The input is written, with any secrets that it holds. To use it:\n  %s",
                  line->str);
  } else {
    print_bare(value_get(result, "content"), false);
  }
  return EXIT_DONE;
}

ExitStatus run_find(Engine *engine, const Options *options, GError **error) {
  ResourceFilter filter = {options->type, options->status, options->id, options->conditions};
  if (!resource_filter_check(&filter, error))
    return EXIT_USAGE;
  Value *rows =
      for_table(options, find_resources(engine, &filter, error), "note", note_on_resource);
  if (rows && !rows->length && options->format == OUTPUT_TEXT)
    print_message("No resource matches.");
  return present(options, rows, COLUMNS("stack", "path", "type", "status", "physical_id", "note"));
}

ExitStatus run_impact(Engine *engine, const Options *options, GError **error) {
  Value *rows = inspect_impact(engine, options_argument(options, 0), error);
  if (rows && !rows->length && options->format == OUTPUT_TEXT)
    print_message("Nothing depends on %s.", options_argument(options, 0));
  return present(options, rows, COLUMNS("stack", "path", "type"));
}

ExitStatus run_eval(Engine *engine, const Options *options, GError **error) {
  g_autoptr(Value) value =
      evaluate_stored(engine, options_argument(options, 0), options_argument(options, 1), error);
  if (value)
    (options->format == OUTPUT_JSON ? print_json : print_bare)(value, options->show_secrets);
  return value ? EXIT_DONE : EXIT_FAILED;
}
