/* Reading real objects. */
#pragma once

#include "core/execute/executor.h"

G_BEGIN_DECLS

typedef enum {
  READ_SKIPPED, /* the run stopped first */
  READ_FAILED,
  READ_PRESENT,
  READ_MISSING,
  READ_LEFT_BEHIND, /* it is missing under the new settings, but there under the stored ones */
} ReadResult;

typedef struct Reading {
  Executor *executor;
  Instance *instance;
  const Type *type;      /* which has `read` */
  const Value *settings; /* of its provider, to try before the stored ones; nullable */
  Diagnostics *problems; /* nullable: then the reading has its own, for as long as it lasts */
  void (*done)(const struct Reading *reading);
  void *data;

  ReadResult result;
  const ResourceCall *call;
} Reading;

/* Copies `reading`, and calls its `done` later. */
void reading_start(const Reading *reading);
/* Puts what was read into `row`, a draft of the instance's, which keeps its stored settings. */
void reading_take(const Reading *reading, ResourceRow *row);
/* Warns that a READ_LEFT_BEHIND object is about to be forgotten. */
void reading_name_left_behind(const Reading *reading);

/* Puts what `read` or `recover` has set into the row. What was secret there stays so. */
void take_reading(const ResourceCall *call, ResourceRow *row);

G_END_DECLS
