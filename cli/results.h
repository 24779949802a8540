/* Printing a command's result in the format that was asked for. */
#pragma once

#include "cli/options.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Takes `result`, which is NULL after an error. As text it is a table, or without `columns` an
 * outline. */
ExitStatus present(const Options *options, Value *result, const char *const *columns);
/* Takes `rows`, and puts what `rewrite` makes of each row's `key` in its place, unless for JSON. */
Value *for_table(const Options *options, Value *rows, const char *key,
                 Value *(*rewrite)(const Options *, const Value *row));
/* Prints a one-line result: {key: value} as JSON, else the sentence. Takes `value`. */
ExitStatus conclude(const Options *options, const char *key, Value *value, const char *sentence);
