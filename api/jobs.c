#include "api/jobs.h"

#include "api/fault.h"
#include "api/routes.h"
#include "base/json.h"

#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_ANSWERING = 16,          /* of each class */
  SMALL_REPLY_BYTES = 64 << 10, /* the limit on connections bounds these well enough */
  BUFFERED_REPLIES = 4,         /* times the largest body, over all clients */
  SECONDS_TO_AWAIT_ROOM = 2,
};

/* At the limit, the server must still accept the requests that end running operations. */
static const unsigned most_children[JOB_CLASS_COUNT] = {[JOB_OTHER] = 512,
                                                        [JOB_DELETE] = 768,
                                                        [JOB_CANCEL] = 1024,
                                                        [JOB_GUEST] = 1024,
                                                        [JOB_READ] = UINT_MAX};

static bool asks_to_cancel(const GString *text) {
  g_autoptr(Value) body = text->len <= SHORT_BODY_BYTES
                              ? json_parse(text->str, text->len, &default_limits, NULL)
                              : NULL;
  return value_get(body, "cancel_update") || value_get(body, "cancel_without_rollback");
}

static JobClass class_of(const HttpRequest *request) {
  if (request->is_from_guest)
    return JOB_GUEST;
  if (!strcmp(request->method, "GET"))
    return JOB_READ;
  if (!strcmp(request->method, "DELETE"))
    return JOB_DELETE;
  return asks_to_cancel(request->body) ? JOB_CANCEL : JOB_OTHER;
}

RequestJob *request_job_new(RequestJobs *jobs, const HttpRequest *request, void *owner) {
  RequestJob *job = g_new(RequestJob, 1);
  *job = (RequestJob){jobs, *request, class_of(request), owner, .child.pipe = -1};
  g_queue_push_tail(&jobs->open, job);
  return job;
}

void request_job_free(RequestJob *job) {
  job->jobs->reserved -= job->reserved;
  g_free(job->child.reply);
  g_clear_error(&job->refusal);
  g_free(job);
}

bool request_job_reply(const RequestJob *job, HttpReply *reply, GError **error) {
  if (job->refusal)
    return refuse(error, job->refusal->code, "%s", job->refusal->message);
  return child_parse_reply(&job->child, reply) ||
         refuse(error, FAULT_INTERNAL, "the process for this request died; see the server's log");
}

static void finish(RequestJobs *jobs, GList *link) {
  RequestJob *job = link->data;
  if (job->child.pipe >= 0)
    close(job->child.pipe);
  g_queue_delete_link(&jobs->open, link);
  jobs->on_done(job->owner);
}

void request_job_abort(RequestJob *job) {
  refuse(&job->refusal, FAULT_UNAVAILABLE, "the client closed the connection before the reply");
  child_hang_up(&job->child);
  finish(job->jobs, g_queue_find(&job->jobs->open, job));
}

static bool start(RequestJobs *jobs, RequestJob *job) {
  if (jobs->children >= most_children[job->class])
    return refuse(&job->refusal, FAULT_UNAVAILABLE, "%u operations are running; try again later",
                  jobs->children);
  bool has_started = child_start(&job->child, routes_answer, jobs->engine, jobs->config,
                                 &job->request, &job->refusal);
  jobs->children += has_started;
  return has_started;
}

void request_jobs_start(RequestJobs *jobs) {
  unsigned ahead[JOB_CLASS_COUNT] = {0};
  for (GList *link = jobs->open.head, *next; link; link = next) {
    RequestJob *job = link->data;
    next = link->next;
    if (ahead[job->class]++ < MOST_ANSWERING && job->child.pipe < 0 && !start(jobs, job))
      finish(jobs, link);
  }
}

static bool needs_room(const RequestJob *job) {
  return job->child.length > SMALL_REPLY_BYTES && !job->reserved;
}

/* A reply that is larger than the whole budget goes alone. */
static bool has_room(const RequestJobs *jobs, const RequestJob *job) {
  uint64_t budget = BUFFERED_REPLIES * engine_limits(jobs->engine)->file_bytes;
  return !jobs->reserved || jobs->reserved + job->child.length <= budget;
}

void request_jobs_watch(const RequestJobs *jobs, GArray *watched) {
  for (const GList *link = jobs->open.head; link; link = link->next) {
    const RequestJob *job = link->data;
    struct pollfd entry = {.fd = job->child.pipe, .events = POLLIN};
    if (!needs_room(job) || has_room(jobs, job))
      g_array_append_val(watched, entry);
  }
}

/* The pid may now be reused, so it must never be signalled again. */
static void forget_process(const RequestJobs *jobs, pid_t process) {
  for (const GList *link = jobs->open.head; link; link = link->next) {
    RequestJob *job = link->data;
    if (job->child.process == process)
      job->child.process = 0;
  }
}

static void reap(RequestJobs *jobs) {
  int status;
  for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
    jobs->children -= jobs->children > 0; /* a child may be inherited across exec */
    forget_process(jobs, process);
    if (WIFSIGNALED(status))
      jobs->config->log("process %d died: %s", process, g_strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
      jobs->config->log("process %d died: exit status %d", process, WEXITSTATUS(status));
  }
}

/* Tells whether the job is done. A large reply waits for room while other clients are taking
 * theirs. Once they have stalled it is refused, so that it does not hold up its queue. */
static bool receive(RequestJobs *jobs, RequestJob *job) {
  if (!child_receive_length(&job->child))
    return false;
  gint64 now = g_get_monotonic_time();
  if (needs_room(job) && has_room(jobs, job)) {
    job->reserved = job->child.length;
    jobs->reserved += job->reserved;
    jobs->last_reserved = now;
  }
  if (!needs_room(job))
    return child_receive_reply(&job->child);
  if (now - jobs->last_reserved < SECONDS_TO_AWAIT_ROOM * G_TIME_SPAN_SECOND)
    return false;
  refuse(&job->refusal, FAULT_UNAVAILABLE, "too many large replies are still unread; try again");
  return true;
}

void request_jobs_collect(RequestJobs *jobs) {
  reap(jobs);
  for (GList *link = jobs->open.head, *next; link; link = next) {
    RequestJob *job = link->data;
    next = link->next;
    if (job->child.pipe >= 0 && receive(jobs, job))
      finish(jobs, link);
  }
}

void request_jobs_abandon(RequestJobs *jobs) {
  while (jobs->open.head)
    finish(jobs, jobs->open.head);
}
