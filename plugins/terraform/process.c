/* Each process has a monitor thread that starts it, drains its output, and reaps it. With
 * PR_SET_PDEATHSIG the kernel kills the process when that thread ends, so no provider outlives
 * hearth. */
#include "plugins/terraform/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not a secret: it tells a provider that it was not started by hand. */
#define COOKIE "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2"

enum {
  KEPT_BYTES = 2048,       /* of each stream */
  LONGEST_TMPDIR = 48,     /* a socket's path has room for 107 bytes */
  TICK_MILLISECONDS = 100, /* to notice the end, where the kernel has no pidfd */
  SMALL_PROGRAM_BYTES = 64 << 20,
};

enum { WATCH_OUTPUT, WATCH_ERRORS, WATCH_EXIT, WATCH_COUNT };

struct Process {
  char *program, *folder, *scratch;
  GStrv environment;
  GThread *monitor;
  GMutex mutex; /* guards all below */
  GCond changed;
  pid_t pid; /* 0 before it starts, and once it is reaped */
  bool has_ended, is_killed;
  int status;
  GError *spawn_error;
  GString *output, *errors;
};

static bool is_passed_on(const char *name) {
  static const char *const always[] = {"HOME", "PATH", "SSL_CERT_DIR", "SSL_CERT_FILE", NULL};
  const char *list = g_getenv("HEARTH_PROVIDER_ENV");
  g_auto(GStrv) patterns = g_strsplit(list ? list : "", ":", 0);
  for (char **pattern = patterns; *pattern; pattern++)
    if (g_pattern_match_simple(*pattern, name))
      return true;
  return g_strv_contains(always, name);
}

static bool is_boolean_word(const char *value) {
  static const char *const words[] = {"",      "0",   "1",  "t",  "f",   "true",
                                      "false", "yes", "no", "on", "off", NULL};
  g_autofree char *word = g_ascii_strdown(value, -1);
  return g_strv_contains(words, word);
}

char *process_environment_key(void) {
  g_auto(GStrv) names = g_listenv();
  qsort(names, g_strv_length(names), sizeof *names, compare_strings);
  GString *key = g_string_new(NULL);
  for (char **name = names; *name; name++)
    if (is_passed_on(*name))
      g_string_append_printf(key, "%s=%s\n", *name,
                             is_boolean_word(g_getenv(*name)) ? g_getenv(*name) : "*");
  return g_string_free(key, false);
}

/* A small provider spends a third of its time in garbage collection, so it gets a higher GOGC. A
 * large one already has a heap of hundreds of megabytes, which must not grow. */
static bool is_small_program(const char *program) {
  struct stat status;
  return stat(program, &status) == 0 && status.st_size < SMALL_PROGRAM_BYTES;
}

static GStrv make_environment(const char *provider, const char *program, const char *scratch) {
  g_auto(GStrv) names = g_listenv();
  GStrv environment = NULL;
  /* A client certificate would make the provider insist on TLS. */
  for (char **name = names; *name; name++)
    if (is_passed_on(*name) && !g_str_equal(*name, "PLUGIN_CLIENT_CERT"))
      environment = g_environ_setenv(environment, *name, g_getenv(*name), true);

  /* Providers log everything by default, secrets included. */
  g_autofree char *capitals = g_strdelimit(g_ascii_strup(provider, -1), "-", '_');
  g_autofree char *own_log = g_strconcat("TF_LOG_PROVIDER_", capitals, NULL);
  const char *const settings[][2] = {{"TF_PLUGIN_MAGIC_COOKIE", COOKIE},
                                     {"PLUGIN_PROTOCOL_VERSIONS", "5,6"},
                                     {"TMPDIR", scratch},
                                     {"TF_LOG_SDK", "off"},
                                     {own_log, "off"}};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    environment = g_environ_setenv(environment, settings[i][0], settings[i][1], true);
  return is_small_program(program) ? g_environ_setenv(environment, "GOGC", "800", false)
                                   : environment;
}

/* In the child, between fork and exec. */
static void tie_to_parent(gpointer parent) {
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (setpgid(0, 0) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 ||
      getppid() != GPOINTER_TO_INT(parent))
    _exit(EXIT_FAILURE);
}

static bool spawn(Process *process, struct pollfd *watched) {
  char *argv[] = {process->program, NULL};
  if (!g_spawn_async_with_pipes(process->folder, argv, process->environment,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, tie_to_parent,
                                GINT_TO_POINTER(getpid()), &process->pid, NULL,
                                &watched[WATCH_OUTPUT].fd, &watched[WATCH_ERRORS].fd,
                                &process->spawn_error))
    return false;
  fcntl(watched[WATCH_OUTPUT].fd, F_SETFL, O_NONBLOCK);
  fcntl(watched[WATCH_ERRORS].fd, F_SETFL, O_NONBLOCK);
  watched[WATCH_EXIT].fd = (int)syscall(SYS_pidfd_open, process->pid, 0);
  return true;
}

/* Where Go's report of a crash begins. */
static const char *find_panic(const char *text) {
  for (const char *line = text; line; line = strchr(line, '\n'), line += line != NULL)
    if (g_str_has_prefix(line, "panic: ") || g_str_has_prefix(line, "fatal error: "))
      return line;
  return NULL;
}

/* Keeps the start of a panic, or else the last lines. It cuts at a line break, since part of a
 * secret would escape masking. */
