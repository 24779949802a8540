/* The body of a request that brings a template, and running an operation on it. */
#pragma once

#include "api/exchange.h"
#include "core/operations/operation.h"

typedef enum { SUBMIT_VALIDATE, SUBMIT_CREATE, SUBMIT_UPDATE } Purpose;

/* The API has one token, and no users to tell apart. */
#define BY_API ((Authorship){.actor = "api"})

typedef struct {
  Request request;
  Outcome outcome;
  StackRevision revision;
  Input *input;
  Value *targets;
} Submission;

void submission_clear(Submission *submission);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Submission, submission_clear)

/* Points the request at the exchange's stack, at the revision that was read. It must be a root. */
bool submission_target(Submission *submission, const Exchange *exchange, GError **error);
/* Points the request at the root, with the exchange's nested stack as its only target. Returns
 * true. */
bool submission_target_nested(Submission *submission, const Exchange *exchange);
/* Fills the request from the body. For an update it also calls submission_target(). */
bool submission_read(Submission *submission, const Exchange *exchange, Purpose purpose,
                     GError **error);
/* The error holds all the problems that were found. */
bool submission_run(Submission *submission, Exchange *exchange, Command command, GError **error);
