#include "cli/signals.h"

#include "cli/options.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static gint is_stopped;
static const char *first_notice;

/* Every intent is stored, so exiting at once is as safe as a crash: the next run recovers. */
static void on_signal(G_GNUC_UNUSED int number) {
  if (g_atomic_int_get(&is_stopped))
    _exit(EXIT_FAILED);
  g_atomic_int_set(&is_stopped, true);
  if (*first_notice) {
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, first_notice, strlen(first_notice));
  }
}

const gint *stop_on_signal(const char *notice, int flags) {
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags};
  first_notice = notice;
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
  return &is_stopped;
}
