/* The command that writes hearth.lock. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/invocation.h"
#include "cli/print.h"
#include "core/operations/lock.h"

static void append_pin(GString *text, const Value *pin) {
  const Value *version = value_get(pin, "version");
  const Value *previous = value_get(pin, "previous_version");
  g_string_append_printf(text, "%-9s  %s ", value_text(value_get(pin, "change")),
                         value_text(value_get(pin, "kind")));
  append_cell(text, value_get(pin, "name"), false);
  if (!value_is_absent(version))
    append_cell(g_string_append_c(text, ' '), version, false);
  if (!value_is_absent(previous) && !value_equal(previous, version, LIKENESS_TYPED)) {
    append_cell(g_string_append(text, " (was "), previous, false);
    g_string_append_c(text, ')');
  }
  g_string_append_c(text, '\n');
}

static void print_pins(const Value *result) {
  const Value *pins = value_get(result, "pins");
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < pins->length; i++)
    append_pin(text, value_item(pins, i));
  if (!pins->length)
    g_string_append(text, "The tree uses no third-party plugin and no provider.\n");
  append_cell(text, value_get(result, "file"), false);
  g_string_append_printf(text, " is up to date for %s.\n",
                         value_text(value_get(result, "platform")));
  print_text(stdout, text);
}

ExitStatus run_lock(Engine *engine, const Options *options, GError **error) {
  if (!options->template_path) {
    fail(error, ERROR_INVALID, "give the template with -t FILE");
    return EXIT_USAGE;
  }
  g_autoptr(Value) parameters = gather_parameters(options, error);
  g_autoptr(Input) input = parameters ? gather_input(options, parameters, error) : NULL;
  g_autoptr(Value) result =
      input ? lock_tree(engine, input, options->policies, options->upgrade, error) : NULL;
  if (!result)
    return EXIT_FAILED;
  if (options->format == OUTPUT_JSON)
    print_json(result, false);
  else
    print_pins(result);
  return EXIT_DONE;
}
