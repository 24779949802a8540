#include "api/child.h"

#include "api/fault.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static gint is_cancelled;

static void on_signal(G_GNUC_UNUSED int number) { g_atomic_int_set(&is_cancelled, true); }

/* It leaves the server's terminal and sockets behind. Gives the pipe's new number. */
static int detach(int pipe) {
  const int kept = STDERR_FILENO + 1;
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigset_t none;
  setsid();
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  dup3(pipe, kept, O_CLOEXEC);
  closefrom(kept + 1);
  return kept;
}

int child_start(ChildMain *run, Engine *engine, const ServerConfig *config,
                const HttpRequest *request, GError **error) {
  int ends[2];
  (void)fflush(NULL);
  bool has_pipe = pipe2(ends, O_CLOEXEC) == 0;
  pid_t process = has_pipe ? fork() : -1;
  if (process == 0) {
    run(&(Child){engine, config, &is_cancelled, detach(ends[1])}, request);
    exit(EXIT_SUCCESS);
  }
  if (process < 0)
    refuse(error, FAULT_UNAVAILABLE, "cannot start a process: %s", g_strerror(errno));
  if (!has_pipe)
    return -1;
  close(ends[1]);
  if (process > 0 && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0)
    return ends[0];
  close(ends[0]);
  return -1;
}

/* The four parts, each ended by a NUL, which none of them holds. */
void child_reply(Child *child, const HttpReply *reply) {
  FILE *pipe = child->pipe < 0 ? NULL : fdopen(child->pipe, "w");
  child->pipe = -1;
  if (!pipe)
    return;
  (void)fprintf(pipe, "%u%c%s%c%s%c%s%c", reply->status, 0, reply->header, 0, reply->header_value,
                0, reply->body, 0);
  (void)fclose(pipe);
}

bool child_receive(int pipe, GString *received) {
  char block[1 << 16];
  ssize_t length;
  while ((length = read(pipe, block, sizeof block)) > 0)
    g_string_append_len(received, block, length);
  return length == 0 || (errno != EAGAIN && errno != EINTR);
}

bool child_parse_reply(const GString *received, HttpReply *reply) {
  const char *parts[4];
  size_t at = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    parts[i] = received->str + at;
    at += strlen(parts[i]) + 1;
    if (at > received->len)
      return false;
  }
  *reply = (HttpReply){g_ascii_strtoull(parts[0], NULL, 10), parts[1], parts[2], parts[3]};
  return true;
}
