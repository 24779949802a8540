/* Requests that have been read, on their way through a child and back. They wait their turn, so
 * that a crowd of clients costs a bounded number of processes and database connections. */
#pragma once

#include "api/child.h"

typedef struct {
  HttpRequest request;
  void *owner;
  int pipe;          /* from the child; -1 before there is one */
  GString *received; /* what it has sent */
  GError *refusal;   /* why there is to be no child */
} Errand;

/* What the request points to must last until the errand is done. */
Errand *errand_new(const HttpRequest *request, void *owner);
void errand_free(Errand *errand);
/* Once it is done. The reply borrows from it. */
bool errand_reply(const Errand *errand, HttpReply *reply, GError **error);

typedef struct {
  Engine *engine;
  const ServerConfig *config;
  void (*on_done)(void *owner);
  GQueue open;       /* Errand, borrowed; oldest first */
  unsigned children; /* that are running, also those that have replied */
} Errands;

/* Starts those whose turn has come. */
void errands_start(Errands *errands);
/* Adds the pipes to `watched` (struct pollfd). */
void errands_watch(const Errands *errands, GArray *watched);
/* Takes what the children have sent, and buries those that have ended. */
void errands_collect(Errands *errands);
/* Calls them all done, as they are. */
void errands_abandon(Errands *errands);
