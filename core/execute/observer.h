/* How a run tells its caller what is happening. */
#pragma once

#include "core/plan/plan.h"

G_BEGIN_DECLS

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
  /* Called before anything is deleted or replaced. The run may then do no more than this plan. */
  bool (*confirm)(void *data, const Plan *plan);
  void *data;
  /* A create or update with effects has returned. `version` is nullable. */
  void (*written)(void *data, const char *path, const Value *version);
  /* The operation is stored: as in progress, or as done if one commit was enough. */
  void (*begun)(void *data, const Value *stack_uuid);
  /* A yes-or-no question that is not about a plan. It has no question mark. */
  bool (*agree)(void *data, const char *question);
  bool wants_all_events; /* `progress` needs every event, so no tentative pass is made */
} Observer;

void observer_notify(const Observer *observer, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_END_DECLS
