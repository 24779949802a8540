/* The walk that deletes: in the reverse of the order in which things were made. Private to
 * core/walk. */
#pragma once

#include "core/walk/run.h"

G_BEGIN_DECLS

typedef enum {
  TEARDOWN_EARLY, /* before a delete-first replacement, or between the batches of a group */
  TEARDOWN_CLEAN_UP,
  TEARDOWN_DESTROY,
} TeardownKind;

typedef struct {
  TeardownKind kind;
  DeleteOrder *order; /* taken. It includes the instances that stay, for transitive order */
  Marks *deletions;   /* taken */
  /* Always called from a later job. RESULT_DONE says that all that was marked is gone. */
  void (*done)(void *data, Result result);
  void *data;
} TeardownConfig;

/* Takes every deletion through the gate, and begins none if one is refused. Until an instance's
 * turn is over, it has MARK_LEAVING. */
void teardown_start(Run *run, const TeardownConfig *config);

G_END_DECLS
