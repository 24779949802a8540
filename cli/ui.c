#include "base/error.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "ui/server.h"

#include <signal.h>

ExitStatus run_ui(Engine *engine, const Options *options, GError **error) {
  const gulong poll_microseconds = 50000;
  if (options->show_secrets) {
    fail(error, ERROR_INVALID, "ui never shows secrets; for one, try: hearth show --show-secrets");
    return EXIT_USAGE;
  }
  const gint *is_stopped = stop_on_signal("", SA_RESTART);
  g_autoptr(UiServer) server =
      ui_server_start(engine, options->listen ? options->listen : "127.0.0.1:0", is_stopped, error);
  if (!server)
    return EXIT_FAILED;
  g_autoptr(Value) url = value_string(ui_server_url(server));
  (options->format == OUTPUT_JSON ? print_json : print_bare)(url, false);
  if (flush_results(EXIT_DONE) != EXIT_DONE)
    return EXIT_FAILED;
  g_autofree char *database = store_describe(engine->config.database);
  print_message("Open this URL to see %s. Ctrl-C stops the server.", database);
  while (!g_atomic_int_get(is_stopped))
    g_usleep(poll_microseconds);
  return EXIT_DONE;
}
