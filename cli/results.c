#include "cli/results.h"

#include "cli/print.h"

ExitStatus present(const Options *options, Value *result, const char *const *columns) {
  if (!result)
    return EXIT_FAILED;
  if (options->format == OUTPUT_JSON)
    print_json(result, options->show_secrets);
  else if (columns)
    print_table(result, columns, options->show_secrets);
  else
    print_outline(result, options->show_secrets);
  value_unref(result);
  return EXIT_DONE;
}

Value *for_table(const Options *options, Value *rows, const char *key,
                 Value *(*rewrite)(const Options *, const Value *row)) {
  if (!rows || options->format == OUTPUT_JSON)
    return rows;
  g_autoptr(Value) name = value_string(key);
  g_auto(Builder) rewritten = {0};
  for (size_t i = 0; i < rows->length; i++)
    builder_add(&rewritten,
                value_map_with(value_item(rows, i), name, rewrite(options, value_item(rows, i))));
  value_unref(rows);
  return builder_list(&rewritten);
}

ExitStatus conclude(const Options *options, const char *key, Value *value, const char *sentence) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, key, value);
  g_autoptr(Value) result =
      options->format == OUTPUT_JSON ? builder_map(&fields) : value_string(sentence);
  (options->format == OUTPUT_JSON ? print_json : print_bare)(result, false);
  return EXIT_DONE;
}
