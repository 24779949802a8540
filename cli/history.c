/* hearth events, history and diff */
#include "cli/commands.h"

#include "base/json.h"
#include "cli/preview.h"
#include "cli/print.h"
#include "cli/results.h"
#include "cli/signals.h"
#include "cli/times.h"
#include "core/inspect/events.h"
#include "core/inspect/inspect.h"

#include <poll.h>
#include <unistd.h>

/* An event from before a move between stacks is prefixed with its old stack's name. */
static Value *path_of_event(const Options *options, const Value *row) {
  const char *asked = options_argument(options, 0);
  const char *stack = value_text(value_get(row, "stack"));
  const Value *path = value_get(row, "path");
  g_autofree char *own = g_strconcat(stack, "/", NULL);
  if (!path->length)
    return value_string_take(g_strdup_printf("(%s)", stack));
  return g_str_has_prefix(asked, own) || !strchr(asked, '/')
             ? value_ref(path)
             : value_string_take(g_strdup_printf("(%s) %s", stack, value_text(path)));
}

static void append_cells(GString *out, const Value *row, const char *const *keys, bool reveals) {
  for (const char *gap = ""; *keys; keys++) {
    if (value_is_absent(value_get(row, *keys)))
      continue;
    append_cell(g_string_append(out, gap), value_get(row, *keys), reveals);
    gap = "  ";
  }
}

static const char *const event_columns[] = {"time", "path", "status", "status_reason", NULL};

static void print_event_lines(const Options *options, const Value *events) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < events->length; i++) {
    if (options->format == OUTPUT_JSON)
      json_append(text, value_item(events, i),
                  JSON_SPACED | (options->show_secrets ? 0 : JSON_MASKED));
    else
      append_cells(text, value_item(events, i), event_columns, options->show_secrets);
    g_string_append_c(text, '\n');
  }
  print_text(stdout, text);
}

/* Sleeps between polls. Returns false once the reader has closed standard output. */
static bool pause_while_read(void) {
  const int milliseconds = 200;
  return poll(&(struct pollfd){.fd = STDOUT_FILENO}, 1, milliseconds) <= 0;
}

ExitStatus run_events(Engine *engine, const Options *options, GError **error) {
  g_auto(EventFeed) feed = {.path = options_argument(options, 0), .since = options->since};
  if (!options->follow)
    return present(options,
                   for_table(options, event_feed_read(&feed, engine, error), "path", path_of_event),
                   event_columns);
  const gint *is_stopped = stop_on_signal("", 0);
  do {
    g_autoptr(Value) events =
        for_table(options, event_feed_read(&feed, engine, error), "path", path_of_event);
    if (!events)
      return EXIT_FAILED;
    print_event_lines(options, events);
  } while (!feed.is_deleted && pause_while_read() && !g_atomic_int_get(is_stopped));
  return EXIT_DONE;
}

static Value *steps_of_deployment(G_GNUC_UNUSED const Options *options, const Value *row) {
  const Value *counts = value_get(row, "steps");
  return value_count(counts) ? value_string_take(describe_stored_counts(counts)) : value_null();
}

static Value *short_commit(G_GNUC_UNUSED const Options *options, const Value *row) {
  const Value *commit = value_get(row, "commit");
  return value_is(commit, VALUE_STRING)
             ? value_string_take(
                   g_strdup_printf("%.8s%s", value_text(commit),
                                   value_is_true(value_get(row, "dirty")) ? "-dirty" : ""))
             : value_null();
}

static ExitStatus list_deployments(Engine *engine, const Options *options, GError **error) {
  static const char *const columns[] = {"stack",   "number",        "started", "command",
                                        "status",  "steps",         "actor",   "commit",
                                        "message", "status_reason", NULL};
  const char *stack = options_argument(options, 0);
  Value *rows =
      for_table(options, inspect_history(engine, stack, error), "steps", steps_of_deployment);
  if (rows && !rows->length && options->format == OUTPUT_TEXT)
    print_message("There is no history yet.");
  return present(options, for_table(options, rows, "commit", short_commit),
                 columns + (stack != NULL));
}

static void print_deployment(const Options *options, const Value *deployment) {
  static const char *const keys[] = {"stack",         "number",  "command",  "status",
                                     "status_reason", "started", "finished", "actor",
                                     "message",       "commit",  "dirty",    "options"};
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
    if (value_is_truthy(value_get(deployment, keys[i])))
      builder_set(&fields, keys[i], value_ref(value_get(deployment, keys[i])));
  g_autoptr(Value) heading = builder_map(&fields);
  g_autoptr(GString) text = g_string_new("\n");
  const Value *steps = value_get(deployment, "steps");
  print_outline(heading, options->show_secrets);
  append_stored_steps(text, steps, text_style(options));
  print_text(stdout, steps->length ? text : g_string_append(text, "No steps.\n"));
}

ExitStatus run_history(Engine *engine, const Options *options, GError **error) {
  When when;
  if (!options_argument(options, 1))
    return list_deployments(engine, options, error);
  if (!when_parse(options_argument(options, 1), "N", &when, error))
    return EXIT_USAGE;
  Value *deployment = inspect_deployment(engine, options_argument(options, 0), when, error);
  if (!deployment || options->format == OUTPUT_JSON)
    return present(options, deployment, NULL);
  print_deployment(options, deployment);
  value_unref(deployment);
  return EXIT_DONE;
}

ExitStatus run_diff(Engine *engine, const Options *options, GError **error) {
  When from, to = {0};
  if (!when_parse(options_argument(options, 1), "N", &from, error) ||
      (options_argument(options, 2) && !when_parse(options_argument(options, 2), "M", &to, error)))
    return EXIT_USAGE;
  Value *diff = inspect_diff(engine, options_argument(options, 0), from, to, error);
  if (!diff || options->format == OUTPUT_JSON)
    return present(options, diff, NULL);
  g_autoptr(GString) text = g_string_new(NULL);
  append_stored_steps(text, value_get(diff, "steps"), text_style(options));
  append_review(g_string_append(text, text->len ? "\n" : ""), diff, text_style(options));
  g_string_truncate(text, text->len - (text->len > 0)); /* the blank line after the last part */
  print_text(stdout, text->len ? text : g_string_append(text, "No differences.\n"));
  value_unref(diff);
  return EXIT_DONE;
}
