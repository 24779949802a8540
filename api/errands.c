#include "api/errands.h"

#include "api/fault.h"
#include "api/routes.h"

#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_ANSWERING = 16, /* of those that only read, and as many of the rest, which may be slow */
  MOST_CHILDREN = 512,
};

Errand *errand_new(const HttpRequest *request, void *owner) {
  return g_memdup2(&(Errand){*request, owner, -1, g_string_new(NULL), NULL}, sizeof(Errand));
}

void errand_free(Errand *errand) {
  g_string_free(errand->received, true);
  g_clear_error(&errand->refusal);
  g_free(errand);
}

bool errand_reply(const Errand *errand, HttpReply *reply, GError **error) {
  if (errand->refusal)
    return refuse(error, errand->refusal->code, "%s", errand->refusal->message);
  return child_parse_reply(errand->received, reply) ||
         refuse(error, FAULT_INTERNAL, "the process for this request died; see the server's log");
}

static void finish(Errands *errands, GList *link) {
  Errand *errand = link->data;
  if (errand->pipe >= 0)
    close(errand->pipe);
  g_queue_delete_link(&errands->open, link);
  errands->on_done(errand->owner);
}

static bool only_reads(const Errand *errand) { return !strcmp(errand->request.method, "GET"); }

static bool start(Errands *errands, Errand *errand) {
  if (errands->children >= MOST_CHILDREN && !only_reads(errand))
    return refuse(&errand->refusal, FAULT_UNAVAILABLE, "%d operations are running; try again later",
                  MOST_CHILDREN);
  errand->pipe = child_start(routes_answer, errands->engine, errands->config, &errand->request,
                             &errand->refusal);
  errands->children += errand->pipe >= 0;
  return errand->pipe >= 0;
}

void errands_start(Errands *errands) {
  unsigned ahead[2] = {0};
  for (GList *link = errands->open.head, *next; link; link = next) {
    Errand *errand = link->data;
    next = link->next;
    if (ahead[only_reads(errand)]++ < MOST_ANSWERING && errand->pipe < 0 && !start(errands, errand))
      finish(errands, link);
  }
}

void errands_watch(const Errands *errands, GArray *watched) {
  for (const GList *link = errands->open.head; link; link = link->next) {
    struct pollfd entry = {.fd = ((Errand *)link->data)->pipe, .events = POLLIN};
    g_array_append_val(watched, entry);
  }
}

static void reap(Errands *errands) {
  int status;
  for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;) {
    errands->children -= errands->children > 0; /* one may be older than this program */
    if (WIFSIGNALED(status))
      errands->config->log("process %d died: %s", process, g_strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
      errands->config->log("process %d died: exit status %d", process, WEXITSTATUS(status));
  }
}

void errands_collect(Errands *errands) {
  reap(errands);
  for (GList *link = errands->open.head, *next; link; link = next) {
    Errand *errand = link->data;
    next = link->next;
    if (errand->pipe >= 0 && child_receive(errand->pipe, errand->received))
      finish(errands, link);
  }
}

void errands_abandon(Errands *errands) {
  while (errands->open.head)
    finish(errands, errands->open.head);
}
