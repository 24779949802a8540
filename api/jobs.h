/* A job answers one request in a child process. Jobs wait in a queue, so that any number of
 * clients costs a bounded number of processes and database connections. */
#pragma once

#include "api/child.h"

typedef struct {
  HttpRequest request;
  void *owner;
  int pipe;          /* from the child; -1 before there is one */
  GString *received; /* the reply so far */
  GError *refusal;   /* why no child was started */
} RequestJob;

/* What the request points to must last until the job is done. */
RequestJob *request_job_new(const HttpRequest *request, void *owner);
void request_job_free(RequestJob *job);
/* Call once the job is done. The reply borrows from the job. */
bool request_job_reply(const RequestJob *job, HttpReply *reply, GError **error);

typedef struct {
  Engine *engine;
  const ServerConfig *config;
  void (*on_done)(void *owner);
  GQueue open;       /* RequestJob, borrowed; oldest first */
  unsigned children; /* running processes, including those that have replied */
} RequestJobs;

/* Starts queued jobs, up to the concurrency limit. */
void request_jobs_start(RequestJobs *jobs);
/* Adds the pipes to `watched` (struct pollfd). */
void request_jobs_watch(const RequestJobs *jobs, GArray *watched);
/* Reads the children's replies, and reaps the children that have exited. */
void request_jobs_collect(RequestJobs *jobs);
/* Finishes every open job without waiting for its reply. */
void request_jobs_abandon(RequestJobs *jobs);
