/* Each request is answered by a process of its own, which sends its reply up a pipe and may then
 * carry on with an operation. So operations share nothing, a plugin that crashes takes only its own
 * with it, and stopping the server stops none of them.
 *
 * Forking is safe because the server has one thread, loads no plugin and keeps no database open. */
#pragma once

#include "api/config.h"

#include <sys/types.h>

typedef struct {
  const char *method;
  const char *origin; /* as in http://host:port */
  const char *target; /* the path and the query, still escaped */
  const GString *body;
  const char *token;  /* nullable */
  bool is_from_guest; /* then it needs a resource's token, not the server's */
} HttpRequest;

/* The target with any guest's credential removed. */
char *target_for_log(const char *target);

typedef struct {
  unsigned status;
  const char *header, *header_value; /* one extra header, or empty */
  const char *body;                  /* JSON, XML or empty */
} HttpReply;

/* In the child. */
typedef struct {
  Engine *engine;
  const ServerConfig *config;
  const gint *cancel; /* set by SIGINT and SIGTERM */
  int pipe;           /* -1 once it has replied */
} Child;

typedef void ChildMain(Child *child, const HttpRequest *request);

/* A child exits at once if its client leaves, until it calls this or replies. */
void child_outlive_client(void);
/* Only the first reply counts. */
void child_reply(Child *child, const HttpReply *reply);

/* The server's side of a child. */
typedef struct {
  pid_t process; /* 0 before it is started, and once it is reaped */
  int pipe;      /* does not block; -1 if it is not open */
  size_t length; /* of the reply; 0 until the child has announced it */
  size_t received;
  char *reply;
} ChildLink;

bool child_start(ChildLink *link, ChildMain *run, Engine *engine, const ServerConfig *config,
                 const HttpRequest *request, GError **error);
/* Tells the child that its client has left. */
void child_hang_up(const ChildLink *link);

/* Each reads what has come, and is false while there is more to wait for. The length comes first,
 * so that the server can decide whether it has room. */
bool child_receive_length(ChildLink *link);
bool child_receive_reply(ChildLink *link);
/* The reply borrows from `link`. False if the child ended without a whole one. */
bool child_parse_reply(const ChildLink *link, HttpReply *reply);
