#include "api/server.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "core/host/allow.h"

enum { CLIENT_SECONDS = 60 };

static double client_timeout(const Options *options) {
  return options->client_timeout ? options->client_timeout : CLIENT_SECONDS;
}

ExitStatus run_serve(Engine *engine, const Options *options, GError **error) {
  if (!options->tls_cert != !options->tls_key) {
    fail(error, ERROR_INVALID, "--tls-cert and --tls-key go together");
    return EXIT_USAGE;
  }
  ServerConfig config = {.listen = options->listen ? options->listen : "127.0.0.1:8004",
                         .token_file = options->token_file,
                         .tls_cert = options->tls_cert,
                         .tls_key = options->tls_key,
                         .is_insecure = options->insecure,
                         .logs_stats = options->stats,
                         .client_timeout = client_timeout(options),
                         .log = print_message};
  return host_restrict(engine->host, options->allowed, error) && server_run(engine, &config, error)
             ? EXIT_DONE
             : EXIT_FAILED;
}

ExitStatus run_with_guest_listener(Engine *engine, const Options *options, GError **error) {
  ServerConfig config = {.listen = options->signal_listen,
                         .is_for_guests = true,
                         .client_timeout = client_timeout(options),
                         .log = print_message};
  g_auto(GuestListener) listener = {0};
  bool serves = options->command->takes & FOR_SERVE; /* then a scaling runs only what it allows */
  return (!serves || host_restrict(engine->host, options->allowed, error)) &&
                 guest_listener_start(&listener, engine, &config, error)
             ? options->command->run(engine, options, error)
             : EXIT_FAILED;
}