static void trim_errors(GString *errors) {
  const char *start = find_panic(errors->str);
  if (!start && errors->len > KEPT_BYTES)
    start = strchr(errors->str + errors->len - KEPT_BYTES, '\n');
  if (start || errors->len > KEPT_BYTES)
    g_string_erase(errors, 0, start ? start - errors->str : -1);
  g_string_truncate(errors, KEPT_BYTES);
}

/* Gives whether there may be more to read at once. */
static bool read_stream(Process *process, struct pollfd *watched, int stream) {
  char block[65536];
  ssize_t size = watched[stream].fd < 0 ? -1 : read(watched[stream].fd, block, sizeof block);
  if (size == 0) {
    close(watched[stream].fd);
    watched[stream].fd = -1;
  } else if (size > 0 && stream == WATCH_ERRORS) {
    trim_errors(g_string_append_len(process->errors, block, size));
  } else if (size > 0) {
    g_string_truncate(g_string_append_len(process->output, block, size), KEPT_BYTES);
    g_cond_broadcast(&process->changed);
  }
  return size > 0;
}

/* Does not reap it, so that its process group id cannot be reused before the group is killed. */
static bool has_exited(pid_t pid) {
  siginfo_t info = {0};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid;
}

static void watch(Process *process, struct pollfd *watched) {
  for (bool is_over = process->is_killed; !is_over;) {
    g_mutex_unlock(&process->mutex);
    poll(watched, WATCH_COUNT, watched[WATCH_EXIT].fd < 0 ? TICK_MILLISECONDS : -1);
    g_mutex_lock(&process->mutex);
    is_over = has_exited(process->pid);
    read_stream(process, watched, WATCH_OUTPUT);
    read_stream(process, watched, WATCH_ERRORS);
  }
  kill(-process->pid, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(process->pid, &process->status, 0));
  process->pid = 0;
}

static gpointer run_monitor(gpointer data) {
  Process *process = data;
  struct pollfd watched[WATCH_COUNT] = {{-1, POLLIN, 0}, {-1, POLLIN, 0}, {-1, POLLIN, 0}};
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&process->mutex);
  if (spawn(process, watched))
    watch(process, watched);
  for (int i = 0; i < WATCH_COUNT; i++)
    if (watched[i].fd >= 0)
      close(watched[i].fd);
  process->has_ended = true;
  g_cond_broadcast(&process->changed);
  return NULL;
}

Process *process_start(const char *provider, const char *program, const char *folder,
                       GError **error) {
  const char *temporary = g_get_tmp_dir();
  if (strlen(temporary) > LONGEST_TMPDIR || !g_path_is_absolute(temporary))
    temporary = "/tmp";
  /* Its mode is all that keeps other users from the provider's socket. */
  g_autofree char *scratch = g_build_filename(temporary, "hearth-provider-XXXXXX", NULL);
  if (!g_mkdtemp_full(scratch, 0700))
    return refuse(error, "no folder can be made in %s: %s", temporary, g_strerror(errno));

  Process *process = g_new(Process, 1);
  *process = (Process){.program = g_strdup(program),
                       .folder = g_strdup(folder),
                       .scratch = g_strdup(scratch),
                       .environment = make_environment(provider, program, scratch),
                       .output = g_string_new(NULL),
                       .errors = g_string_new(NULL)};
  g_mutex_init(&process->mutex);
  g_cond_init(&process->changed);
  process->monitor = g_thread_new("provider", run_monitor, process);
  return process;
}

void process_kill(Process *process) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&process->mutex);
  process->is_killed = true;
  if (process->pid)
    kill(process->pid, SIGKILL);
}

void process_free(Process *process) {
  process_kill(process);
  g_thread_join(process->monitor);
  remove_tree(process->scratch);
  g_free(process->program);
  g_free(process->folder);
  g_free(process->scratch);
  g_strfreev(process->environment);
  g_mutex_clear(&process->mutex);
  g_cond_clear(&process->changed);
  g_clear_error(&process->spawn_error);
  g_string_free(process->output, true);
  g_string_free(process->errors, true);
  g_free(process);
}

static gint64 time_in(double seconds) {
  return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

char *process_await_handshake(Process *process, double seconds) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&process->mutex);
  gint64 deadline = time_in(seconds);
  const char *end;
  while (!(end = strchr(process->output->str, '\n')))
    if (process->has_ended || !g_cond_wait_until(&process->changed, &process->mutex, deadline))
      return NULL;
  return g_strndup(process->output->str, end - process->output->str);
}

bool process_await_end(Process *process, double seconds) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&process->mutex);
  gint64 deadline = time_in(seconds);
  while (!process->has_ended && g_get_monotonic_time() < deadline)
    g_cond_wait_until(&process->changed, &process->mutex, deadline);
  return process->has_ended;
}

char *process_describe_end(Process *process) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&process->mutex);
  if (process->spawn_error)
    return g_strdup_printf("could not be started: %s", process->spawn_error->message);
  g_autofree char *words = g_strdup(process->errors->str);
  if (process->errors->len == KEPT_BYTES && strchr(words, '\n'))
    *strrchr(words, '\n') = '\0';
  const char *colon = *g_strstrip(words) ? ":\n" : "";
  if (WIFSIGNALED(process->status))
    return g_strdup_printf("was killed by signal %d%s%s", WTERMSIG(process->status), colon, words);
  return g_strdup_printf("ended with status %d%s%s", WEXITSTATUS(process->status), colon, words);
}
