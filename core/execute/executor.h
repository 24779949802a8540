/* An executor calls resource types during one pass over a tree. It counts the completed steps and
 * keeps the first failure. Its kind says whether effects are real. */
#pragma once

#include "core/engine.h"
#include "core/execute/observer.h"
#include "core/scheduler/traversal.h"

G_BEGIN_DECLS

typedef struct Work Work;

typedef struct {
  bool is_online;    /* it has stored state, and may ask services */
  bool generates;    /* ids and generated data are made for real */
  bool applies;      /* its rows will be stored, and an error stops it */
  bool is_tentative; /* it stops at the first sign of an effect, and is then thrown away */
  /* For a type with effects. Each ends the work, now or later. */
  void (*create)(Work *work);
  void (*update)(Work *work);
  void (*destroy)(Work *work);
} ExecutorKind;

extern const ExecutorKind validating; /* what would be made is unknown */
extern const ExecutorKind rendering;  /* only what has effects is unknown */
extern const ExecutorKind previewing; /* on a copy of the state; it only reads the world */
extern const ExecutorKind applying;
extern const ExecutorKind applying_in_memory; /* for a tree without effects, with no preview */

/* Everything is borrowed, and from `observer` on nullable or zero. */
typedef struct {
  const ExecutorKind *kind;
  Engine *engine;
  Journal *journal;
  const Observer *observer;
  const Value *folder;   /* in place of the root's */
  Diagnostics *findings; /* where problems end up, in place of the engine's */
  bool continues_on_error;
  bool is_dry_run; /* only a preview: nothing will be applied afterwards */
  unsigned parallel;
  const gint *cancel;
  gint64 deadline;
  bool polls_store;                /* for `hearth cancel` */
  size_t expected;                 /* steps */
  const Value *previewed_settings; /* the `newer_settings` of a preview */
} ExecutorConfig;

typedef struct Executor {
  ExecutorConfig config;
  const ExecutorKind *kind;
  Engine *engine;
  Journal *journal;
  Scheduler *scheduler;
  GHashTable *findable;  /* physical id to attributes; see HearthHost.find */
  GHashTable *bound;     /* Plugin to why it refuses the stack, or NULL */
  Value *newer_settings; /* see settings.h; nullable */
  size_t counts[ACTION_COUNT];
  char *failure;
  gint64 began_at; /* monotonic */
} Executor;

void executor_init(Executor *executor, const ExecutorConfig *config);
void executor_clear(Executor *executor);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Executor, executor_clear)

/* Nullable. */
static inline struct StandIns *executor_stand_ins(const Executor *executor) {
  return executor->engine->config.settings.stand_ins;
}

static inline bool executor_asks_services(const Executor *executor) {
  return executor->kind->is_online && !executor_stand_ins(executor);
}

/* Returns when nothing is left to do, and tells whether nothing has failed or stopped it. */
bool executor_finish(Executor *executor);

/* Moves `problems` to the findings, under `path` (nullable), and returns false if any is an error.
 * When applying, an error stops the run, except under --continue-on-error. */
bool executor_report(Executor *executor, Diagnostics *problems, const char *path);
bool executor_report_on(Executor *executor, Diagnostics *problems, const Instance *instance);
/* A message for storing. Under --show-secrets it is unmasked, so it is marked secret. */
Value *executor_reason(const Executor *executor, const char *text);
/* The first error as a status reason; NULL if there is none. */
Value *executor_first_error(const Executor *executor, const Diagnostics *problems);
/* When applying: journals the instance's status as an event of `step` (nullable), and tells the
 * observer. */
void executor_announce(Executor *executor, const Instance *instance, Step *step);

/* binding.c. Calls the plugin's `bind` once for each stack. Returns why it refuses the stack, or
 * NULL. */
const char *executor_bind(Executor *executor, Plugin *plugin, Diagnostics *problems);
/* Binds a stack that is not stored yet to the chosen cloud, if there is one. */
void executor_bind_new_stack(Executor *executor, Diagnostics *problems);
const Value *executor_binding(const Executor *executor, const Plugin *plugin);
/* The type that made a stored instance, from its plugin; NULL after adding to `problems`. */
const Type *executor_type_of(Executor *executor, const ResourceRow *row, Diagnostics *problems);
void executor_init_call(const Executor *executor, ResourceCall *call, const Type *type,
                        const ResourceRow *row, Problem problem);
Task *executor_new_task(Executor *executor, const Type *type, const ResourceRow *row,
                        TypeCallback *callback);

G_END_DECLS
