/* `hearth watch`: its signals, and a line for each event. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/json.h"
#include "cli/print.h"
#include "cli/signals.h"
#include "core/watch/watch.h"

#include <signal.h>

typedef struct {
  const Options *options;
  size_t counts[WATCH_EVENT_KINDS];
} Log;

static char *format_time(int64_t milliseconds) {
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(milliseconds / 1000);
  g_autofree char *seconds = g_date_time_format(time, "%FT%T");
  return g_strdup_printf("%s.%03dZ", seconds, (int)(milliseconds % 1000));
}

static void append_json(GString *line, const WatchEvent *event, bool reveals) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "time", value_string_take(format_time(event->time)));
  builder_set(&fields, "event", value_string(watch_event_names[event->kind]));
  builder_set(&fields, "path", value_ref(event->path));
  builder_set(&fields, "reason", value_ref(event->reason));
  builder_set(&fields, "changes", event->changes ? value_ref(event->changes) : value_empty_list());
  g_autoptr(Value) map = builder_map(&fields);
  json_append(line, map, JSON_SPACED | (reveals ? 0 : JSON_MASKED));
}

static void append_words(GString *line, const WatchEvent *event, const Options *options) {
  g_autofree char *time = format_time(event->time);
  g_autoptr(Value) stack = value_string(options_argument(options, 0));
  g_string_append_printf(line, "%s  %-9s  ", time, watch_event_names[event->kind]);
  append_cell(line, event->path->length ? event->path : stack, false);
  if (event->reason)
    append_cell(g_string_append(line, ": "), event->reason, options->show_secrets);
}

static void print_event(void *data, const WatchEvent *event) {
  Log *log = data;
  g_autoptr(GString) line = g_string_new(NULL);
  log->counts[event->kind]++;
  if (log->options->format == OUTPUT_JSON)
    append_json(line, event, log->options->show_secrets);
  else
    append_words(line, event, log->options);
  print_text(stdout, g_string_append_c(line, '\n'));
}

static void print_notice(G_GNUC_UNUSED void *log, const char *text) {
  print_message("hearth: %s", text);
}

static const char *find_misuse(const Options *options) {
  bool tunes_contention = options->contention_interval > 0 || options->max_contentions;
  if (options->exit_code && !options->once)
    return "--exit-code needs --once";
  if (options->once && options->resync > 0)
    return "--once reads everything once, so it takes no --resync";
  return tunes_contention && (options->once || options->detect_only)
             ? "--contention-interval and --max-contentions have no effect with --once or "
               "--detect-only"
             : NULL;
}

ExitStatus run_watch(Engine *engine, const Options *options, GError **error) {
  const char *misuse = find_misuse(options);
  if (misuse) {
    fail(error, ERROR_INVALID, "%s", misuse);
    return EXIT_USAGE;
  }
  const gint *is_stopped = stop_on_signal("", SA_RESTART);
  Log log = {options, {0}};
  WatchRequest request = {.stack = options_argument(options, 0),
                          .by = options_authorship(options),
                          .detects_only = options->detect_only,
                          .once = options->once,
                          .resync = options->resync,
                          .contention_interval = options->contention_interval,
                          .max_contentions = options->max_contentions,
                          .stop = is_stopped,
                          .report = print_event,
                          .notice = print_notice,
                          .data = &log};
  if (!watch_run(engine, &request, error))
    return EXIT_FAILED;
  if (options->once && (log.counts[WATCH_FAILED] || g_atomic_int_get(is_stopped))) {
    fail(error, ERROR_FAILED, "the pass %s",
         log.counts[WATCH_FAILED] ? "had failures" : "was cancelled");
    return EXIT_FAILED;
  }
  return options->exit_code && log.counts[WATCH_DRIFTED] ? EXIT_CHANGES : EXIT_DONE;
}
