/* hearth metadata and hearth cancel, which reach a stack even while it is being deployed. */
#include "core/inspect/control.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/results.h"
#include "core/inspect/inspect.h"

static Value *set_metadata(Engine *engine, const Options *options, GError **error) {
  g_autoptr(Value) metadata =
      json_parse(options->set, strlen(options->set), &options->limits, error);
  if (!metadata)
    g_prefix_error(error, "--set: ");
  else if (metadata->kind != VALUE_MAP)
    fail(error, ERROR_INVALID, "--set: metadata must be a map, not %s", text_kind(metadata));
  else if (control_set_metadata(engine, options_argument(options, 0), metadata,
                                options_authorship(options), error))
    return g_steal_pointer(&metadata);
  return NULL;
}

/* Always as JSON, which is what --set takes. */
ExitStatus run_metadata(Engine *engine, const Options *options, GError **error) {
  const char *path = options_argument(options, 0);
  if (options->set ? options->unset : !options->unset && options->by.message) {
    fail(error, ERROR_INVALID, "give one of --set and --unset%s",
         options->set ? "" : " with --message");
    return EXIT_USAGE;
  }
  if (options->unset &&
      !control_set_metadata(engine, path, NULL, options_authorship(options), error))
    return EXIT_FAILED;
  g_autoptr(Value) metadata =
      options->set ? set_metadata(engine, options, error) : inspect_metadata(engine, path, error);
  if (metadata)
    print_json(metadata, options->show_secrets);
  return metadata ? EXIT_DONE : EXIT_FAILED;
}

ExitStatus run_cancel(Engine *engine, const Options *options, GError **error) {
  Value *holder = control_cancel(engine, options_argument(options, 0), error);
  g_autofree char *sentence =
      holder ? g_strdup_printf("Asked %s to stop.", value_text(holder)) : NULL;
  return holder ? conclude(options, "holder", holder, sentence) : EXIT_FAILED;
}
