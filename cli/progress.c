#include "cli/progress.h"

#include "base/json.h"
#include "base/text.h"
#include "cli/preview.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "core/inspect/inspect.h"

#include <string.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { REDRAW_MICROSECONDS = 200000 };

static void erase_line(Display *display) {
  if (display->shows_line)
    (void)fputs(ERASE_LINE, stderr);
  display->shows_line = false;
}

static void draw_line(Display *display) {
  size_t known = terminal_columns(stderr);
  size_t columns = known ? known : 80;
  int seconds = (int)((g_get_monotonic_time() - display->started) / G_USEC_PER_SEC);
  g_autoptr(GString) line = g_string_new(NULL);
  GHashTableIter each;
  gpointer path;
  g_string_printf(line, "%d:%02d", seconds / 60, seconds % 60);
  if (display->done || display->expected)
    g_string_append_printf(line, " [%zu/%zu]", display->done,
                           MAX(display->done, display->expected));
  else
    g_string_append(line, " working");
  for (g_hash_table_iter_init(&each, display->running);
       line->len < columns && g_hash_table_iter_next(&each, &path, NULL);)
    text_append_printable(g_string_append_c(line, ' '), path, strlen(path), false);
  /* No character is wider than it has bytes, so this cannot wrap. */
  if (line->len >= columns)
    g_string_truncate(line, g_utf8_find_prev_char(line->str, line->str + columns) - line->str);
  print_text(stderr, g_string_prepend(line, ERASE_LINE));
  display->shows_line = true;
}

/* A thread of its own, because the engine says nothing while it plans or waits for a step. */
static gpointer tick(gpointer data) {
  Display *display = data;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&display->lock);
  while (!display->has_ended)
    if (!g_cond_wait_until(&display->ending, &display->lock,
                           g_get_monotonic_time() + REDRAW_MICROSECONDS) &&
        !display->has_ended)
      draw_line(display);
  return NULL;
}

/* Steps without effects are over in microseconds, and are only counted. */
static void on_progress(void *data, const Progress *progress) {
  Display *display = data;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&display->lock);
  display->done = progress->done;
  display->expected = progress->expected;
  bool waits = progress->status.phase == PHASE_IN_PROGRESS && progress->reason;
  if (!progress->has_effects && progress->status.phase != PHASE_FAILED && !waits)
    return;
  if (display->ticker && progress->status.phase == PHASE_IN_PROGRESS && !waits) {
    g_hash_table_add(display->running, g_strdup(progress->path));
    return;
  }
  g_autoptr(GString) line = g_string_new(NULL);
  g_string_printf(line, "%-18s  ", status_name(progress->status));
  text_append_printable(line, progress->path, strlen(progress->path), false);
  if (progress->reason)
    append_cell(g_string_append(line, ": "), progress->reason, display->options->show_secrets);
  if (progress->status.phase != PHASE_IN_PROGRESS)
    g_hash_table_remove(display->running, progress->path);
  erase_line(display);
  print_text(stderr, g_string_append_c(line, '\n'));
}

static void on_notice(void *data, const char *text) {
  Display *display = data;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&display->lock);
  erase_line(display);
  print_message("%s", text);
}

/* The question must be seen, even if standard error goes to a log. */
static void ask(const GString *question) {
  FILE *terminal = isatty(STDERR_FILENO) ? NULL : fopen("/dev/stdin", "ae");
  print_text(terminal ? terminal : stderr, question);
  if (terminal)
    (void)fclose(terminal);
}

/* The caller holds the display's lock. */
static bool ask_yes_or_no(Display *display, GString *question) {
  char answer[16] = "";
  ask(g_string_append(question, "? [y/N] "));
  bool is_answered = fgets(answer, sizeof answer, stdin);
  display->started = g_get_monotonic_time();
  g_strstrip(answer);
  return is_answered && (!g_ascii_strcasecmp(answer, "y") || !g_ascii_strcasecmp(answer, "yes"));
}

static bool on_confirm(void *data, const Plan *plan) {
  Display *display = data;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&display->lock);
  g_autoptr(GString) text = g_string_new(NULL);
  g_autofree char *counts = describe_counts(plan->counts, false);
  erase_line(display);
  print_diagnostics(display->engine);
  append_plan(text, plan, (TextStyle){display->options->show_secrets, is_colourful(stderr)});
  g_string_append_printf(text, "\n%s. Go ahead", counts);
  return ask_yes_or_no(display, text);
}

static bool on_question(void *data, const char *question) {
  Display *display = data;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&display->lock);
  g_autoptr(GString) text = g_string_new(NULL);
  erase_line(display);
  text_append_printable(text, question, strlen(question), false);
  return ask_yes_or_no(display, text);
}

/* Empties the builder. */
static void print_event(const Display *display, Builder *fields) {
  g_autoptr(GString) line = g_string_new(NULL);
  builder_set(fields, "time", text_time(now_milliseconds()));
  g_autoptr(Value) event = builder_map(fields);
  json_append(line, event,
              JSON_SPACED | JSON_ASCII | (display->options->show_secrets ? 0 : JSON_MASKED));
  print_text(stderr, g_string_append_c(line, '\n'));
}

static void on_progress_as_json(void *display, const Progress *progress) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "path", value_string(progress->path));
  builder_set(&fields, "status", value_string(status_name(progress->status)));
  builder_set(&fields, "status_reason", value_ref(progress->reason));
  builder_set(&fields, "done", value_integer((int64_t)progress->done));
  builder_set(&fields, "expected", value_integer((int64_t)MAX(progress->done, progress->expected)));
  print_event(display, &fields);
}

static void on_notice_as_json(void *display, const char *text) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "notice", value_string_take(g_utf8_make_valid(text, -1)));
  print_event(display, &fields);
}

void display_start(Display *display, Engine *engine, const Options *options, Request *request) {
  bool asks = (options->command->takes & TAKES_YES) && !options->yes && isatty(STDIN_FILENO);
  *display = (Display){.engine = engine,
                       .options = options,
                       .started = g_get_monotonic_time(),
                       .running = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  g_mutex_init(&display->lock);
  g_cond_init(&display->ending);
  bool is_json = !g_strcmp0(options->progress, "json");
  if (is_terminal(stderr) && !is_json && !options->verbose) /* a log would break into its line */
    display->ticker = g_thread_try_new("progress", tick, display, NULL);
  request->observer = (Observer){.notice = is_json ? on_notice_as_json : on_notice,
                                 .progress = is_json ? on_progress_as_json : on_progress,
                                 .confirm = asks ? on_confirm : NULL,
                                 .agree = asks ? on_question : NULL,
                                 .wants_all_events = is_json,
                                 .data = display};
  request->explains |= asks;
  /* Without SA_RESTART, so that a signal ends the wait for an answer. */
  request->cancel = stop_on_signal(
      "\nCancelling: waiting for the running steps. A second signal exits at once.\n", 0);
}

void display_clear(Display *display) {
  g_mutex_lock(&display->lock);
  display->has_ended = true;
  g_cond_signal(&display->ending);
  g_mutex_unlock(&display->lock);
  g_clear_pointer(&display->ticker, g_thread_join);
  erase_line(display);
  g_cond_clear(&display->ending);
  g_mutex_clear(&display->lock);
  g_clear_pointer(&display->running, g_hash_table_unref);
}
