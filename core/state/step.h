/* A step: what is to be done to one resource, why, and how it went.
 *
 * Previews, saved plans, the gate, the journal and rollbacks all use this one value. It is stored
 * in the rows of its events. The first holds the intent, with the instance as it was before, and
 * the last holds the outcome. A step without effects has a single event. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

typedef enum {
  ACTION_SAME,
  ACTION_CREATE,
  ACTION_UPDATE,
  ACTION_REPLACE,
  ACTION_DELETE,
  ACTION_IMPORT,
  ACTION_COUNT,
} Action;

extern const char *const action_names[ACTION_COUNT + 1];

/* An instance as a step found it. Its type's private state is not kept. */
typedef struct {
  ResourceRow row;
  int64_t owner_id; /* the instance that held its stack; 0 in the root */
} Snapshot;

Snapshot *snapshot_new(const Instance *instance);
void snapshot_free(Snapshot *snapshot);

/* It owns what it points to, and all of that but `path` is nullable. */
typedef struct {
  char *path;
  Value *type;
  Action action;
  bool is_certain; /* it does not depend on an unknown value */
  /* It is an update that wipes the object, or that may delete what a preview cannot see. */
  bool is_destructive;
  Value *reasons; /* a list of sentences */
  Value *changed; /* a map of properties to HEARTH_CHANGE_* */
  Value *changes; /* for people; see list_changes() */

  Value *moved_from;    /* the path that its instance had */
  int64_t displaced_id; /* the instance that the move retired, or 0 */
  bool is_revival;      /* it takes back a retired instance */
  bool is_replaced;     /* it deletes what a replacement has made needless */
  bool is_early;        /* it deletes before the run has made everything */
  Snapshot *old;        /* the instance that it changes, replaces or deletes */
  Value *new_properties;

  /* Once it has begun: */
  int64_t resource_id;
  Value *physical_id;
  Status status;
  Value *status_reason;
  int64_t started_at, finished_at;
} Step;

void step_clear(Step *step);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)

static inline bool step_destroys(const Step *step) {
  return step->action == ACTION_DELETE || step->action == ACTION_REPLACE || step->is_destructive;
}

void step_add_reason(Step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A list of maps of property, before, after and replaces. All three arguments are nullable. */
Value *list_changes(const Value *before, const Value *after, const Value *changed);
/* `map`, with each entry as secret as it is in `model`. */
Value *as_secret_as(const Value *map, const Value *model);

/* An empty array of Step, which clears its items. */
GArray *steps_new(void);
/* Adds the step's columns to its next event, whose time and status are set. */
void step_fill_event(Step *step, const Instance *instance, EventRow *event);
/* The steps of a deployment and of its stack's later ones, in the order in which they began. */
GArray *steps_load(Store *store, int64_t deployment_id, GError **error);

G_END_DECLS
