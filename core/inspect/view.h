/* One stored stack, root or nested, found by its name or uuid and read as of one moment. */
#pragma once

#include "core/state/load.h"

G_BEGIN_DECLS

/* The status of a stack or a resource. IN_PROGRESS becomes FAILED if no process holds the lock. */
typedef struct {
  Status status;
  Value *reason;                  /* nullable; borrowed from the view */
  int64_t created_at, updated_at; /* the second is 0 before any update */
} Health;

typedef struct {
  Engine *engine;
  Stack *root, *stack; /* `stack` is the root, or hangs below it by its owners */
  bool has_writer;
  bool is_stopping; /* its writer has been cancelled, and lets the running steps finish */
  bool is_checked;  /* its last operation was a health check */
  Health root_health;
  int64_t deleted_at; /* 0 unless the root has been destroyed */
  Value *interrupted; /* the text that Health.reason may borrow */
  bool is_reading;    /* it holds a transaction */
} StackView;

/* The store must be open. ERROR_NOT_FOUND if there is no such stack. */
bool stack_view_open(StackView *view, Engine *engine, const char *name_or_uuid, GError **error);
/* The same for a row that was read earlier, and a view that is zeroed or open. Within one tree, it
 * keeps its transaction and what it has read. */
bool stack_view_move(StackView *view, Engine *engine, const StackRow *stack, GError **error);
/* The same for a root that has been destroyed. It holds nothing, and has no input. */
bool stack_view_open_deleted(StackView *view, Engine *engine, const char *uuid, GError **error);
/* Ends the transaction, so that the store can be written. What has been read stays. */
void stack_view_detach(StackView *view);
void stack_view_clear(StackView *view);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StackView, stack_view_clear)

/* Once: reads the stack's resources, and those of `depth` more levels. */
bool stack_view_read(const StackView *view, uint64_t depth, GError **error);
/* In place of that: reads the resources along a path such as "a/b", as far as they exist. */
bool stack_view_read_path(const StackView *view, const char *path, GError **error);
/* The names of the resources that depend on it. */
Value *stack_view_dependents(const StackView *view, const Instance *instance, GError **error);

Health stack_health(const StackView *view, const Stack *stack);
Health instance_health(const StackView *view, const Instance *instance);
/* The options of the root's input; an empty map if it has none. */
Value *stack_view_options(const StackView *view, GError **error);
/* The stack's template; null for a group or a chain, which has none. */
Value *stack_view_template(const StackView *view, const Stack *stack, GError **error);

G_END_DECLS
