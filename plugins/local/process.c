/* The group's leader is a watchdog, which reads a pipe that only the engine can write to. However
 * the engine ends, the pipe closes and the watchdog kills the group. The program joins the group
 * before it runs, so it is never unwatched; and the group's number cannot be reused until the
 * watchdog has been reaped. */
#include "plugins/local/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum {
  TICK_MILLISECONDS = 50, /* to notice a cancellation */
  GRACE_SECONDS = 2,      /* between TERM and KILL */
  ERROR_BYTES = 2048,
};

enum { WATCH_OUTPUT, WATCH_ERRORS, WATCH_EXIT, WATCH_COUNT };

typedef struct {
  pid_t group, child; /* 0 before it is started, and once it is reaped */
  int lifeline;
  struct pollfd watched[WATCH_COUNT];
  bool is_being_ended;
  Outcome outcome;
} Process;

typedef struct {
  char *const *argv, *const *environment;
  const char *folder;
  int streams[3]; /* -1 for /dev/null */
  pid_t group;    /* 0 for a new one */
  sigset_t blocked;
} Launch;

void outcome_clear(Outcome *outcome) {
  g_string_free(outcome->output, true);
  g_string_free(outcome->errors, true);
}

static void shut(int *fd) {
  if (*fd >= 0)
    close(*fd);
  *fd = -1;
}

static int spawn(pid_t *pid, const Launch *launch) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; i++)
    if (launch->streams[i] < 0)
      posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    else
      posix_spawn_file_actions_adddup2(&actions, launch->streams[i], i);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);
  posix_spawn_file_actions_addchdir_np(&actions, launch->folder);

  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setpgroup(&attributes, launch->group);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &launch->blocked);

  int error =
      posix_spawn(pid, launch->argv[0], &actions, &attributes, launch->argv, launch->environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/* Signals meant for the program reach it too. It starts with them blocked, and ignores them in
 * case the shell unblocks them. */
static int start_watchdog(Process *process) {
  static char *const argv[] = {
      SHELL, "-c", "trap '' HUP INT QUIT TERM USR1 USR2 TSTP TTIN TTOU; read _; kill -s KILL 0",
      "hearth-watchdog", NULL};
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) < 0)
    return errno;
  g_auto(Descriptor) reading = ends[0];
  process->lifeline = ends[1];
  Launch launch = {argv, (char *[]){NULL}, "/", .streams = {reading, -1, -1}};
  sigfillset(&launch.blocked);
  return spawn(&process->group, &launch);
}

static int watch_pipe(struct pollfd *watched) {
  int ends[2] = {-1, -1};
  if (pipe2(ends, O_CLOEXEC) == 0)
    watched->fd = ends[0];
  return ends[1];
}

static int start_program(Process *process, Launch *launch) {
  g_auto(Descriptor) output = watch_pipe(&process->watched[WATCH_OUTPUT]);
  g_auto(Descriptor) errors = output < 0 ? -1 : watch_pipe(&process->watched[WATCH_ERRORS]);
  if (errors < 0)
    return errno;
  launch->streams[STDOUT_FILENO] = output;
  launch->streams[STDERR_FILENO] = errors;
  launch->group = process->group;
  sigemptyset(&launch->blocked);
  int error = spawn(&process->child, launch);
  if (!error) /* where the kernel has no pidfd, the exit is seen at the next tick */
    process->watched[WATCH_EXIT].fd = (int)syscall(SYS_pidfd_open, process->child, 0);
  return error;
}

static size_t read_stream(Process *process, int stream) {
  Outcome *outcome = &process->outcome;
  char block[65536];
  ssize_t size = read(process->watched[stream].fd, block, sizeof block);
  if (size <= 0) {
    shut(&process->watched[stream].fd);
    return 0;
  }
  if (stream == WATCH_OUTPUT) {
    ssize_t room = (OUTPUT_MEBIBYTES << 20) - (ssize_t)outcome->output->len;
    g_string_append_len(outcome->output, block, MIN(size, room));
    outcome->is_output_cut |= size > room;
  } else if (g_string_append_len(outcome->errors, block, size)->len > ERROR_BYTES) {
    g_string_erase(outcome->errors, 0, (ssize_t)outcome->errors->len - ERROR_BYTES);
  }
  return size;
}

