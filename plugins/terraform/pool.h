/* The running processes of one provider. A process can be configured only once, so there is one for
 * each combination of settings and folder, and it serves every resource that has that. */
#pragma once

#include "plugins/terraform/client.h"

/* The texts are borrowed, and last forever. */
typedef struct {
  const char *provider, *path, *fingerprint;
  bool needs_schema_call; /* it works only once it has been asked for its schemas */
} Program;

typedef struct Pool Pool;

typedef struct {
  Client *client;
  GMutex configuring; /* guards the next */
  bool is_configured;
  char *folder;
  GBytes *settings; /* NULL until its first user with settings; then it never changes */
  /* The pool's own: */
  unsigned users;
  gint64 last_used;
} Server;

/* Takes `spare` (nullable), which runs in the current folder. */
Pool *pool_new(const Program *program, Client *spare);
/* Returns a process for these settings and folder, which the caller configures if it is new. NULL
 * `settings` accepts any process in the folder; with `folder` NULL too, any process. */
Server *pool_take(Pool *pool, HearthCall *call, GBytes *settings, const char *folder,
                  GError **error);
/* With `discards`, the process is not reused. */
void pool_return(Pool *pool, Server *server, bool discards);
/* Ends the processes that nobody is using. */
void pool_empty(Pool *pool);
