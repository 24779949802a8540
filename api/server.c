#include "api/server.h"

#include "api/clients.h"
#include "api/listener.h"
#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Drains the signalfd, and returns the number of SIGINTs and SIGTERMs. */
static unsigned count_stop_signals(int signals) {
  unsigned count = 0;
  for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;)
    count += info.ssi_signo != SIGCHLD;
  return count;
}

/* After one stop signal it finishes the pending replies. A second one stops it at once. */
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
  clients->address = address;
  if (!clients->config->is_for_guests)
    clients->config->log("Listening on %s://%s/v1/admin", clients->key ? "https" : "http", address);
  g_autoptr(GArray) watched = g_array_new(false, false, sizeof(struct pollfd));
  for (unsigned stops = 0; stops == 0 || (stops == 1 && clients_are_waiting(clients));) {
    g_array_set_size(watched, 1);
    g_array_index(watched, struct pollfd, 0) = (struct pollfd){.fd = signals, .events = POLLIN};
    int milliseconds = clients_prepare(clients, watched);
    poll(&g_array_index(watched, struct pollfd, 0), watched->len, milliseconds);
    stops += count_stop_signals(signals);
    clients->is_closing = stops;
    clients_serve(clients);
  }
  close(signals);
  return true;
}

/* Opens the database once at start-up, so that an unusable one is reported at once. */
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

/* In a session of its own, so that Ctrl-C, which only cancels a run, leaves it listening. */
G_GNUC_NORETURN static void listen_for_guests(Engine *engine, const ServerConfig *config,
                                              int listener, const char *address, pid_t parent) {
  g_autoptr(GError) error = NULL;
  Clients clients;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() == parent && clients_init(&clients, engine, config, &error) &&
      clients_accept(&clients, listener, &error))
    serve(&clients, address, &error);
  if (error)
    config->log("The listener for guests has failed: %s", error->message);
  _exit(error ? EXIT_FAILURE : EXIT_SUCCESS);
}

bool guest_listener_start(GuestListener *listener, Engine *engine, const ServerConfig *config,
                          GError **error) {
  CallSettings *settings = &engine->config.settings;
  g_autofree char *address = NULL;
  int fd = listener_open(config, &address, error);
  if (fd < 0)
    return false;
  if (!settings->signal_url &&
      (g_str_has_prefix(address, "0.0.0.0:") || g_str_has_prefix(address, "[::]:"))) {
    close(fd);
    return fail(error, ERROR_INVALID,
                "--signal-listen %s is a wildcard address, so give --signal-url too",
                config->listen);
  }
  if (!settings->signal_url)
    settings->signal_url = listener->url = g_strconcat("http://", address, NULL);
  pid_t parent = getpid();
  (void)fflush(NULL);
  listener->process = fork();
  if (!listener->process)
    listen_for_guests(engine, config, fd, address, parent);
  int cause = errno;
  close(fd);
  config->log("Listening for guests on %s.", address);
  return listener->process > 0 ||
         fail(error, ERROR_FAILED, "cannot start a process: %s", g_strerror(cause));
}

/* The run may end on a guest's signal before that is answered, so give the listener time to reply.
 */
void guest_listener_stop(GuestListener *listener) {
  const gulong microseconds = 10000;
  const int most_rounds = 200;
  if (listener->process > 0 && waitpid(listener->process, NULL, WNOHANG) == 0) {
    kill(listener->process, SIGTERM);
    for (int i = 0; i < most_rounds && waitpid(listener->process, NULL, WNOHANG) == 0; i++)
      g_usleep(microseconds);
  }
  g_free(listener->url);
}
