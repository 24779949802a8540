/* The project file: options for every command, and for each stack by its name. */
#pragma once

#include "cli/options.h"

typedef struct Project {
  char *path, *folder; /* absolute */
  GStringChunk *texts;
  char *refusal; /* the error if the named stack is new and not listed; nullable */
} Project;

/* Reads it, if there is one, and adds what it says for this command to the options. The caller
 * frees `options->project`. */
bool project_apply(Options *options, Diagnostics *problems);
void project_free(Project *project);
