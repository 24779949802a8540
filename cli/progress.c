#include "cli/progress.h"

#include "base/text.h"
#include "cli/print.h"

#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { REDRAW_MICROSECONDS = 100000 };

static gint is_cancelled;

/* Every intent is durable, so leaving at once is as safe as a crash, which the next run mends. */
static void on_signal(G_GNUC_UNUSED int number) {
  static const char first[] =
      "\nCancelling: waiting for the running steps. A second signal exits at once.\n";
  if (g_atomic_int_get(&is_cancelled))
    _exit(EXIT_FAILED);
  g_atomic_int_set(&is_cancelled, true);
  G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, first, sizeof first - 1);
}

static void erase_line(Display *display) {
  if (display->shows_line)
    (void)fputs("\r\033[K", stderr);
  display->shows_line = false;
}

static void draw_line(Display *display, const Progress *progress) {
  struct winsize size = {0};
  long columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
  g_autoptr(GString) line = g_string_new(NULL);
  GHashTableIter each;
  gpointer path;
  g_string_printf(line, "[%zu/%zu]", progress->done, MAX(progress->done, progress->expected));
  for (g_hash_table_iter_init(&each, display->running);
       (long)line->len < columns && g_hash_table_iter_next(&each, &path, NULL);)
    text_append_printable(g_string_append_c(line, ' '), path, strlen(path), false);
  /* No character is wider than it has bytes, so this cannot wrap. */
  if ((long)line->len >= columns)
    g_string_truncate(line, g_utf8_find_prev_char(line->str, line->str + columns) - line->str);
  erase_line(display);
  print_text(stderr, line);
  display->shows_line = true;
  display->next_redraw = g_get_monotonic_time() + REDRAW_MICROSECONDS;
}

/* Steps without effects are over in microseconds, and are only counted. */
static void on_progress(void *data, const Progress *progress) {
  Display *display = data;
  bool is_running = progress->status.phase == PHASE_IN_PROGRESS;
  bool is_news = progress->has_effects || progress->status.phase == PHASE_FAILED;
  if (is_news && display->is_live && is_running) {
    g_hash_table_add(display->running, g_strdup(progress->path));
  } else if (is_news) {
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%-18s  ", status_name(progress->status));
    text_append_printable(line, progress->path, strlen(progress->path), false);
    if (progress->reason)
      append_cell(g_string_append(line, ": "), progress->reason, false);
    g_hash_table_remove(display->running, progress->path);
    erase_line(display);
    print_text(stderr, g_string_append_c(line, '\n'));
  }
  if (display->is_live && (is_news || g_get_monotonic_time() >= display->next_redraw))
    draw_line(display, progress);
}

static void on_notice(void *display, const char *text) {
  erase_line(display);
  print_message("%s", text);
}

static bool on_confirm(void *data, const Plan *plan) {
  Display *display = data;
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *counts = describe_counts(plan->counts, false);
  char answer[16] = "";
  erase_line(display);
  print_diagnostics(display->engine);
  append_plan(text, plan, display->options->show_secrets, is_colourful(stderr));
  g_string_append_printf(text, "\n%s. Go ahead? [y/N] ", counts);
  print_text(stderr, text);
  return fgets(answer, sizeof answer, stdin) &&
         (!g_ascii_strcasecmp(g_strstrip(answer), "y") || !g_ascii_strcasecmp(answer, "yes"));
}

void display_start(Display *display, Engine *engine, const Options *options, Request *request) {
  bool asks = (options->command->takes & TAKES_YES) && !options->yes && isatty(STDIN_FILENO);
  *display = (Display){.engine = engine,
                       .options = options,
                       .is_live = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
                       .next_redraw = g_get_monotonic_time() + REDRAW_MICROSECONDS,
                       .running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  request->observer = (Observer){on_notice, on_progress, asks ? on_confirm : NULL, display};
  request->explains |= asks;
  request->cancel = &is_cancelled;
  struct sigaction action = {.sa_handler =
                                 on_signal}; /* not restarting, so that it ends a prompt */
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

void display_clear(Display *display) {
  erase_line(display);
  g_clear_pointer(&display->running, g_hash_table_unref);
}
