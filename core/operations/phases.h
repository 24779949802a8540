/* The phases that operations are made of. Private to core/operations. */
#pragma once

#include "core/operations/context.h"

#define STEP_FAILED "a step failed"

/* For a run or an executor on the operation's own state. */
RunConfig operation_configure(Operation *operation, const ExecutorKind *kind);
/* Fails, for what the executor has reported or because it was cancelled. */
bool operation_refuse(const Operation *operation, const Executor *executor, GError **error);

/* Recovers the creates that a crash interrupted. The corrections stay in the journal, and are
 * stored only if the operation proceeds. */
bool phase_recover(Operation *operation, GError **error);
/* Runs the pass on a copy of the state, and fills the outcome's plan. */
bool phase_preview(Operation *operation, const ExecutorKind *kind, GError **error);
/* Applies in memory if nothing has effects; otherwise previews. */
bool phase_try_in_memory_or_preview(Operation *operation, GError **error);
/* Asks the user, if the plan destroys anything. */
bool phase_confirm(Operation *operation, GError **error);
/* Stores a deployment, and runs the pass for real. ERROR_FAILED if that fails or is cancelled. */
bool phase_apply(Operation *operation, Verb verb, GError **error);

/* volatile.c. After a pass: re-reads the volatile attributes that outputs use, and updates the
 * outputs. */
void phase_reread_volatile(Operation *operation);

/* Previews the input on `copy`, with no gate and no diagnostics. `newer_settings` is nullable. */
Plan *preview_quietly(Operation *operation, Stack *copy, const RunOptions *options,
                      OutputReads reads, Value **newer_settings);
/* CREATE or UPDATE. */
Verb operation_building_verb(const Operation *operation);
/* Reports each pattern or import that names nothing in the run's tree. */
bool check_patterns(Run *run);

/* recover.c: the same as phase_recover(), in a run that has begun. */
bool recover_interrupted(Run *run, const Request *request);
/* orphans.c. After a later attempt has taken over: deletes the objects that this one created too
 * late for it to find. */
void delete_orphans(const Executor *executor, int64_t first_id);
