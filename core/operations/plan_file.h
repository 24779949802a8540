/* A saved plan: its steps, and everything needed to deploy exactly what was previewed. */
#pragma once

#include "core/operations/operation.h"

G_BEGIN_DECLS

typedef struct {
  Value *document; /* which `options` borrows from */
  Input *input;    /* NULL in a plan to destroy */
  Plan *plan;
  StackRevision revision;
  RunOptions options;
  const char *stack, *folder;
  const Value *review, *drift; /* as they were shown; nullable */
} PlanFile;

/* The file has mode 0600, since it holds the input. With a key, all of it is encrypted. */
bool plan_file_write(Engine *engine, const char *path, const Request *request,
                     const Outcome *outcome, GError **error);
bool plan_file_read(Engine *engine, const char *path, PlanFile *file, GError **error);
/* Warns if the stack has changed since, as far as the database can be read. */
void plan_file_check_age(Engine *engine, const PlanFile *file);
void plan_file_clear(PlanFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PlanFile, plan_file_clear)

G_END_DECLS
