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

/* A change to the state alone. It is stored as a step, for the history, and is never rolled
 * back. */
typedef enum {
  EDIT_NONE,
  EDIT_DRIFT,
  EDIT_VANISH,
  EDIT_MOVE,
  EDIT_FORGET,
  EDIT_METADATA,
  EDIT_MARK,
  EDIT_COUNT,
} Edit;

extern const char *const edit_names[EDIT_COUNT + 1];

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
  Edit edit;
  bool is_certain; /* it does not depend on an unknown value */
  /* It is an update that wipes the object, or that may delete what a preview cannot see. */
  bool is_destructive;
  Value *reasons; /* a list of sentences */
  Value *changed; /* a map of properties to HEARTH_CHANGE_* */
  Value *changes; /* for people; see list_changes() */

  Value *moved_from;       /* the path that its instance had */
  int64_t moved_from_root; /* the id of the root that it was in, if that is another */
  int64_t displaced_id;    /* the instance that the move retired, or 0 */
  bool is_revival;         /* it takes back a retired instance */
  bool is_replaced;        /* it deletes an instance that has been replaced */
  bool is_early;           /* it deletes before the run has made everything */
  Snapshot *old;           /* the instance that it changes, replaces or deletes */
  Value *new_properties;
  Value *new_metadata; /* if that changes */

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

static inline const char *step_action_name(const Step *step) {
  return step->edit ? edit_names[step->edit] : action_names[step->action];
}

#define REASON_TO_CREATE "it does not exist yet"

/* An edit of an instance that is still as it was. */
Step step_of_edit(Edit edit, const Instance *instance);
void step_add_reason(Step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A list of maps of property, before, after and replaces. All three arguments are nullable. */
Value *list_changes(const Value *before, const Value *after, const Value *changed);
/* `map`, with each entry as secret as it is in `model`. */
Value *as_secret_as(const Value *map, const Value *model);

/* An empty array of Step, which clears its items. */
GArray *steps_new(void);
/* Adds the step's columns to its next event, whose time and status are set. `row` is its
 * instance's, as it is now. */
void step_fill_event(Step *step, const ResourceRow *row, EventRow *event);
/* Those of one deployment, in the order in which they began. */
GArray *steps_load(Store *store, int64_t deployment_id, GError **error);
/* For a rollback: with those of its stack's later deployments, and without edits. */
GArray *steps_load_since(Store *store, int64_t deployment_id, GError **error);
/* The path that an event's step moved its instance from, or NULL; `*root_id` is as in a Step. */
const Value *event_moved_from(const EventRow *event, int64_t *root_id);

G_END_DECLS
