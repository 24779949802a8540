/* Results on standard output, and messages on standard error. Users' text stays text. */
#pragma once

#include "cli/options.h"

#include <stdio.h>

/* Whether it is a terminal that understands escape sequences. */
bool is_terminal(FILE *stream);
bool is_colourful(FILE *stream);
/* The terminal's width; 0 if it is unknown, or this is no terminal. */
size_t terminal_columns(FILE *stream);
void print_text(FILE *stream, const GString *text);
/* Gives `status`, unless the results could not be written. */
ExitStatus flush_results(ExitStatus status);
/* One line on standard error. */
void print_message(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Each prints the diagnostics on standard error, and removes them. */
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
