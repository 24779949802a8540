/* Requests, outcomes and problems as values, for their way between a caller and its workers. */
#pragma once

#include "core/operations/operation.h"

G_BEGIN_DECLS

/* The options of a request, which its remote stacks share. */
Value *envelope_options(const Request *request, const CallSettings *settings);
/* With them, all that an operation needs. Its input has been gathered. */
Value *envelope_operation(const Request *request, const CallSettings *settings);

/* A request, and what it borrows. */
typedef struct {
  Request request; /* without an observer */
  StackRevision revision;
  bool asks; /* the caller wants to confirm */
} Opened;

/* `envelope` is from either of the above, and must outlive `opened`. */
bool envelope_open(const Value *envelope, Opened *opened, CallSettings *settings, GError **error);
void opened_clear(Opened *opened);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Opened, opened_clear)

Value *envelope_outcome(const Request *request, const Outcome *outcome);
void envelope_open_outcome(const Value *envelope, Outcome *outcome);

/* Empties the engine's diagnostics and counters into a value; and adds those to another engine. */
Value *envelope_findings(Engine *engine);
void envelope_open_findings(const Value *envelope, Engine *engine);

G_END_DECLS
