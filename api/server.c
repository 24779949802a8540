#include "api/server.h"

#include "api/clients.h"
#include "api/listener.h"
#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Gives how many asked the server to stop. */
static unsigned take_signals(int signals) {
  unsigned count = 0;
  for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;)
    count += info.ssi_signo != SIGCHLD;
  return count;
}

/* After one signal it sends the replies that it owes. A second one ends that. */
static bool serve(Clients *clients, const char *address, GError **error) {
  sigset_t handled;
  sigemptyset(&handled);
  sigaddset(&handled, SIGCHLD);
  sigaddset(&handled, SIGINT);
  sigaddset(&handled, SIGTERM);
  sigprocmask(SIG_BLOCK, &handled, NULL);
  int signals = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
  if (signals < 0)
    return fail(error, ERROR_FAILED, "cannot wait for signals: %s", g_strerror(errno));
  clients->config->log("Listening on %s://%s/v1/admin", clients->key ? "https" : "http", address);
  g_autoptr(GArray) watched = g_array_new(false, false, sizeof(struct pollfd));
  for (unsigned stops = 0; stops == 0 || (stops == 1 && clients_are_waiting(clients));) {
    g_array_set_size(watched, 1);
    g_array_index(watched, struct pollfd, 0) = (struct pollfd){.fd = signals, .events = POLLIN};
    int milliseconds = clients_prepare(clients, watched);
    poll(&g_array_index(watched, struct pollfd, 0), watched->len, milliseconds);
    stops += take_signals(signals);
    clients->is_closing = stops;
    clients_serve(clients);
  }
  close(signals);
  return true;
}

/* Now, so that a database that cannot be used stops the server from starting. */
static bool prepare_store(Engine *engine, const ServerConfig *config, GError **error) {
  if (!engine_store(engine, STORE_CREATE, error))
    return false;
  config->log("%s the database %s.", store_is_new(engine->store) ? "Created" : "Using",
              store_path(engine->store));
  g_clear_pointer(&engine->store, store_close);
  return true;
}

bool server_run(Engine *engine, const ServerConfig *config, GError **error) {
  g_auto(Clients) clients = {0};
  g_autofree char *address = NULL;
  if (!clients_init(&clients, engine, config, error))
    return false;
  int listener = listener_open(config, &address, error);
  if (listener < 0 || !clients_accept(&clients, listener, error) ||
      !prepare_store(engine, config, error))
    return false;
  return serve(&clients, address, error);
}
