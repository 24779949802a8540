/* The HTTP connections: reading requests within bounds, and passing on the children's replies. */
#pragma once

#include "api/guard.h"
#include "api/jobs.h"

#include <poll.h>

typedef struct {
  Engine *engine;
  const ServerConfig *config;
  Guard guard;
  RequestJobs jobs;
  char *certificate, *key; /* PEM; nullable */
  const char *address;     /* the listening address */
  struct MHD_Daemon *daemon;
  GPtrArray *all;    /* Client */
  uint64_t buffered; /* bytes of bodies */
  gint64 last_tick;  /* when the clients' deadlines were last checked */
  bool is_closing;   /* new requests are refused */
} Clients;

/* Reads the token, the certificate and the key. */
bool clients_init(Clients *clients, Engine *engine, const ServerConfig *config, GError **error);
/* Takes over the socket. */
bool clients_accept(Clients *clients, int listener, GError **error);
void clients_clear(Clients *clients);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Clients, clients_clear)

/* Adds what to wait on to `watched` (struct pollfd), and gives for how many milliseconds. */
int clients_prepare(const Clients *clients, GArray *watched);
/* Does whatever can be done without waiting. */
void clients_serve(Clients *clients);
/* Whether any accepted request is still waiting for its reply. */
bool clients_are_waiting(const Clients *clients);
