/* Builds an operation's request from the options, and runs it. */
#pragma once

#include "cli/options.h"
#include "core/operations/plan_file.h"

typedef struct {
  Request request;
  Outcome outcome;
  /* What the request borrows: */
  Input *input;
  Value *parameters, *policies, *parent;
  char *workdir;
  PlanFile saved;
} Invocation;

void invocation_clear(Invocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

Value *gather_parameters(const Options *options, GError **error);
/* From -t and -e. */
Input *gather_input(const Options *options, const Value *parameters, GError **error);

/* Makes the request. A saved plan may change its command. */
ExitStatus invocation_prepare(Invocation *invocation, Engine *engine, const Options *options,
                              Command command, GError **error);
/* The same, and runs it. */
ExitStatus invoke(Invocation *invocation, Engine *engine, const Options *options, Command command,
                  GError **error);
