/* `hearth worker`, and the commands that are given --temporal. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "core/cluster/caller.h"
#include "core/cluster/worker.h"

#include <signal.h>

enum { DEFAULT_SLOTS = 4 };

static void log_line(const char *text) { print_message("%s", text); }

static TemporalConfig temporal_config(const Options *options) {
  return (TemporalConfig){options->temporal, options->temporal_namespace, options->temporal_ca,
                          options->temporal_api_key_file, options->temporal_tls};
}

static const char *find_misuse(const Options *options) {
  bool is_worker = options->command->takes & FOR_WORKER;
  if (!options->temporal)
    return "name the server with --temporal HOST:PORT";
  if (!store_is_url(options->database))
    return "--temporal needs a database that all workers share: --db postgresql://...";
  if (!is_worker && options->plugin_folders)
    return "--plugin-dir does not reach the workers; give it to them, or add a build";
  if (!is_worker && options->os_cloud)
    return "--os-cloud does not reach the workers; give it to them";
  if (options->worker_timeout > 0 && options->worker_timeout < 1)
    return "--worker-timeout must be at least 1s";
  if (is_worker && options->build && options->plugin_folders)
    return "a worker with --build loads only that set's bundles, so it takes no --plugin-dir";
  return options->fetch_bundles && !options->build ? "--fetch-bundles needs --build" : NULL;
}

static bool check_usage(const Options *options, GError **error) {
  const char *misuse = find_misuse(options);
  return !misuse || fail(error, ERROR_INVALID, "%s", misuse);
}

ExitStatus run_worker(Engine *engine, const Options *options, GError **error) {
  if (!check_usage(options, error))
    return EXIT_USAGE;
  const char *notice = "Stopping: finishing the running work. A second signal exits at once.\n";
  WorkerConfig config = {.temporal = temporal_config(options),
                         .build = options->build,
                         .fetches_bundles = options->fetch_bundles,
                         .slots = options->slots ? options->slots : DEFAULT_SLOTS,
                         .stop = stop_on_signal(notice, SA_RESTART),
                         .log = log_line};
  return worker_run(engine, &config, error) ? EXIT_DONE : EXIT_FAILED;
}

ExitStatus run_on_workers(Engine *engine, const Options *options, const Request *request,
                          Outcome *outcome, GError **error) {
  if (!check_usage(options, error))
    return EXIT_USAGE;
  TemporalConfig config = temporal_config(options);
  return cluster_run(engine, &config, options->worker_timeout, request, outcome, error)
             ? EXIT_DONE
             : EXIT_FAILED;
}
