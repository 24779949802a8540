/* Collects changes to a tree, and makes them durable together. A row that changes many times
 * between two commits is written once, and no transaction is open while plugins run. */
#pragma once

#include "core/state/step.h"
#include "db/builds.h"

G_BEGIN_DECLS

typedef struct {
  Store *store; /* NULL while nothing is to be written: in a preview, or before the store exists */
  Stack *root;
  DeploymentRow deployment;
  const BuildStamp *stamp; /* for the events; nullable */
  GPtrArray *instances, *stacks;
  GArray *events;
  int64_t next_id, end_id, event_count, started_at;
  int64_t provisional_ids;  /* given out while there was no store */
  size_t changes;           /* so far */
  size_t edits[EDIT_COUNT]; /* likewise */
  bool alters_tree;         /* so the revision advances, once */
  bool has_advanced, is_in_transaction;
  bool purges;      /* if the root is removed, its history goes too */
  bool leaves_open; /* another journal will write in the same transaction, and commit it */
  bool is_shared;   /* other engines add events to the same deployment */
  GError *error;    /* after one, nothing more is written */
} Journal;

void journal_init(Journal *journal, Stack *root);
void journal_clear(Journal *journal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Journal, journal_clear)

/* Who asked for a change, and why. Both are nullable. */
typedef struct {
  const char *actor, *message;
} Authorship;

typedef struct {
  const char *command;
  Verb verb;
  size_t expected_rows;
  const Value *input; /* with `files`, what the root is now deployed from; nullable */
  GHashTable *files;
  bool ends_at_once;            /* journal_end() comes next, and one commit serves both */
  const BuildStamp *stamp;      /* nullable; the root is pinned to its set */
  const Value *details;         /* nullable */
  const DeploymentRow *earlier; /* which this one carries on or rolls back; nullable */
  Authorship by;
  const Value *git;  /* of `input`; see git_describe(). Nullable */
  int64_t most_kept; /* of the stack's deployments by this command; 0 for all */
} Opening;

/* Stores that a deployment has begun, with all changes so far. The caller holds the lock,
 * unless the command gives the stack no status. */
bool journal_begin(Journal *journal, Store *store, const Opening *opening);
/* Joins a deployment that another engine has begun and will end. Only that engine writes the root's
 * row. */
void journal_join(Journal *journal, Store *store, int64_t deployment_id, const BuildStamp *stamp);
bool journal_commit(Journal *journal);
/* `reason` is NULL after success. */
bool journal_end(Journal *journal, const Value *reason, const Value *counts);

int64_t journal_new_id(Journal *journal);
void journal_event(Journal *journal, const char *path, Status status, const Value *reason);
/* An event with the instance's status, as part of `step`. */
void journal_step(Journal *journal, Step *step, const Instance *instance);
/* The one event of an edit, with its first reason. `row` is as the edit leaves it. */
void journal_edit(Journal *journal, Step *step, const ResourceRow *row, Status status);

void journal_save_stack(Journal *journal, Stack *stack);
/* Gives the row the contents of `next`, which it takes, and saves it if that is a change. */
void journal_put_stack(Journal *journal, Stack *stack, StackRow *next);
/* Takes `footprint` (nullable). This does not raise the revision, so saved plans stay valid. */
void journal_put_footprint(Journal *journal, Stack *stack, Value *footprint);
/* With everything that it holds. */
void journal_remove_stack(Journal *journal, Stack *stack);

/* An instance, and all that it holds. */
void journal_save_below(Journal *journal, Instance *instance);

/* The same for instances. Outside core/state, use transitions.h. */
void journal_save(Journal *journal, Instance *instance);
void journal_put(Journal *journal, Instance *instance, ResourceRow *next);
void journal_remove(Journal *journal, Instance *instance);

G_END_DECLS
