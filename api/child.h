/* Each request is answered by a process of its own, which sends its reply up a pipe and may then
 * carry on with an operation. So operations share nothing, a plugin that crashes takes only its own
 * with it, and stopping the server stops none of them.
 *
 * Forking is safe because the server has one thread, loads no plugin and keeps no database open. */
#pragma once

#include "api/config.h"

typedef struct {
  const char *method;
  const char *origin; /* as in http://host:port */
  const char *target; /* the path and the query, still escaped */
  const GString *body;
} HttpRequest;

typedef struct {
  unsigned status;
  const char *header, *header_value; /* one more than the usual; else empty */
  const char *body;                  /* JSON, or empty */
} HttpReply;

/* In the child. */
typedef struct {
  Engine *engine;
  const ServerConfig *config;
  const gint *cancel; /* set by SIGINT and SIGTERM */
  int pipe;           /* -1 once it has replied */
} Child;

typedef void ChildMain(Child *child, const HttpRequest *request);

/* Gives the pipe's end to read, which does not block; or -1. */
int child_start(ChildMain *run, Engine *engine, const ServerConfig *config,
                const HttpRequest *request, GError **error);
/* Only the first reply counts. */
void child_reply(Child *child, const HttpReply *reply);

/* Adds what has come to `received`, and tells whether that is all. */
bool child_receive(int pipe, GString *received);
/* The reply borrows from `received`. False if the child ended without a whole one. */
bool child_parse_reply(const GString *received, HttpReply *reply);