/* Only what is there now: a process that has left the group may write on forever. */
static void drain(Process *process, int stream) {
  int left = 0;
  ioctl(process->watched[stream].fd, FIONREAD, &left);
  while (left > 0 && process->watched[stream].fd >= 0)
    left -= (int)read_stream(process, stream);
}

static void note_ending(Process *process, Ending ending, int code) {
  if (process->is_being_ended)
    return;
  process->outcome.ending = ending;
  process->outcome.code = code;
}

static void begin_ending(Process *process, Ending reason) {
  note_ending(process, reason, 0);
  process->is_being_ended = true;
  kill(-process->group, SIGTERM);
  kill(-process->group, SIGCONT);
}

static void notice_child(Process *process) {
  int status;
  pid_t changed = waitpid(process->child, &status, WNOHANG | WUNTRACED);
  if (!changed)
    return;
  if (changed > 0 && WIFSTOPPED(status)) {
    if (WSTOPSIG(status) == SIGTTIN || WSTOPSIG(status) == SIGTTOU)
      begin_ending(process, ENDED_BY_TERMINAL);
    return;
  }
  if (changed < 0)
    note_ending(process, ENDED_BY_ERROR, errno);
  else if (WIFEXITED(status))
    note_ending(process, ENDED_BY_EXIT, WEXITSTATUS(status));
  else
    note_ending(process, ENDED_BY_SIGNAL, WTERMSIG(status));
  process->child = 0;
  shut(&process->watched[WATCH_EXIT].fd);
}

static void await_news(Process *process) {
  if (poll(process->watched, WATCH_COUNT, TICK_MILLISECONDS) > 0)
    for (int stream = WATCH_OUTPUT; stream <= WATCH_ERRORS; stream++)
      if (process->watched[stream].revents)
        read_stream(process, stream);
  if (process->child)
    notice_child(process);
}

static double now(void) { return (double)g_get_monotonic_time() / G_USEC_PER_SEC; }

static void supervise(Process *process, HearthCall *call, double deadline) {
  while (process->child && !process->is_being_ended) {
    if (host->cancelled(call))
      begin_ending(process, ENDED_BY_CANCEL);
    else if (now() >= deadline)
      begin_ending(process, ENDED_BY_TIMEOUT);
    else
      await_news(process);
  }
  /* A shell dies at once; its children, which hold the pipes, get their time to clear up. */
  deadline = now() + GRACE_SECONDS;
  while (process->is_being_ended && now() < deadline &&
         (process->child || process->watched[WATCH_OUTPUT].fd >= 0 ||
          process->watched[WATCH_ERRORS].fd >= 0))
    await_news(process);
}

static void kill_and_reap(pid_t pid) {
  if (pid && kill(pid, SIGKILL) == 0)
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}

static void finish(Process *process) {
  if (process->group)
    kill(-process->group, SIGKILL);
  kill_and_reap(process->child); /* it may have left the group */
  kill_and_reap(process->group);
  drain(process, WATCH_OUTPUT);
  drain(process, WATCH_ERRORS);
  for (int i = 0; i < WATCH_COUNT; i++)
    shut(&process->watched[i].fd);
  shut(&process->lifeline);
}

Outcome process_run(HearthCall *call, char *const *argv, char *const *environment,
                    const char *folder, double seconds) {
  Process process = {.lifeline = -1,
                     .watched = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}},
                     .outcome = {.output = g_string_new(NULL), .errors = g_string_new(NULL)}};
  int error = start_watchdog(&process);
  if (!error)
    error = start_program(&process, &(Launch){argv, environment, folder, .streams = {-1}});
  if (error)
    note_ending(&process, ENDED_BY_ERROR, error);
  else
    supervise(&process, call, now() + seconds);
  finish(&process);
  return process.outcome;
}
