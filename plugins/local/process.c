/* A program runs in a session of its own, so that it is found even if it makes new process groups,
 * as `timeout` does. The session's leader is a shell that waits for the program, because `setsid`
 * does not wait for its command when it is a leader itself. The session's number cannot be reused
 * until that shell has been reaped.
 *
 * Outside the session, a watchdog reads a pipe that only the engine keeps open. However the engine
 * ends, the pipe closes and the watchdog kills the session. The leader writes its number to that
 * pipe before it starts the program, so the program is never unwatched. */
#include "plugins/local/process.h"

#include "plugins/local/sessions.h"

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

enum { LIFELINE_FILENO = 3, STREAM_COUNT };

#define SIGNALS_TO_OUTLAST "HUP INT QUIT ALRM TERM USR1 USR2"

/* A trap, unlike an ignored signal, is not inherited. */
static const char leader_script[] =
    "trap : " SIGNALS_TO_OUTLAST "; echo $$ >&3 || exit; exec 3>&-; \"$@\"; exit $?";

/* After its name, a process's stat has its state, parent, group and session. Another round follows
 * any that found something, in case that had just made a group. */
static const char watchdog_script[] =
    "trap '' " SIGNALS_TO_OUTLAST "; read -r session || exit; read -r _\n"
    "kill -s KILL -- -$session\n"
    "for round in 1 2 3 4 5; do\n"
    "  found=\n"
    "  for file in /proc/[0-9]*/stat; do\n"
    "    read -r line <$file && set -- ${line##*) } && [ \"$4\" = $session ] && [ $1 != Z ] &&\n"
    "      kill -s KILL -- -$3 && found=yes\n"
    "  done\n"
    "  [ $found ] || exit\n"
    "done";

typedef struct {
  pid_t watchdog, leader; /* 0 before it is started */
  GArray *sessions;       /* the leader's, and any that its descendants have started */
  int lifeline;
  struct pollfd watched[WATCH_COUNT];
  bool is_running, is_being_ended;
  Outcome outcome;
} Process;

typedef struct {
  char *const *argv, *const *environment;
  const char *folder;
  int streams[STREAM_COUNT]; /* -1 for /dev/null */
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
  for (int i = 0; i < STREAM_COUNT; i++)
    if (launch->streams[i] < 0)
      posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    else
      posix_spawn_file_actions_adddup2(&actions, launch->streams[i], i);
  posix_spawn_file_actions_addclosefrom_np(&actions, STREAM_COUNT);
  posix_spawn_file_actions_addchdir_np(&actions, launch->folder);

  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &launch->blocked);

  int error =
      posix_spawn(pid, launch->argv[0], &actions, &attributes, launch->argv, launch->environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/* A signal to all of a service's processes reaches it too. It starts with them blocked, and ignores
 * them in case the shell unblocks them. */
static int start_watchdog(Process *process) {
  static char *const argv[] = {SHELL, "-c", (char *)watchdog_script, "hearth-watchdog", NULL};
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) < 0)
    return errno;
  g_auto(Descriptor) reading = ends[0];
  process->lifeline = ends[1];
  Launch launch = {argv, (char *[]){NULL}, "/", .streams = {reading, -1, -1, -1}};
  sigfillset(&launch.blocked);
  return spawn(&process->watchdog, &launch);
}

static int watch_pipe(struct pollfd *watched) {
  int ends[2] = {-1, -1};
  if (pipe2(ends, O_CLOEXEC) == 0)
    watched->fd = ends[0];
  return ends[1];
}

static int start_program(Process *process, char *const *argv, char *const *environment,
                         const char *folder) {
  g_auto(Descriptor) output = watch_pipe(&process->watched[WATCH_OUTPUT]);
  g_auto(Descriptor) errors = output < 0 ? -1 : watch_pipe(&process->watched[WATCH_ERRORS]);
  if (errors < 0)
    return errno;
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  g_strv_builder_add_many(words, SHELL, "-c", leader_script, "sh", NULL);
  g_strv_builder_addv(words, (const char **)argv);
  g_auto(GStrv) leader_argv = g_strv_builder_end(words);
  Launch launch = {leader_argv, environment, folder, .streams = {-1, output, errors}};
  launch.streams[LIFELINE_FILENO] = process->lifeline;
  sigemptyset(&launch.blocked);
  int error = spawn(&process->leader, &launch);
  if (error)
    return error;
  process->is_running = true;
  g_array_append_val(process->sessions, process->leader);
  /* Where the kernel has no pidfd, the exit is seen at the next tick. */
  process->watched[WATCH_EXIT].fd = (int)syscall(SYS_pidfd_open, process->leader, 0);
  return 0;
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
  sessions_add_descendants(process->sessions);
  sessions_signal(process->sessions, SIGTERM);
  sessions_signal(process->sessions, SIGCONT);
}

static void notice_exit(Process *process) {
  siginfo_t info = {0};
  if (waitid(P_PID, process->leader, &info, WEXITED | WNOHANG | WNOWAIT) < 0)
    note_ending(process, ENDED_BY_ERROR, errno);
  else if (info.si_pid)
    note_ending(process, info.si_code == CLD_EXITED ? ENDED_BY_EXIT : ENDED_BY_SIGNAL,
                info.si_status);
  else
    return;
  process->is_running = false;
  shut(&process->watched[WATCH_EXIT].fd);
}

static void poll_once(Process *process) {
  if (poll(process->watched, WATCH_COUNT, TICK_MILLISECONDS) > 0)
    for (int stream = WATCH_OUTPUT; stream <= WATCH_ERRORS; stream++)
      if (process->watched[stream].revents)
        read_stream(process, stream);
  if (process->is_running)
    notice_exit(process);
}

static double now(void) { return (double)g_get_monotonic_time() / G_USEC_PER_SEC; }

static void supervise(Process *process, HearthCall *call, double deadline) {
  while (process->is_running && !process->is_being_ended) {
    if (host->cancelled(call))
      begin_ending(process, ENDED_BY_CANCEL);
    else if (now() >= deadline)
      begin_ending(process, ENDED_BY_TIMEOUT);
    else
      poll_once(process);
  }
  /* A shell dies at once; its children, which hold the pipes, get their time to clear up. */
  deadline = now() + GRACE_SECONDS;
  while (process->is_being_ended && now() < deadline &&
         (process->is_running || process->watched[WATCH_OUTPUT].fd >= 0 ||
          process->watched[WATCH_ERRORS].fd >= 0))
    poll_once(process);
}

static void kill_and_reap(pid_t pid) {
  if (pid && kill(pid, SIGKILL) == 0)
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}

static void finish(Process *process) {
  sessions_kill(process->sessions);
  g_array_unref(process->sessions);
  kill_and_reap(process->watchdog);
  kill_and_reap(process->leader);
  drain(process, WATCH_OUTPUT);
  drain(process, WATCH_ERRORS);
  for (int i = 0; i < WATCH_COUNT; i++)
    shut(&process->watched[i].fd);
  shut(&process->lifeline);
}

Outcome process_run(HearthCall *call, char *const *argv, char *const *environment,
                    const char *folder, double seconds) {
  Process process = {.sessions = g_array_new(false, false, sizeof(pid_t)),
                     .lifeline = -1,
                     .watched = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}},
                     .outcome = {.output = g_string_new(NULL), .errors = g_string_new(NULL)}};
  int error = start_watchdog(&process);
  if (!error)
    error = start_program(&process, argv, environment, folder);
  if (error)
    note_ending(&process, ENDED_BY_ERROR, error);
  else
    supervise(&process, call, now() + seconds);
  finish(&process);
  return process.outcome;
}
