/* Writing the given options out again, for a command line that is suggested to the user. */
#include "cli/options.h"

#include "base/text.h"

#include <string.h>

void append_word(GString *line, const char *word) {
  g_autofree char *quoted = text_for_shell(word);
  g_string_append_printf(line, " %s", quoted);
}

static void append_option(GString *line, GivenOption given) {
  if (given.option->letter)
    g_string_append_printf(line, " -%c", given.option->letter);
  else
    g_string_append_printf(line, " --%s", given.option->name);
  g_autofree char *masked =
      given.option->offset == offsetof(Options, parameters)
          ? g_strdup_printf("%.*s=...", (int)strcspn(given.text, "="), given.text)
      : given.option->offset == offsetof(Options, database) ? store_describe(given.text)
                                                            : NULL;
  if (given.text)
    append_word(line, masked ? masked : given.text);
}

void options_repeat(GString *line, const Options *options, OptionSets sets) {
  for (guint i = 0; i < options->given->len; i++) {
    GivenOption given = g_array_index(options->given, GivenOption, i);
    if (!given.is_from_project && (!given.option->set || (given.option->set & sets)))
      append_option(line, given);
  }
}
