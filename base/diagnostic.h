/* Problems in the user's input, as data: collected during a run and rendered at its end. */
#pragma once

#include "base/source.h"

G_BEGIN_DECLS

/* Each has a stable code and a fixed summary; see diagnostic.c. */
typedef enum {
  PROBLEM_FILE,
  PROBLEM_ENCODING,
  PROBLEM_SYNTAX,
  PROBLEM_DUPLICATE_KEY,
  PROBLEM_LIMIT,
  PROBLEM_TEMPLATE,
  PROBLEM_ENVIRONMENT,
  PROBLEM_PLUGIN,
  PROBLEM_PARAMETER,
  PROBLEM_MISSING_PARAMETER,
  PROBLEM_UNKNOWN_PARAMETER,
  PROBLEM_UNKNOWN_RESOURCE,
  PROBLEM_UNKNOWN_ATTRIBUTE,
  PROBLEM_UNKNOWN_TYPE,
  PROBLEM_UNLISTED_PLUGIN,
  PROBLEM_PROPERTY,
  PROBLEM_FUNCTION,
  PROBLEM_CONDITION,
  PROBLEM_CYCLE,
  PROBLEM_OUTPUT,
  PROBLEM_REFUSED,
  PROBLEM_POLICY,
  PROBLEM_FAILED,
  PROBLEM_INTERRUPTED,
  PROBLEM_NOTICE,
  PROBLEM_PROJECT,
  PROBLEM_TEST,
} Problem;

/* Both parts are borrowed and nullable. */
typedef struct {
  Source *source;
  const Value *node;
} Place;

#define NOWHERE ((Place){NULL, NULL})

typedef struct {
  Problem problem;
  bool is_warning;
  char *detail;
  char *path;     /* of the resource or nested stack; nullable */
  Source *source; /* nullable */
  Mark mark;
} Diagnostic;

Diagnostic *diagnostic_new(Problem problem, Place place, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
Diagnostic *diagnostic_new_valist(Problem problem, Place place, const char *format,
                                  va_list arguments) G_GNUC_PRINTF(3, 0);
Diagnostic *diagnostic_copy(const Diagnostic *diagnostic);
void diagnostic_free(Diagnostic *diagnostic); /* nullable */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnostic, diagnostic_free)

const char *problem_code(Problem problem);
const char *problem_summary(Problem problem);
/* "file:line:column: detail" */
char *diagnostic_line(const Diagnostic *diagnostic);
void diagnostic_append_text(GString *out, const Diagnostic *diagnostic, bool colour);
Value *diagnostic_to_value(const Diagnostic *diagnostic);

typedef struct {
  GPtrArray *items; /* Diagnostic */
  GHashTable *seen; /* NULL while there is none */
  size_t errors;    /* reported, repeats included */
} Diagnostics;

Diagnostics *diagnostics_new(void);
void diagnostics_free(Diagnostics *diagnostics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnostics, diagnostics_free)

/* Takes the diagnostic. One that repeats an earlier one at the same place is dropped, since a
 * template that is nested many times would report it as often. */
void diagnostics_add(Diagnostics *diagnostics, Diagnostic *diagnostic);
/* Gives false, for the caller to return. */
bool diagnostics_error(Diagnostics *diagnostics, Problem problem, Place place, const char *format,
                       ...) G_GNUC_PRINTF(4, 5);
void diagnostics_warn(Diagnostics *diagnostics, Problem problem, Place place, const char *format,
                      ...) G_GNUC_PRINTF(4, 5);
/* `bad` is from source_new(). Reports it, if it is set, and then returns false. */
bool diagnostics_check_encoding(Diagnostics *diagnostics, Source *source, Mark bad);
/* Turns every warning into an error. Returns whether there were any. */
bool diagnostics_make_errors(Diagnostics *diagnostics);
void diagnostics_clear(Diagnostics *diagnostics);
/* Empties `from` into `to`, giving `path` (nullable) to those that have none. */
void diagnostics_move(Diagnostics *to, Diagnostics *from, const char *path);
/* By file and position. */
void diagnostics_sort(Diagnostics *diagnostics);

G_END_DECLS
