/* One pass over a tree: what the walks of its stacks share, and what an operation can ask of it. */
#pragma once

#include "core/execute/executor.h"
#include "core/plan/early.h"
#include "core/plan/gate.h"
#include "core/plan/options.h"
#include "core/state/load.h"
#include "core/takeover/heat_stack.h"
#include "core/walk/impact.h"
#include "templates/catalog.h"

G_BEGIN_DECLS

/* Called for each attribute that an output reads; `attribute` is NULL if it reads all of them. */
typedef struct {
  void (*note)(void *data, const Instance *instance, const Value *attribute);
  void *data;
} OutputReads;

/* For explaining steps, if the stack was last deployed on another build of its plugins. */
typedef struct {
  char *change; /* as in "the build v2 taking the place of v1" */
  bool is_only_change;
} BuildSwitch;

/* The size that a scaling policy gives to a group. */
typedef struct {
  const Value *group; /* as the policy names it */
  int64_t instance_id;
  size_t size;
} Scaling;

/* Everything is borrowed, and from `input` on nullable or false. */
typedef struct {
  ExecutorConfig executor;
  Gate gate; /* but for `marks` and `applies`, which the run fills in */
  const RunOptions *options;
  const Input *input;
  Catalog *catalog;
  const Value *parent; /* a stand-in that owns the root */
  const BuildSwitch *build_switch;
  EarlyPlan *early;     /* when applying: from the preview */
  const Value *imports; /* paths to physical ids; then nothing else with effects is selected */
  const Value *repairs; /* paths to the physical ids that they last had */
  const Value *changed_files; /* their paths, to the names to show */
  bool explains;              /* give each previewed step its reasons and changes */
  bool trusts_state;          /* ask for no whole plan where the properties are as stored */
  bool is_unsettled;          /* the stored input has never been deployed in full */
  OutputReads output_reads;
  const Impact *impact;
  const Scaling *scaling;
  HeatStack *heat; /* which is being taken over */
  bool keeps_footprints;
  const Deferral *deferral; /* lets it skip nested stacks; see skip.h */
} RunConfig;

typedef struct ChildRunner ChildRunner;
typedef struct Holders Holders;

typedef struct {
  Executor executor;
  RunConfig config;
  Gate gate;
  Stack *root;
  Marks *marks;
  Plan *plan;            /* the steps, in a preview */
  EarlyPlan *early;      /* the run's own, unless its config has one */
  ChildRunner *children; /* NULL: every nested stack is walked here */
  bool may_skip;         /* until it needs the whole tree */

  /* Private to core/walk: */
  Schema *lifecycle;
  Value *lifecycle_text, *template_implementation;
  GHashTable *unchecked;      /* CustomConstraint */
  GHashTable *vacated;        /* the paths that resources are moved from */
  GHashTable *by_id;          /* in a rollback: the instances that there were at its start */
  GHashTable *unused_sources; /* what a moved_from names and has not taken, to the taker's path */
  GHashTable *contents;       /* see contents.h; NULL until it is needed */
  Value *pending_types; /* in a preview: the set of types with effects that have a step so far */
  GPtrArray *parked;    /* see delete_first.h */
  Holders *holders;     /* NULL until it is needed */
  size_t resource_count;
  bool has_replacement, has_deleted_first, is_review_due, has_advised_move;
} Run;

void run_init(Run *run, const RunConfig *config);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static inline bool run_applies(const Run *run) { return run->executor.kind->applies; }
static inline bool run_previews(const Run *run) { return run->executor.kind == &previewing; }
/* Whether some resources are to be left alone. */
bool run_is_partial(const Run *run);

/* explain.c. Adds to a list of reasons that only the build has changed, if that is so. */
void run_explain_build(const Run *run, Value **reasons);

/* Each tells whether all of it succeeded. */

/* walk.c: creates, updates and replaces whatever the input wants. */
bool run_build(Run *run);
/* clean_up.c: deletes whatever is selected, and that run_build() has not wanted. */
bool run_clean_up(Run *run, bool is_destroy);
/* The part of a destroy that deletes what one nested stack holds. */
bool run_empty_stack(Run *run, const Stack *stack);
/* delete_first.c. After a preview of the tree `stored`: marks the early deletes that are certain,
 * and reports those that the gate refuses. */
bool run_foresee_early_deletes(Run *run, const Stack *stored);

G_END_DECLS
