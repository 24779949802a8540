#include "api/jobs.h"

#include "api/fault.h"
#include "api/routes.h"

#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_ANSWERING = 16, /* GET requests at once, and as many others, which may be slow */
  MOST_CHILDREN = 512,
};

RequestJob *request_job_new(const HttpRequest *request, void *owner) {
  return g_memdup2(&(RequestJob){*request, owner, -1, g_string_new(NULL), NULL},
                   sizeof(RequestJob));
}

void request_job_free(RequestJob *job) {
  g_string_free(job->received, true);
  g_clear_error(&job->refusal);
  g_free(job);
}

bool request_job_reply(const RequestJob *job, HttpReply *reply, GError **error) {
  if (job->refusal)
    return refuse(error, job->refusal->code, "%s", job->refusal->message);
  return child_parse_reply(job->received, reply) ||
         refuse(error, FAULT_INTERNAL, "the process for this request died; see the server's log");
}

static void finish(RequestJobs *jobs, GList *link) {
  RequestJob *job = link->data;
  if (job->pipe >= 0)
    close(job->pipe);
  g_queue_delete_link(&jobs->open, link);
  jobs->on_done(job->owner);
}

static bool only_reads(const RequestJob *job) { return !strcmp(job->request.method, "GET"); }

static bool start(RequestJobs *jobs, RequestJob *job) {
  if (jobs->children >= MOST_CHILDREN && !only_reads(job))
    return refuse(&job->refusal, FAULT_UNAVAILABLE, "%d operations are running; try again later",
                  MOST_CHILDREN);
  job->pipe = child_start(routes_answer, jobs->engine, jobs->config, &job->request, &job->refusal);
  jobs->children += job->pipe >= 0;
  return job->pipe >= 0;
}

void request_jobs_start(RequestJobs *jobs) {
  unsigned ahead[2] = {0};
  for (GList *link = jobs->open.head, *next; link; link = next) {
    RequestJob *job = link->data;
    next = link->next;
    if (ahead[only_reads(job)]++ < MOST_ANSWERING && job->pipe < 0 && !start(jobs, job))
      finish(jobs, link);
  }
}

void request_jobs_watch(const RequestJobs *jobs, GArray *watched) {
  for (const GList *link = jobs->open.head; link; link = link->next) {
    struct pollfd entry = {.fd = ((RequestJob *)link->data)->pipe, .events = POLLIN};
    g_array_append_val(watched, entry);
  }
}

static void reap(RequestJobs *jobs) {
  int status;
  for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
    jobs->children -= jobs->children > 0; /* a child may be inherited across exec */
    if (WIFSIGNALED(status))
      jobs->config->log("process %d died: %s", process, g_strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
      jobs->config->log("process %d died: exit status %d", process, WEXITSTATUS(status));
  }
}

void request_jobs_collect(RequestJobs *jobs) {
  reap(jobs);
  for (GList *link = jobs->open.head, *next; link; link = next) {
    RequestJob *job = link->data;
    next = link->next;
    if (job->pipe >= 0 && child_receive(job->pipe, job->received))
      finish(jobs, link);
  }
}

void request_jobs_abandon(RequestJobs *jobs) {
  while (jobs->open.head)
    finish(jobs, jobs->open.head);
}
