/* Serialises requests, outcomes and diagnostics between a caller and its workers. */
#pragma once

#include "core/operations/operation.h"

G_BEGIN_DECLS

/* The options of a request, which its remote stacks share. */
Value *envelope_options(const Request *request, const CallSettings *settings);
/* The options, and all else that an operation needs. The input's files must have been read. */
Value *envelope_operation(const Request *request, const CallSettings *settings);

/* A request, and what it borrows. */
typedef struct {
  Request request; /* without an observer */
  StackRevision revision;
  bool asks; /* the caller wants to confirm */
} UnpackedRequest;

/* `envelope` is from either of the above, and must outlive `unpacked`. */
bool envelope_open(const Value *envelope, UnpackedRequest *unpacked, CallSettings *settings,
                   GError **error);
void unpacked_request_clear(UnpackedRequest *unpacked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UnpackedRequest, unpacked_request_clear)

Value *envelope_outcome(const Request *request, const Outcome *outcome);
void envelope_open_outcome(const Value *envelope, Outcome *outcome);

/* Empties the engine's diagnostics and counters into a value; and adds those to another engine. */
Value *envelope_findings(Engine *engine);
void envelope_open_findings(const Value *envelope, Engine *engine);

G_END_DECLS
