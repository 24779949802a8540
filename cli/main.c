#include "cli/builtins.h"
#include "cli/commands.h"
#include "cli/parts.h"
#include "cli/print.h"
#include "cli/project.h"
#include "core/guests/guests.h"
#include "core/host/log.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>

static const char *setting(const char *variable) {
  const char *text = g_getenv(variable);
  return text && *text ? text : NULL;
}

static GStrv plugin_path(const Options *options) {
  g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
  g_auto(GStrv) listed =
      g_strsplit(setting("HEARTH_PLUGIN_PATH") ? setting("HEARTH_PLUGIN_PATH") : "", ":", -1);
  g_autofree char *bundled = parts_plugin_folder();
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

/* One write, under the stream's lock, so that the lines of threads do not mix. */
static void print_log(const GString *line) { print_text(stderr, line); }

static ExitStatus run(const Options *options) {
  if (options->verbose)
    log_start(print_log);
  g_autoptr(GError) error = NULL;
  g_autofree char *signal_url =
      options->signal_url ? read_signal_url(options->signal_url, &error) : NULL;
  if (error)
    return complain(EXIT_USAGE, options, error);
  g_auto(GStrv) folders = plugin_path(options);
  bool has_cloud = setting("OS_CLOUD") || setting("OS_AUTH_URL");
  g_autoptr(Engine) engine = engine_new(&(EngineConfig){
      .database = options->database,
      .key_file = setting("HEARTH_KEY_FILE"),
      .plugin_folders = (const char *const *)folders,
      .built_ins = built_in_plugins,
      .bundled = bundled_plugins,
      .cloud_plugin = WITH_OPENSTACK && has_cloud ? "openstack" : NULL,
      .reads_without_key = (options->command->takes & NEEDS_NO_KEY) && !options->show_secrets,
      .settings = {options->limits, options->show_secrets, signal_url,
                   .enrol_guest = guest_enrol}});
  CommandFunction *command =
      options->signal_listen ? run_with_guest_listener : options->command->run;
  ExitStatus status = flush_results(command(engine, options, &error));
  print_diagnostics(engine);
  if (error)
    complain(status, options, error);
  if (options->stats)
    print_stats(&engine->stats);
  return status;
}

static void ignore_signal(G_GNUC_UNUSED int number) {}

static bool read_project(Options *options) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  bool ok = project_apply(options, problems);
  print_problems(problems);
  return ok;
}

static ExitStatus prepare_and_run(Options *options, char **argv) {
  g_autoptr(GError) error = NULL;
  if (!read_project(options))
    return EXIT_FAILED;
  if (!options->database)
    options->database = setting("HEARTH_DB") ? setting("HEARTH_DB") : "hearth.db";
  if (options->os_cloud) /* plugins see no options, and no thread has started yet */
    g_setenv("OS_CLOUD", options->os_cloud, true);
  return parts_require(options, argv, &error) ? run(options)
                                              : complain(EXIT_FAILED, options, error);
}

int main(int argc, char **argv) {
  /* A closed pipe or a file size limit must be an error, not the end of a deployment. They are
   * caught, not ignored, so that child processes start with the defaults. */
  struct sigaction action = {.sa_handler = ignore_signal, .sa_flags = SA_RESTART};
  sigaction(SIGPIPE, &action, NULL);
  sigaction(SIGXFSZ, &action, NULL);
  /* If it was inherited as ignored, no child's exit status could be collected. */
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);

  g_auto(Options) options;
  g_autoptr(GError) error = NULL;
  if (!options_parse(&options, argc, argv, &error))
    return (int)complain(EXIT_USAGE, &options, error);
  if (options.help)
    help_print(options.command);
  else if (options.version)
    printf("hearth " PACKAGE_VERSION "\n");
  if (options.help || options.version)
    return (int)flush_results(EXIT_DONE);
  ExitStatus status = prepare_and_run(&options, argv);
  g_clear_pointer(&options.project, project_free);
  return (int)status;
}
