/* The store's rows. docs/database.md describes each column. A NULL value is an SQL NULL. */
#pragma once

#include "base/budget.h"

G_BEGIN_DECLS

typedef enum {
  VERB_CREATE,
  VERB_UPDATE,
  VERB_DELETE,
  VERB_ROLLBACK,
  VERB_ADOPT,
  VERB_CHECK,
  VERB_SUSPEND,
  VERB_RESUME,
  VERB_INIT, /* only of an event: a hook holds up a create */
} Verb;
typedef enum { PHASE_IN_PROGRESS, PHASE_COMPLETE, PHASE_FAILED } Phase;

/* Heat's statuses, such as CREATE_COMPLETE. */
typedef struct {
  Verb verb;
  Phase phase;
} Status;

/* The reason given for work in progress whose process is gone. */
#define INTERRUPTED "interrupted"

const char *status_name(Status status);
bool status_parse(const char *name, Status *status);
static inline bool status_is(Status status, Verb verb, Phase phase) {
  return status.verb == verb && status.phase == phase;
}

/* An index of the schema names it. */
#define STACK_REFERENCE_TYPE "Hearth::StackReference"

/* The commands that edit one row. They are in the history, but give the stack no status. */
#define METADATA_COMMAND "metadata"
#define MARK_COMMAND "mark"
/* In the details of a refresh that has judged every resource, as the API's check does. */
#define HEALTH_CHECK_OPTION "health_check"

/* Times are milliseconds since 1970. Ids come from one sequence, and are never used again. */
typedef struct {
  int64_t id, root_id;
  int64_t owner_id; /* 0 for a root */
  Value *name, *uuid;
  Value *template_path, *version, *plugins;
  Value *parameters, *conditions, *mappings, *outputs, *output_errors;
  Value *footprint; /* only in a nested stack that can be skipped; see core/state/footprint.h */
  /* Only in a root; a nested stack's status is its owner's. */
  Value *folder;
  Value *bindings;  /* a map of plugins to what each remembers */
  Value *build_set; /* the id of the set of builds that it is pinned to */
  int64_t input_id, settled_input_id;
  int64_t revision;       /* written only by store_advance_revision() */
  int64_t cancellations;  /* and this by store_request_cancel() */
  int64_t never_complete; /* its outputs are only those that failed runs could give */
  int64_t created_at;     /* only in a root */
} StackRow;

/* A root loses its input only when it is destroyed or forgotten. */
static inline bool stack_row_is_deleted(const StackRow *row) {
  return !row->owner_id && !row->input_id;
}

typedef struct {
  int64_t id, stack_id;
  Value *name, *type, *implementation, *plugin;
  Status status;
  Value *status_reason;
  int64_t retired; /* replaced, and waiting to be deleted */
  int64_t external;
  Value *physical_id, *reference;
  Value *token; /* only an effectful instance has one */
  Value *properties, *attributes, *state;
  Value *metadata;
  Value *metadata_override; /* written only by store_override_metadata() */
  Value *deletion_policy, *update_policy, *lifecycle;
  Value *dependencies; /* a list of instance ids */
  /* Its previous dependencies, kept for the delete order until the old instances are gone. */
  Value *former_dependencies;
  int64_t created_at, updated_at;
  int64_t contended_until; /* written only by store_mark_contended() */
  int64_t adopted;         /* its create found the object there */
  int64_t unverified;      /* deleting another resource may have deleted its object */
  Value
      *former_references; /* of a provider: the settings that instances may still be stored with */
  Value *guest;           /* its credential, and whatever else core/guests keeps */
} ResourceRow;

typedef struct {
  int64_t id, stack_id;
  Value *command;
  Status status;
  Value *status_reason, *counts, *holder;
  int64_t started_at, finished_at;
  /* The deployment that began the work which this one carries on or rolls back; else its own id.
   * It is 0 in a row from format 1. */
  int64_t origin_id;
  int64_t input_id;          /* of format 1, only a stack's last deployment has one */
  int64_t previous_input_id; /* what the stack had before the origin */
  Value *details;            /* a map: the options that it ran with */
  int64_t number;            /* in its stack, from 1 */
  Value *actor, *message, *git_commit;
  int64_t git_dirty;
  Value *fingerprint; /* of the program and its settings, if it left every footprint up to date */
} DeploymentRow;

static inline bool deployment_gives_status(const DeploymentRow *row) {
  return !value_is_text(row->command, METADATA_COMMAND) &&
         !value_is_text(row->command, MARK_COMMAND);
}
/* Format 1 stored no steps, and no state from before its last deployment. */
static inline bool deployment_has_steps(const DeploymentRow *row) { return row->origin_id; }
static inline bool deployment_has_state(const DeploymentRow *row) {
  return row->origin_id || row->input_id;
}

typedef struct {
  int64_t deployment_id, number, time;
  Value *path; /* without the root's name; empty for the root itself */
  Status status;
  Value *reason;
  Value *build, *bundle;
  /* In each event of a step; see core/state/step.h: */
  Value *action;
  int64_t resource_id;
  Value *type, *physical_id, *details;
  /* In its first event only: */
  Value *reasons, *new_properties, *old_properties, *old_attributes, *old_row;
} EventRow;

typedef enum { TABLE_STACKS, TABLE_RESOURCES, TABLE_DEPLOYMENTS, TABLE_EVENTS } Table;

/* `row` is the table's struct. */
void row_clear(Table table, void *row);
/* After a struct copy: takes the references that the copy now shares. */
void row_retain(Table table, void *row);
/* In every column that is written with the row, secret marks and the order of keys included. */
bool row_equal(Table table, const void *a, const void *b);
/* A map of the columns that are set. */
Value *row_pack(Table table, const void *row);
/* Fills a zeroed row from such a map. False if a column holds the wrong kind of value. */
bool row_unpack(Table table, void *row, const Value *map);

/* An empty array of the table's struct, which clears its items. */
GArray *rows_new(Table table);
/* Moves a row to the end of such an array. It serves as a RowVisitor. */
void rows_take(void *row, void *rows);

static inline void stack_row_clear(StackRow *row) { row_clear(TABLE_STACKS, row); }
static inline void resource_row_clear(ResourceRow *row) { row_clear(TABLE_RESOURCES, row); }
static inline void deployment_row_clear(DeploymentRow *row) { row_clear(TABLE_DEPLOYMENTS, row); }
static inline void event_row_clear(EventRow *row) { row_clear(TABLE_EVENTS, row); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EventRow, event_row_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StackRow, stack_row_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ResourceRow, resource_row_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DeploymentRow, deployment_row_clear)

G_END_DECLS
