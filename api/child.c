#include "api/child.h"

#include "api/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static gint is_cancelled, outlives_client;

static void on_signal(G_GNUC_UNUSED int number) { g_atomic_int_set(&is_cancelled, true); }

static void on_hangup(G_GNUC_UNUSED int number) {
  if (!g_atomic_int_get(&outlives_client))
    _exit(EXIT_SUCCESS);
}

void child_outlive_client(void) { g_atomic_int_set(&outlives_client, true); }

/* Drops the server's terminal and sockets. Returns the pipe's new descriptor. */
static int detach(int pipe) {
  const int kept = STDERR_FILENO + 1;
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigset_t none;
  setsid();
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_hangup, .sa_flags = SA_RESTART}, NULL);
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  dup3(pipe, kept, O_CLOEXEC);
  closefrom(kept + 1);
  return kept;
}

/* The child starts with signals blocked, so that none comes before its handler. */
static pid_t fork_blocked(void) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  pid_t process = fork();
  if (process)
    sigprocmask(SIG_SETMASK, &before, NULL);
  return process;
}

bool child_start(ChildLink *link, ChildMain *run, Engine *engine, const ServerConfig *config,
                 const HttpRequest *request, GError **error) {
  int ends[2];
  (void)fflush(NULL);
  bool has_pipe = pipe2(ends, O_CLOEXEC) == 0;
  pid_t process = has_pipe && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0 ? fork_blocked() : -1;
  if (process == 0) {
    run(&(Child){engine, config, &is_cancelled, detach(ends[1])}, request);
    exit(EXIT_SUCCESS);
  }
  if (process < 0)
    refuse(error, FAULT_UNAVAILABLE, "cannot start a process: %s", g_strerror(errno));
  if (!has_pipe)
    return false;
  close(ends[1]);
  if (process < 0)
    close(ends[0]);
  else
    *link = (ChildLink){.process = process, .pipe = ends[0]};
  return process > 0;
}

void child_hang_up(const ChildLink *link) {
  if (link->process)
    kill(link->process, SIGHUP);
}

/* The length, and then the four parts, each ended by a NUL, which none of them holds. */
void child_reply(Child *child, const HttpReply *reply) {
  FILE *pipe = child->pipe < 0 ? NULL : fdopen(child->pipe, "w");
  child->pipe = -1;
  child_outlive_client();
  if (!pipe)
    return;
  g_autofree char *status = g_strdup_printf("%u", reply->status);
  const char *parts[] = {status, reply->header, reply->header_value, reply->body};
  size_t length = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    length += strlen(parts[i]) + 1;
  (void)fwrite(&length, sizeof length, 1, pipe);
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    (void)fwrite(parts[i], strlen(parts[i]) + 1, 1, pipe);
  (void)fclose(pipe);
}

/* The length starts the child's first write to the pipe, so it arrives in one piece. */
bool child_receive_length(ChildLink *link) {
  return link->length || read(link->pipe, &link->length, sizeof link->length) >= 0 ||
         errno != EAGAIN;
}

bool child_receive_reply(ChildLink *link) {
  if (!link->reply)
    link->reply = g_malloc(link->length);
  while (link->received < link->length) {
    ssize_t size = read(link->pipe, link->reply + link->received, link->length - link->received);
    if (size <= 0)
      return size == 0 || errno != EAGAIN;
    link->received += size;
  }
  return true;
}

bool child_parse_reply(const ChildLink *link, HttpReply *reply) {
  const char *parts[4] = {link->reply};
  if (!link->length || link->received < link->length)
    return false;
  for (size_t i = 1; i < G_N_ELEMENTS(parts); i++)
    parts[i] = strchr(parts[i - 1], '\0') + 1;
  *reply = (HttpReply){g_ascii_strtoull(parts[0], NULL, 10), parts[1], parts[2], parts[3]};
  return true;
}

char *target_for_log(const char *target) {
  return strstr(target, "Signature") ? g_strndup(target, strcspn(target, "?")) : g_strdup(target);
}
