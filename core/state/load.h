/* Reading stacks from the store: a row at a time, or whole. */
#pragma once

#include "core/engine.h"
#include "core/state/state.h"
#include "db/lock.h"
#include "templates/input.h"

G_BEGIN_DECLS

/* Takes over the contents of a row that was read. What it holds is read when asked for. */
Stack *stored_stack(StackRow *row, Store *store);
/* The root's own row; what it holds is read when asked for. ERROR_NOT_FOUND if there is none. */
Stack *stack_open(Engine *engine, const char *name, GError **error);
/* The same, but cheaper: the error suggests no other name. */
Stack *stack_open_quietly(Engine *engine, const char *name, GError **error);
/* Fails with ERROR_NOT_FOUND, and suggests another name. */
bool report_no_stack(Engine *engine, const char *name, GError **error);
/* `*out` is NULL if there is no such resource. Reads at most one row. */
bool stack_find(Stack *stack, const Value *name, Instance **out, GError **error);
/* Fills `instance->child` if it has one. Reads at most one row. */
bool instance_open_child(Instance *instance, GError **error);
/* The same, but it loads only the stack's ids and names, enough to reach what lies below. */
bool instance_pass_through(Instance *instance, GError **error);
/* Reads everything below a stack that has so far read none of its resources. */
bool stack_load(Engine *engine, Stack *stack, GError **error);

/* Leaves unread the nested stacks that a run may be able to skip. */
typedef struct Deferral {
  Engine *engine;
  Value *changed_files; /* see footprint_is_intact() */
  bool is_locked;       /* else each later read checks that the root still has `revision` */
  int64_t revision;
  size_t single_reads;
} Deferral;

/* As stack_load() for a root, but defers each nested stack whose footprint is intact. */
bool stack_load_deferring(Deferral *deferral, Stack *root, GError **error);

typedef enum {
  CATCH_UP_OWN,     /* the stack's own resources */
  CATCH_UP_CHANGED, /* each stack below it whose footprint is no longer intact */
  CATCH_UP_ALL,
} CatchUp;

/* Outside a transaction: reads what was deferred. */
bool stack_catch_up(Stack *stack, CatchUp extent, GError **error);
/* Whether any stack in the tree is still deferred. */
bool stack_has_deferred(Stack *stack);

/* As from git_describe(), but its commit may be null. */
Value *deployment_git(const DeploymentRow *deployment);
/* A stored input, with its files. */
Input *input_load(Store *store, int64_t id, GError **error);
/* Replaces all that the instance holds with what another engine has stored there. */
bool instance_reload_child(Engine *engine, Instance *instance, GError **error);

/* Who holds the stack's lock; NULL if nobody does. */
char *describe_writer(Engine *engine, const char *name);
/* If another holds it, the error says who, and what to do. */
StackLock *stack_lock_take(Engine *engine, const char *name, GError **error);
/* Waits until nobody holds it; ERROR_BUSY if that takes too long. */
bool stack_await_idle(Engine *engine, const char *name, double seconds, GError **error);

G_END_DECLS
