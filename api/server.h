/* Heat's Orchestration API, version 1. */
#pragma once

#include "api/config.h"

/* Serves until SIGINT or SIGTERM. Operations that are running then go on. The engine has opened no
 * store and loaded no plugin. */
bool server_run(Engine *engine, const ServerConfig *config, GError **error);

/* A process that offers only the guests' routes, and ends with this one. */
typedef struct {
  pid_t process;
  char *url;
} GuestListener;

/* Before any thread is started, and as for server_run(). Unless the engine has a signal URL, that
 * becomes the listener's own. */
bool guest_listener_start(GuestListener *listener, Engine *engine, const ServerConfig *config,
                          GError **error);
void guest_listener_stop(GuestListener *listener);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GuestListener, guest_listener_stop)
