#include "cli/print.h"

#include <string.h>

enum { COMMAND_COLUMN = 21, OPTION_COLUMN = 32, NARROW_COLUMN = 10, NARROWEST_TEXT = 30 };

/* The cursor is at `indent`. Lines break between words, and only on a terminal. */
static void print_wrapped(const char *text, size_t indent) {
  size_t columns = terminal_columns(stdout);
  size_t at = indent;
  while (*text) {
    size_t length = strcspn(text, " ");
    if (columns && at > indent && at + 1 + length > columns) {
      printf("\n%*s", (int)indent, "");
      at = indent;
    }
    at += printf("%s%.*s", at > indent ? " " : "", (int)length, text);
    text += length + strspn(text + length, " ");
  }
  putchar('\n');
}

/* The meaning goes below the term if there is no room beside it. */
static void print_entry(const char *term, const char *meaning, size_t column) {
  size_t columns = terminal_columns(stdout);
  if (columns && columns < column + NARROWEST_TEXT)
    column = NARROW_COLUMN;
  int room = (int)column - printf("  %s", term);
  printf("%s%*s", room > 0 ? "" : "\n", room > 0 ? room : (int)column, "");
  print_wrapped(meaning, column);
}

static void print_option(const OptionSpec *option) {
  g_autofree char *letter =
      option->letter ? g_strdup_printf("-%c, ", option->letter) : g_strdup("    ");
  g_autofree char *form =
      g_strdup_printf("%s--%s %s", letter, option->name, option->operand ? option->operand : "");
  print_entry(g_strchomp(form), option->help, OPTION_COLUMN);
}

static void print_paragraph(const char *text) {
  print_wrapped(text, 0);
  putchar('\n');
}

static void print_overview(void) {
  print_paragraph(
      "hearth deploys nested OpenStack Heat templates, with its state in one SQLite file.");
  print_paragraph("Usage: hearth COMMAND [ARGUMENTS] [OPTIONS]");
  puts("Commands:");
  for (const CommandSpec *command = command_specs; command->name; command++)
    print_entry(command->name, command->summary, COMMAND_COLUMN);
  putchar('\n');
  print_wrapped("A PATH is STACK or STACK/resource/resource. \"hearth COMMAND --help\" tells more.",
                0);
  print_paragraph(
      "Exit status: 0 done, 1 failed or refused, 2 wrong usage, 3 changes (with --exit-code).");
}

static void print_synopsis(const CommandSpec *command) {
  g_autofree char *usage =
      g_strdup_printf("Usage: hearth %s %s [OPTIONS]", command->name, command->usage);
  g_autofree char *summary = g_strconcat(command->summary, ".", NULL);
  print_paragraph(usage);
  print_paragraph(summary);
}

void help_print(const CommandSpec *command) {
  if (command)
    print_synopsis(command);
  else
    print_overview();
  puts("Options:");
  for (const OptionSpec *option = option_specs; option->name; option++)
    if (command ? command_takes(command, option) : !option->set)
      print_option(option);
}
