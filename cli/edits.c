/* hearth forget and hearth move */
#include "cli/commands.h"

#include "cli/print.h"
#include "cli/progress.h"
#include "core/operations/edits.h"

#include <string.h>

/* Takes `list`. */
static ExitStatus print_edited(const Options *options, const char *key, Value *list,
                               const char *advice) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, key, list);
  g_autoptr(Value) result = builder_map(&fields);
  g_autoptr(GString) text = g_string_new(NULL);
  if (options->format == OUTPUT_JSON) {
    print_json(result, false);
    return EXIT_DONE;
  }
  for (size_t i = 0; i < list->length; i++) {
    const Value *item = value_item(list, i), *from = value_get(item, "from");
    append_cell(g_string_append(g_string_append(text, key), " "), from ? from : item, false);
    if (from)
      append_cell(g_string_append(text, " to "), value_get(item, "to"), false);
    g_string_append_c(text, '\n');
  }
  print_text(stdout, text);
  if (strchr(options_argument(options, 0), '/'))
    print_message("%s", advice);
  return EXIT_DONE;
}

static Value *edit(Engine *engine, const Options *options, GError **error) {
  const char *path = options_argument(options, 0), *new_path = options_argument(options, 1);
  Request request = {.lock_timeout = options->lock_timeout, .by = options_authorship(options)};
  g_auto(Display) display;
  display_start(&display, engine, options, &request);
  engine_start_budget(engine, request.cancel, 0);
  return new_path ? edit_move(engine, &request, path, new_path, error)
                  : edit_forget(engine, &request, path, error);
}

ExitStatus run_forget(Engine *engine, const Options *options, GError **error) {
  Value *paths = edit(engine, options, error);
  return paths ? print_edited(
                     options, "forgotten", paths,
                     "Take it out of the template too, or the next deployment creates it again.")
               : EXIT_FAILED;
}

ExitStatus run_move(Engine *engine, const Options *options, GError **error) {
  Value *moves = edit(engine, options, error);
  return moves ? print_edited(options, "moved", moves,
                              "Move it in the templates too, or the next deployments delete it "
                              "here and create it where it was.")
               : EXIT_FAILED;
}
