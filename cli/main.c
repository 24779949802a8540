#include "cli/builtins.h"
#include "cli/print.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static const char *setting(const char *variable) {
  const char *text = g_getenv(variable);
  return text && *text ? text : NULL;
}

/* Found from the program's own place where possible, so that a build tree and a moved
 * installation each use their own. */
static char *bundled_folder(void) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program ? program : "/");
  g_autofree char *build_mark = g_build_filename(folder, "config.status", NULL);
  g_autofree char *beside = g_canonicalize_filename("../lib/hearth/plugins", folder);
  if (g_file_test(build_mark, G_FILE_TEST_EXISTS))
    return g_build_filename(folder, "plugins", NULL);
  return g_file_test(beside, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&beside)
                                                 : g_strdup(PLUGIN_FOLDER);
}

static GStrv plugin_path(const Options *options) {
  g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
  g_auto(GStrv) listed =
      g_strsplit(setting("HEARTH_PLUGIN_PATH") ? setting("HEARTH_PLUGIN_PATH") : "", ":", -1);
  g_autofree char *bundled = bundled_folder();
  for (size_t i = 0; i < value_count(options->plugin_folders); i++)
    g_strv_builder_add(folders, value_text(value_item(options->plugin_folders, i)));
  g_strv_builder_addv(folders, (const char **)listed);
  g_strv_builder_add(folders, bundled);
  return g_strv_builder_end(folders);
}

static ExitStatus complain(ExitStatus status, const Options *options, const GError *error) {
  print_message("hearth: %s", error->message);
  if (status == EXIT_USAGE)
    print_message("Try: hearth %s%s--help", options->command ? options->command->name : "",
                  options->command ? " " : "");
  return status;
}

static void print_stats(const Stats *stats) {
  print_message("{\"rows_read\": %" PRId64 ", \"rows_written\": %" PRId64 ", \"commits\": %" PRId64
                ", \"stacks_loaded\": %" PRId64 ", \"templates_parsed\": %" PRId64 "}",
                stats->rows_read, stats->rows_written, stats->commits, stats->stacks_loaded,
                stats->templates_parsed);
}

static ExitStatus run(const Options *options) {
  g_auto(GStrv) folders = plugin_path(options);
  const char *database = options->database ? options->database : setting("HEARTH_DB");
  g_autoptr(Engine) engine =
      engine_new(&(EngineConfig){.database = database ? database : "hearth.db",
                                 .key_file = setting("HEARTH_KEY_FILE"),
                                 .plugin_folders = (const char *const *)folders,
                                 .built_ins = built_in_plugins,
                                 .bundled = bundled_plugins,
                                 .settings = {options->limits, options->show_secrets}});
  g_autoptr(GError) error = NULL;
  ExitStatus status = flush_results(options->command->run(engine, options, &error));
  print_diagnostics(engine);
  if (error)
    complain(status, options, error);
  if (options->stats)
    print_stats(&engine->stats);
  return status;
}

static void carry_on(G_GNUC_UNUSED int number) {}

int main(int argc, char **argv) {
  /* A closed pipe or a file size limit must be an error, not the end of a deployment. They are
   * caught, not ignored, so that child processes start with the defaults. */
  struct sigaction action = {.sa_handler = carry_on, .sa_flags = SA_RESTART};
  sigaction(SIGPIPE, &action, NULL);
  sigaction(SIGXFSZ, &action, NULL);

  g_auto(Options) options;
  g_autoptr(GError) error = NULL;
  if (!options_parse(&options, argc, argv, &error))
    return (int)complain(EXIT_USAGE, &options, error);
  if (options.help)
    help_print(options.command);
  else if (options.version)
    printf("hearth " PACKAGE_VERSION "\n");
  return (int)(options.help || options.version ? flush_results(EXIT_DONE) : run(&options));
}
