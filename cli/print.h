/* Results on standard output, and messages on standard error. Users' text stays text. */
#pragma once

#include "cli/options.h"

#include <stdio.h>

/* One that takes escape sequences. */
bool is_terminal(FILE *stream);
bool is_colourful(FILE *stream);
/* 0 unless it is a terminal that knows. */
size_t terminal_columns(FILE *stream);
void print_text(FILE *stream, const GString *text);
/* Gives `status`, unless the results could not be written. */
ExitStatus flush_results(ExitStatus status);
/* One line on standard error. */
void print_message(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Each empties them onto standard error. */
void print_problems(Diagnostics *problems);
static inline void print_diagnostics(Engine *engine) { print_problems(engine->diagnostics); }

void print_json(const Value *value, bool reveals);
/* On one line: a string as itself, anything else as JSON. */
void append_cell(GString *out, const Value *value, bool reveals);
/* JSON text for people: on one line, and with unknowns spelt as in a cell. */
void append_json_text(GString *out, const char *json);
/* Indented, in the manner of YAML. */
void print_outline(const Value *value, bool reveals);
/* A string as itself, for a script to use; anything else as JSON. */
void print_bare(const Value *value, bool reveals);
/* A list of maps, with a column for each of `keys`, which ends in NULL. */
void print_table(const Value *rows, const char *const *keys, bool reveals);
