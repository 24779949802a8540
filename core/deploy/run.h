/* One pass over a tree: what its stacks, steps and tasks share. Private to core/deploy. */
#pragma once

#include "core/deploy/operation.h"
#include "core/deploy/scheduler.h"
#include "templates/catalog.h"

G_BEGIN_DECLS

typedef enum {
  MODE_VALIDATE, /* no state; what would be made is unknown */
  MODE_RENDER,   /* no state; only effectful types are unknown */
  MODE_PREVIEW,  /* on a copy of the state; reads the world, and changes nothing */
  MODE_APPLY,
} Mode;

typedef struct Policies Policies;

typedef struct {
  Instance *instance;
  Stack *from;
  Value *name;
} Move;

typedef struct {
  Engine *engine;
  const Request *request;
  Mode mode;
  Stack *root;
  Journal *journal;
  /* Nullable: */
  const Input *input;
  Catalog *catalog;
  Policies *policies;
  Plan *preview; /* when applying */
  Plan *limit;
  /* Set while applying in memory alone, with no preview: where problems go in the meantime. */
  Diagnostics *tentative;
  gint64 deadline;
  bool is_busy;          /* in a preview: another process is changing the stack */
  Plan *undone;          /* in a rollback, what the failed deployment set out to do */
  int64_t rollback_from; /* in a rollback, the first id that the failed deployment gave out */

  /* From run_start(): */
  Scheduler *scheduler;
  Diagnostics *problems; /* found but not yet given a path; see run_report() */
  Plan *plan;            /* the steps, unless applying */
  Schema *lifecycle;
  Value *lifecycle_text, *template_implementation;
  GHashTable *findable;
  GHashTable *bound;     /* Plugin to why it refuses the stack, or NULL */
  GHashTable *unchecked; /* CustomConstraint */
  GHashTable *vacated;   /* the paths that resources were moved from */
  GArray *moves;         /* Move */
  GPtrArray *parked;     /* Node: waiting for its old instance to be deleted */
  GPtrArray *branches;   /* Walk: going on elsewhere. NULL unless the run hands any off */
  size_t resource_count, counts[ACTION_COUNT];
  bool has_parked;
  char *failure; /* the first */
} Run;

void run_start(Run *run);
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static inline bool run_applies(const Run *run) { return run->mode == MODE_APPLY; }
/* Whether ids and generated data are made for real. */
static inline bool run_generates(const Run *run) {
  return run->mode == MODE_APPLY || run->mode == MODE_RENDER;
}
/* Whether some resources are to be left alone. */
bool run_is_partial(const Run *run);

/* Hands over `problems` as those of `path` (nullable), and tells whether none was an error. When
 * applying, an error stops the run, unless it is to continue. */
bool run_report(Run *run, const char *path);
/* A message as it is stored: secret under --show-secrets, since nothing in it is then masked. */
Value *run_reason(const Run *run, const char *text);
/* The first of `problems` that is an error, as a status reason; NULL if there is none. */
Value *run_first_error(const Run *run);
/* Adds an error to `problems` unless the limiting plan has this step. */
bool run_check_limit(Run *run, const char *path, Action action, Place place);
/* Journals the instance's status as an event, and tells the observer. */
void run_announce(Run *run, const Instance *instance);
void run_set_status(Run *run, Instance *instance, Verb verb, Phase phase, const Value *reason);

/* binding.c. Lets the plugin look at the stack, once, and gives why it refuses it, or NULL. */
const char *run_bind(Run *run, Plugin *plugin);
const Value *run_binding(const Run *run, const Plugin *plugin);

/* The type that made a stored instance, from its plugin; NULL after adding to `problems`. */
const Type *run_type_of(Run *run, const ResourceRow *row);
/* Whether `holder` owns the object of `row`, which is of this type. */
bool row_holds_object(const ResourceRow *holder, const Type *type, const ResourceRow *row);
/* Whether a resource of another root stack does. */
bool run_is_held_elsewhere(Run *run, const Type *type, const ResourceRow *row);
void run_init_call(const Run *run, ResourceCall *call, const Type *type, const ResourceRow *row,
                   Problem problem);
Task *run_new_task(const Run *run, const Type *type, const ResourceRow *row,
                   TypeCallback *callback);

char *path_join(const char *outer, const Value *name); /* `outer` is NULL at the root */

G_END_DECLS
