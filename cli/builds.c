/* The commands under `hearth build`. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/build_preview.h"
#include "cli/print.h"
#include "core/host/builds.h"
#include "core/inspect/builds.h"

#include <string.h>

static const char *text_or_placeholder(const Value *map, const char *key) {
  return value_is(value_get(map, key), VALUE_STRING) ? value_text(value_get(map, key)) : "?";
}

static char *describe_change(const BuildChange *change, const char *set) {
  const char *id = change->id;
  if (change->action == BUILD_REMOVE)
    return g_strdup_printf("The build %s is removed.", id);
  if (change->action == BUILD_PROMOTE_SET)
    return g_strdup_printf("New stacks now go to the set %s, which holds %s.", set, id);
  if (change->action == BUILD_ADD && !change->compatible_with)
    return g_strdup_printf("The build %s starts the set %s, to which new stacks now go.", id, set);
  return g_strdup_printf("The stacks of the set %s now run on the build %s%s.", set, id,
                         change->makes_default ? ", and so do new ones" : "");
}

static ExitStatus make_change(Engine *engine, const Options *options, const BuildChange *change,
                              GError **error) {
  if (options->dry_run)
    return preview_build_change(engine, options, change, error);
  if (options->exit_code) {
    fail(error, ERROR_INVALID, "--exit-code needs --dry-run");
    return EXIT_USAGE;
  }
  bool may_be_first = change->action == BUILD_ADD && !change->compatible_with;
  if (!engine_store(engine, may_be_first ? STORE_CREATE : STORE_WRITE, error))
    return EXIT_FAILED;
  if (store_is_new(engine->store))
    print_message("Created the database %s.", store_path(engine->store));
  g_autoptr(Value) build = builds_change(engine->store, change, error);
  if (!build)
    return EXIT_FAILED;
  g_autoptr(Value) sentence =
      value_string_take(describe_change(change, text_or_placeholder(build, "set")));
  if (options->format == OUTPUT_JSON)
    print_json(build, false);
  else
    print_bare(sentence, false);
  return EXIT_DONE;
}

static gboolean is_plugin(gpointer path, G_GNUC_UNUSED gpointer content,
                          G_GNUC_UNUSED gpointer data) {
  return g_str_has_suffix(path, ".so") && !strchr(path, '/');
}

ExitStatus run_build_add(Engine *engine, const Options *options, GError **error) {
  const char *id = options_argument(options, 0);
  if (value_count(options->plugin_folders) != 1) {
    fail(error, ERROR_INVALID, "give the one folder that the build is made of, with --plugin-dir");
    return EXIT_USAGE;
  }
  const char *folder = value_text(value_item(options->plugin_folders, 0));
  g_autoptr(Bundle) bundle = build_check_id(id, error) ? bundle_read(folder, error) : NULL;
  if (!bundle)
    return EXIT_FAILED;
  if (!g_hash_table_find(bundle->files, is_plugin, NULL))
    diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "%s holds no NAME.so, so this build has only the bundled plugins", folder);
  BuildChange change = {BUILD_ADD, id, bundle, options->compatible_with, options->make_default};
  return make_change(engine, options, &change, error);
}

static ExitStatus alter(Engine *engine, const Options *options, BuildAction action,
                        GError **error) {
  BuildChange change = {.action = action, .id = options_argument(options, 0)};
  return make_change(engine, options, &change, error);
}

ExitStatus run_build_promote(Engine *engine, const Options *options, GError **error) {
  return alter(engine, options, BUILD_PROMOTE, error);
}
ExitStatus run_build_promote_set(Engine *engine, const Options *options, GError **error) {
  return alter(engine, options, BUILD_PROMOTE_SET, error);
}
ExitStatus run_build_remove(Engine *engine, const Options *options, GError **error) {
  return alter(engine, options, BUILD_REMOVE, error);
}

/* Of a set or a build; "" unless it is the default. */
static char *describe_default(const Value *holder) {
  return value_is_true(value_get(holder, "default"))
             ? g_strdup_printf("since %s, by %s", text_or_placeholder(holder, "promoted"),
                               text_or_placeholder(holder, "promoted_by"))
             : g_strdup("");
}

static Value *row_of_build(const Value *build) {
  const int shown_digits = 12;
  g_auto(Builder) cells = {0};
  builder_set(&cells, "build", value_ref(value_get(build, "id")));
  builder_set(&cells, "bundle",
              value_string_take(g_strndup(text_or_placeholder(build, "bundle"), shown_digits)));
  builder_set(&cells, "added", value_ref(value_get(build, "added")));
  builder_set(&cells, "by", value_ref(value_get(build, "added_by")));
  builder_set(&cells, "default", value_string_take(describe_default(build)));
  return builder_map(&cells);
}

static void print_names(const char *label, const Value *names) {
  g_autoptr(GString) line = g_string_new(label);
  for (size_t i = 0; i < value_count(names); i++)
    append_cell(g_string_append(line, i ? ", " : " "), value_item(names, i), false);
  print_text(stdout, g_string_append(line, value_count(names) ? "\n" : " none\n"));
}

static void print_set(const Value *set, bool has_workers) {
  const Value *builds = value_get(set, "builds");
  g_autofree char *since = describe_default(set);
  g_autoptr(Value) heading = value_string_take(g_strdup_printf(
      "Set %s%s%s", text_or_placeholder(set, "id"), *since ? ", the default " : "", since));
  g_autoptr(GString) line = g_string_new(NULL);
  append_cell(line, heading, false);
  print_text(stdout, g_string_append_c(line, '\n'));
  g_auto(Builder) rows = {0};
  for (size_t i = 0; i < value_count(builds); i++)
    builder_add(&rows, row_of_build(value_item(builds, i)));
  g_autoptr(Value) table = builder_list(&rows);
  print_table(table, (const char *const[]){"build", "bundle", "added", "by", "default", NULL},
              false);
  print_names("Stacks:", value_get(set, "stacks"));
  if (has_workers)
    print_names("Workers:", value_get(set, "workers"));
}

ExitStatus run_build_list(Engine *engine, const Options *options, GError **error) {
  g_autoptr(Value) all = inspect_builds(engine, options->max_sets, error);
  if (!all)
    return EXIT_FAILED;
  if (options->format == OUTPUT_JSON) {
    print_json(all, false);
    return EXIT_DONE;
  }
  const Value *sets = value_get(all, "sets");
  const Value *workers = value_get(all, "workers");
  if (!sets->length)
    print_message("There are no builds, so stacks use the plugin path.");
  for (size_t i = 0; i < sets->length; i++) {
    print_set(value_item(sets, i), workers->length);
    if (i + 1 < sets->length || workers->length)
      putchar('\n');
  }
  if (workers->length)
    print_table(workers, (const char *const[]){"name", "build", "seen", NULL}, false);
  return EXIT_DONE;
}
