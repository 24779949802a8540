/* The commands that walk a tree, from the request to its outcome. */
#pragma once

#include "core/deploy/plan.h"
#include "core/engine.h"
#include "templates/input.h"

G_BEGIN_DECLS

typedef enum {
  COMMAND_VALIDATE,
  COMMAND_RENDER,
  COMMAND_PREVIEW,
  COMMAND_DEPLOY,
  COMMAND_REPAIR, /* a watch's; its targets map paths to the physical ids that they last had */
  COMMAND_IMPORT,
  COMMAND_REFRESH,
  COMMAND_DESTROY,
} Command;

typedef struct {
  const char *path;
  Status status;
  const Value *reason; /* nullable */
  bool has_effects;
  size_t done, expected; /* steps */
} Progress;

/* Each is nullable, and is called on the thread that runs the operation. */
typedef struct {
  void (*notice)(void *data, const char *text);
  void (*progress)(void *data, const Progress *progress);
  /* Asked before anything is deleted or replaced. The run is then held to this plan. */
  bool (*confirm)(void *data, const Plan *plan);
  void *data;
  /* A create or update with effects has returned. `version` is nullable. */
  void (*written)(void *data, const char *path, const Value *version);
  /* The operation is stored: as in progress, or as done if one commit was enough. */
  void (*begun)(void *data, const Value *stack_uuid);
} Observer;

void observer_notify(const Observer *observer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* What a saved plan keeps of a request. The lists hold paths or globs, and are nullable. A map
 * in place of one has exact paths as its keys. */
typedef struct {
  const Value *targets, *excludes, *replaces, *policies;
  const char *build; /* nullable: the stack moves to the set that holds it */
  bool target_dependents, refresh, retry_interrupted;
} RunOptions;

/* Where a stack stood; `uuid` is NULL if it did not exist. */
typedef struct {
  Value *uuid;
  int64_t number;
} StackRevision;

typedef struct Dispatcher Dispatcher;

/* Everything is borrowed, and zero is the default. */
typedef struct {
  Command command;
  const char *stack;
  Input *input;            /* NULL: the stored one, with `parameters` on top */
  const Value *parameters; /* a map */
  const Value *imports;    /* a map of paths to physical ids */
  RunOptions options;
  Plan *approved;                /* no step may go beyond it */
  const StackRevision *revision; /* nor may the stack have moved from here */
  const char *folder;            /* for a new stack; NULL is the current one */
  bool explains;                 /* give each step its reasons and changes */
  bool trusts_state;             /* ask for no whole plan where the properties are as stored */
  bool continue_on_error, rollback;
  bool is_rollback; /* it deploys an earlier input, and its status is to say so */
  unsigned parallel;
  double timeout;     /* in seconds */
  const gint *cancel; /* set, as by a signal handler, to cancel the run */
  Observer observer;
  Dispatcher *dispatcher; /* on a worker; see dispatcher.h */
} Request;

typedef struct {
  Plan *plan;             /* the preview; nullable */
  Plan *drift;            /* what a refresh found; nullable */
  StackRevision revision; /* after the run */
  Input *stored_input;    /* if that was used */
  Value *parameters;      /* as the preview bound them; nullable */
  Value *outputs;
  Value *resources; /* from render: a map of paths to types and properties */
  bool has_begun;   /* so the rest has a meaning */
  Status status;
  size_t counts[ACTION_COUNT]; /* steps completed */
} Outcome;

void outcome_clear(Outcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outcome, outcome_clear)

/* On failure, the engine's diagnostics may hold the particulars. `outcome` is filled either way. */
bool operation_run(Engine *engine, const Request *request, Outcome *outcome, GError **error);

G_END_DECLS
