#include "plugins/local/sessions.h"

#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static bool holds(const GArray *ids, pid_t id) {
  for (guint i = 0; i < ids->len; i++)
    if (g_array_index(ids, pid_t, i) == id)
      return true;
  return false;
}

/* 0 at the end. */
static pid_t next_process(GDir *proc) {
  for (const char *name; proc && (name = g_dir_read_name(proc));)
    if (g_ascii_isdigit(*name))
      return (pid_t)g_ascii_strtoll(name, NULL, 10);
  return 0;
}

/* 0 if it has none, or has gone. The line starts "PID (NAME) STATE PARENT". */
static pid_t parent_of(pid_t process) {
  g_autofree char *path = g_strdup_printf("/proc/%d/stat", process);
  g_autofree char *line = NULL;
  const char *name_end = g_file_get_contents(path, &line, NULL, NULL) ? strrchr(line, ')') : NULL;
  return name_end ? (pid_t)g_ascii_strtoll(name_end + strlen(") S"), NULL, 10) : 0;
}

void sessions_add_descendants(GArray *sessions) {
  for (guint known = 0; known < sessions->len;) {
    known = sessions->len;
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (pid_t process; (process = next_process(proc));) {
      /* A descendant leaves a session only by becoming the leader of a new one. */
      pid_t parent = getsid(process) == process ? parent_of(process) : 0;
      if (parent && holds(sessions, getsid(parent)) && !holds(sessions, process))
        g_array_append_val(sessions, process);
    }
  }
}

static void signal_once(pid_t group, int signal, GArray *signalled) {
  if (group <= 1 || holds(signalled, group)) /* -1 would stand for every process */
    return;
  g_array_append_val(signalled, group);
  kill(-group, signal);
}

/* By groups, so that a fork cannot slip past. The leaders' own groups need no /proc. */
static void signal_groups(const GArray *sessions, int signal, GArray *signalled) {
  for (guint i = 0; i < sessions->len; i++)
    signal_once(g_array_index(sessions, pid_t, i), signal, signalled);
  g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
  for (pid_t process; (process = next_process(proc));)
    if (holds(sessions, getsid(process)))
      signal_once(getpgid(process), signal, signalled);
}

void sessions_signal(const GArray *sessions, int signal) {
  g_autoptr(GArray) signalled = g_array_new(false, false, sizeof(pid_t));
  signal_groups(sessions, signal, signalled);
}

void sessions_kill(const GArray *sessions) {
  const int most_rounds = 100; /* a process that we may not kill can go on making groups */
  g_autoptr(GArray) killed = g_array_new(false, false, sizeof(pid_t));
  guint earlier = sessions->len;
  for (int round = 0; round < most_rounds; round++, earlier = killed->len) {
    signal_groups(sessions, SIGKILL, killed);
    if (killed->len == earlier)
      return;
  }
}
