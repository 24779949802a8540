#include "cli/describe.h"

/* `font` is R, B or I. The font change also keeps a leading dot from being taken for a request. */
static void append_text(GString *out, char font, const char *text) {
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "\\", "\\e", 0);
  g_string_replace(escaped, "-", "\\-", 0);
  g_string_replace(escaped, "'", "\\(aq", 0);
  g_string_append_printf(out, "\\f%c%s\\fR", font, escaped->str);
}

static void append_flag(GString *out, const OptionSpec *option) {
  g_autofree char *flag = g_strconcat("--", option->name, NULL);
  append_text(out, 'B', flag);
}

static void append_command(GString *out, const CommandSpec *command) {
  append_text(g_string_append(out, ".TP\n"), 'B', command->name);
  append_text(g_string_append_c(out, ' '), 'R', command->usage);
  append_text(g_string_append_c(out, '\n'), 'R', command->summary);
  const char *separator = ".\n.br\nOptions:\n";
  for (const OptionSpec *option = option_specs; option->name; option++) {
    if (!option->set || !command_takes(command, option))
      continue;
    append_flag(g_string_append(out, separator), option);
    separator = ",\n";
  }
  g_string_append(out, ".\n");
}

static void append_option(GString *out, const OptionSpec *option) {
  g_string_append(out, ".TP\n");
  if (option->letter)
    g_string_append_printf(out, "\\fB\\-%c\\fR, ", option->letter);
  append_flag(out, option);
  if (option->operand)
    append_text(g_string_append_c(out, ' '), 'I', option->operand);
  append_text(g_string_append_c(out, '\n'), 'R', option->help);
  g_string_append_c(out, '\n');
}

static void append_options(GString *out, const char *heading, bool common) {
  g_string_append_printf(out, ".SS %s\n", heading);
  for (const OptionSpec *option = option_specs; option->name; option++)
    if (common == !option->set)
      append_option(out, option);
}

void manual_append(GString *out) {
  g_string_append(out, ".SH COMMANDS\n");
  for (const CommandSpec *command = command_specs; command->name; command++)
    append_command(out, command);
  g_string_append(out, ".SH OPTIONS\n");
  append_options(out, "Of every command", true);
  append_options(out, "Of the commands that name them", false);
}
