#include "cli/options.h"

#include <stdio.h>

static void print_option(const OptionSpec *option) {
  g_autofree char *letter =
      option->letter ? g_strdup_printf("-%c, ", option->letter) : g_strdup("    ");
  g_autofree char *form =
      g_strdup_printf("%s--%s %s", letter, option->name, option->operand ? option->operand : "");
  printf("  %-30s%s\n", form, option->help);
}

static void print_overview(void) {
  printf("hearth deploys nested OpenStack Heat templates, with its state in one SQLite file.\n\n"
         "Usage: hearth COMMAND [ARGUMENTS] [OPTIONS]\n\nCommands:\n");
  for (const CommandSpec *command = command_specs; command->name; command++)
    printf("  %-19s%s\n", command->name, command->summary);
  printf(
      "\nA PATH is STACK or STACK/resource/resource. \"hearth COMMAND --help\" tells more.\n"
      "Exit status: 0 done, 1 failed or refused, 2 wrong usage, 3 changes (with --exit-code).\n");
}

void help_print(const CommandSpec *command) {
  if (command)
    printf("Usage: hearth %s%s%s [OPTIONS]\n\n%s.\n", command->name, *command->usage ? " " : "",
           command->usage, command->summary);
  else
    print_overview();
  printf("\nOptions:\n");
  for (const OptionSpec *option = option_specs; option->name; option++)
    if (command ? command_takes(command, option) : !option->set)
      print_option(option);
}
