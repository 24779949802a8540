/* Comparing what a test case expects with what happened. Private to core/testing. */
#pragma once

#include "base/builder.h"
#include "base/diagnostic.h"
#include "core/plan/plan.h"

G_BEGIN_DECLS

typedef struct {
  const Source *source; /* of the test file */
  bool shows_secrets;
  Builder failures; /* strings, each of one or more lines */
} Verdict;

/* `node` is the part of the test file that the failure is about. */
void verdict_fail(Verdict *verdict, const Value *node, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* In these, `expected` is nullable. */

/* Each key of `expected` must have that very value in `actual`, which is nullable. */
void verdict_on_values(Verdict *verdict, const char *what, const Value *expected,
                       const Value *actual);
/* The plan must have those steps, and no others. */
void verdict_on_steps(Verdict *verdict, const Value *expected, const Plan *plan);
/* They must be exactly those of the list. Without one, there must be no error, and warnings are
 * shown only to explain another failure. */
void verdict_on_diagnostics(Verdict *verdict, const Value *expected, Diagnostics *actual);

G_END_DECLS
