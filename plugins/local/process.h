/* Runs a program in a session, without a terminal, that cannot outlive the call, or the engine. */
#pragma once

#include "plugins/local/local.h"

#define SHELL "/bin/sh"

enum { OUTPUT_MEBIBYTES = 16 };

typedef enum {
  ENDED_BY_EXIT,   /* `code` is its status, or as in a shell 128 plus a signal */
  ENDED_BY_SIGNAL, /* `code` is the signal */
  ENDED_BY_ERROR,  /* it could not be started or watched; `code` is an errno */
  ENDED_BY_TIMEOUT,
  ENDED_BY_CANCEL,
} Ending;

typedef struct {
  Ending ending;
  int code;
  GString *output; /* its first OUTPUT_MEBIBYTES */
  GString *errors; /* its last lines */
  bool is_output_cut;
} Outcome;

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* argv[0] is a path. `seconds` may be infinite. */
Outcome process_run(HearthCall *call, char *const *argv, char *const *environment,
                    const char *folder, double seconds);
