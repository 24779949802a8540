/* A job answers one request in a child process. Jobs wait in a queue, so that any number of
 * clients costs a bounded number of processes and database connections. */
#pragma once

#include "api/child.h"

/* The longest body that a cancellation has. */
enum { SHORT_BODY_BYTES = 64 };

/* Each has a queue of its own, so that slow requests of one class do not hold up the others. */
typedef enum { JOB_READ, JOB_DELETE, JOB_CANCEL, JOB_GUEST, JOB_OTHER, JOB_CLASS_COUNT } JobClass;

typedef struct {
  Engine *engine;
  const ServerConfig *config;
  void (*on_done)(void *owner);
  GQueue open;          /* RequestJob, borrowed; oldest first */
  unsigned children;    /* running processes, including those that have replied */
  uint64_t reserved;    /* bytes, for the large replies of jobs that are not yet freed */
  gint64 last_reserved; /* when, by the monotonic clock */
} RequestJobs;

typedef struct {
  RequestJobs *jobs;
  HttpRequest request;
  JobClass class;
  void *owner;
  ChildLink child;
  size_t reserved; /* its part of the jobs' total */
  GError *refusal; /* why the child's reply is not the answer */
} RequestJob;

/* Queues a job. What the request points to must last until the job is done. */
RequestJob *request_job_new(RequestJobs *jobs, const HttpRequest *request, void *owner);
/* Call these two once the job is done. The reply borrows from the job. */
void request_job_free(RequestJob *job);
bool request_job_reply(const RequestJob *job, HttpReply *reply, GError **error);
/* For a client that has left: finishes an open job, and tells its child. */
void request_job_abort(RequestJob *job);

/* Starts queued jobs, up to the concurrency limit. */
void request_jobs_start(RequestJobs *jobs);
/* Adds the pipes to `watched` (struct pollfd). */
void request_jobs_watch(const RequestJobs *jobs, GArray *watched);
/* Reads the children's replies, and reaps the children that have exited. */
void request_jobs_collect(RequestJobs *jobs);
/* Finishes every open job without waiting for its reply. */
void request_jobs_abandon(RequestJobs *jobs);
