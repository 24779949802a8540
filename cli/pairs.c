#include "cli/pairs.h"

#include <string.h>

const char *pair_separator(const char *pair) {
  const char *equals = strchr(pair, '=');
  while (equals && equals > pair && equals[-1] == '\\')
    equals = strchr(equals + 1, '=');
  return equals == pair ? NULL : equals;
}

Value *pair_key(const char *pair) {
  g_autoptr(GString) key = g_string_new_len(pair, pair_separator(pair) - pair);
  g_string_replace(key, "\\=", "=", 0);
  return value_string_from(key);
}

/* The command line wins over the project; within each, --parameter wins over the other two. */
Value *options_choose_parameters(const Options *options) {
  g_auto(Builder) chosen = {0};
  for (int rank = 0; rank < 4; rank++)
    for (guint i = 0; i < options->given->len; i++) {
      const GivenOption *each = &g_array_index(options->given, GivenOption, i);
      bool is_plain = each->option->offset == offsetof(Options, parameters);
      if (each->option->kind != OPTION_PAIRS || each->option->set != TAKES_INPUT ||
          rank != 2 * !each->is_from_project + is_plain)
        continue;
      builder_add(&chosen, pair_key(each->text));
      builder_add(&chosen, value_string(each->option->name));
    }
  return builder_map(&chosen);
}
