/* hearth signal, and the URL that guests are told. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/preview.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "core/guests/pauses.h"
#include "core/inspect/locate.h"
#include "core/operations/signal.h"
#include "templates/registry.h"

/* It ends up unquoted in guests' shell scripts. */
char *read_signal_url(const char *given, GError **error) {
  static const char form[] =
      "\\Ahttps?://([A-Za-z0-9._-]+|\\[[0-9A-Fa-f:.]+\\])(:[0-9]+)?(/[A-Za-z0-9._~/-]*)?\\z";
  if (!g_regex_match_simple(form, given, 0, 0))
    return fail_null(error, ERROR_INVALID,
                     "--signal-url takes a plain URL, as in http://192.0.2.1:8000, with no user, "
                     "query or special characters");
  return g_strndup(given, strlen(given) - g_str_has_suffix(given, "/"));
}

static bool clear_hook(Engine *engine, const char *path, const char *hook, GError **error) {
  g_autofree char *name = root_name_of(path);
  g_auto(Location) root = {0};
  if (!g_strv_contains(&hook_names[HOOK_PRE_CREATE], hook)) {
    g_autofree char *names = g_strjoinv(", ", (char **)&hook_names[HOOK_PRE_CREATE]);
    return fail(error, ERROR_INVALID, "--clear-hook takes one of %s", names);
  }
  if (!strchr(path, '/'))
    return fail(error, ERROR_INVALID, "%s is a stack; name the resource that is paused", path);
  return location_find(&root, engine, name, error) &&
         pause_clear(engine->store, &root.root->row, strchr(path, '/') + 1, hook, error);
}

static Value *read_data(const Options *options, GError **error) {
  Value *data = json_parse(options->data, strlen(options->data), &options->limits, error);
  if (!data)
    g_prefix_error(error, "--data: ");
  else if (data->kind != VALUE_MAP)
    fail(error, ERROR_INVALID, "--data: a signal must be a map, not %s", text_kind(data));
  return data;
}

static bool send_signal(Engine *engine, const Options *options, Outcome *outcome, GError **error) {
  const char *path = options_argument(options, 0);
  g_autoptr(Value) data = options->data ? read_data(options, error) : NULL;
  g_auto(Location) location = {0};
  if ((options->data && !value_is(data, VALUE_MAP)) ||
      !location_find(&location, engine, path, error) || !location_need_resource(&location, error))
    return false;
  Request request = {.options.policies = options->policies,
                     .lock_timeout = options->lock_timeout,
                     .by = options_authorship(options)};
  g_auto(Display) display;
  display_start(&display, engine, options, &request);
  bool ok = signal_deliver(engine, &request, &location.instance->row, data, outcome, error);
  if (!ok)
    g_prefix_error(error, "%s: ", path);
  return ok;
}

ExitStatus run_signal(Engine *engine, const Options *options, GError **error) {
  const char *path = options_argument(options, 0);
  g_auto(Outcome) outcome = {0};
  if (options->hook && options->data) {
    fail(error, ERROR_INVALID, "give one of --data and --clear-hook");
    return EXIT_USAGE;
  }
  if (!engine_store(engine, STORE_WRITE, error) ||
      !(options->hook ? clear_hook(engine, path, options->hook, error)
                      : send_signal(engine, options, &outcome, error)))
    return EXIT_FAILED;
  g_autoptr(Value) result =
      value_map_of("path", value_string(path), "counts", counts_to_value(outcome.counts), NULL);
  g_autofree char *counts = describe_counts(outcome.counts, true);
  if (options->format == OUTPUT_JSON)
    print_json(result, false);
  else if (outcome.has_begun)
    printf("Scaled (%s).\n", counts);
  else
    printf("%s\n", options->hook ? "The hook is cleared." : "The signal is delivered.");
  return EXIT_DONE;
}
