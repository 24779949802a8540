/* One pass over a tree: what the walks of its stacks share, and what an operation can ask of it. */
#pragma once

#include "core/execute/executor.h"
#include "core/plan/gate.h"
#include "core/plan/options.h"
#include "templates/catalog.h"

G_BEGIN_DECLS

/* Everything is borrowed, and from `input` on nullable or false. */
typedef struct {
  ExecutorConfig executor;
  Gate gate; /* but for `marks` and `applies`, which the run fills in */
  const RunOptions *options;
  const Input *input;
  Catalog *catalog;
  Plan *preview;        /* when applying */
  const Value *imports; /* paths to physical ids; then nothing else with effects is selected */
  const Value *repairs; /* paths to the physical ids that they last had */
  bool explains;        /* give each previewed step its reasons and changes */
  bool trusts_state;    /* ask for no whole plan where the properties are as stored */
} RunConfig;

typedef struct ChildRunner ChildRunner;

typedef struct {
  Executor executor;
  RunConfig config;
  Gate gate;
  Stack *root;
  Marks *marks;
  Plan *plan;            /* the steps, in a preview */
  ChildRunner *children; /* NULL: every nested stack is walked here */

  /* Private to core/walk: */
  Schema *lifecycle;
  Value *lifecycle_text, *template_implementation;
  GHashTable *unchecked; /* CustomConstraint */
  GHashTable *vacated;   /* the paths that resources are moved from */
  GHashTable *by_id;     /* in a rollback: the instances that there were at its start */
  GPtrArray *parked;     /* Node: waiting for its old instance to be deleted */
  Marks *early;          /* what goes before the parked nodes do; NULL if none is parked */
  size_t resource_count;
  bool has_parked;
} Run;

void run_init(Run *run, const RunConfig *config);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static inline bool run_applies(const Run *run) { return run->executor.kind->applies; }
static inline bool run_previews(const Run *run) { return run->executor.kind == &previewing; }
/* Whether some resources are to be left alone. */
bool run_is_partial(const Run *run);

/* Each tells whether all of it succeeded. */

/* walk.c: creates, updates and replaces whatever the input wants. */
bool run_build(Run *run);
/* teardown.c: deletes whatever is selected, and that run_build() has not wanted. */
bool run_clean_up(Run *run, bool is_destroy);

G_END_DECLS
