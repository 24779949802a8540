/* Work for `hearth worker`: a unit for each operation, and one for each nested stack that is handed
 * off. A unit is open until it has a report, and is never closed before its children. Whatever
 * writes needs a transaction. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

#define UNIT_TAKEN "the work has been closed, or taken over by a later attempt"

/* How far an operation has been stopped. It only ever rises. */
typedef enum {
  HALT_NONE,
  HALT_STOP,   /* no further step starts */
  HALT_CANCEL, /* running steps are cancelled too */
} Halt;

typedef enum { ANSWER_NONE, ANSWER_YES, ANSWER_NO } Answer;

typedef struct {
  int64_t id, operation_id;
  int64_t parent_id;         /* 0 for an operation */
  char *activity;            /* its name in Temporal */
  char *stack;               /* the root that it keeps locked; NULL if it only reads */
  char *build_set;           /* nullable */
  int64_t heartbeat_timeout; /* in microseconds; its column is `patience` */
  Value *request;
  int64_t attempt; /* rises with each claim */
  int64_t claims;
} Unit;

void unit_clear(Unit *unit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unit, unit_clear)

/* PostgreSQL only. An id of this database, which a physical copy of its server shares. */
char *store_identify(Store *store, GError **error);
/* That id plus the server's start time, which differs between physical copies. */
char *store_identify_server(Store *store, GError **error);

/* Gives the unit its id, and an activity that ends in store_identify_server(). It
 * is an operation unless it has a parent. */
bool store_add_unit(Store *store, Unit *unit, GError **error);
/* `*id` gets its unit, open or closed, or 0. */
bool store_find_activity(Store *store, const char *activity, int64_t *id, GError **error);
/* `unit` stays zero unless there is an open one. */
bool store_find_unit(Store *store, const char *activity, Unit *unit, GError **error);

/* A worker's claim on a unit holds for as long as the worker keeps renewing its own row. */

/* Finds an open unit of the set that is older than `age` and has no such claim. Omits its
 * request. */
bool store_find_unclaimed(Store *store, const char *build_set, int64_t now, int64_t age, Unit *unit,
                          GError **error);
/* Claims the unit, setting `attempt` and `claims`, unless it is closed or a live worker has it. */
bool store_claim_unit(Store *store, Unit *unit, const char *worker, int64_t now, GError **error);
/* Ends the worker's claim on this unit, or with NULL on all. */
bool store_release_units(Store *store, const char *worker, const Unit *only, GError **error);
/* A StoreFence for a claimed Unit: ERROR_BUSY once it is closed, or another attempt's. */
bool store_check_claim(Store *store, void *unit, GError **error);
/* Does nothing to one that is closed already, or has an open child. */
bool store_close_unit(Store *store, int64_t id, const Value *report, GError **error);
/* Null while the unit is open. */
Value *store_read_report(Store *store, int64_t id, GError **error);

typedef void ChildVisitor(int64_t id, const char *activity, bool is_open, void *data);
bool store_each_child(Store *store, int64_t parent_id, ChildVisitor *visit, void *data,
                      GError **error);

/* What other processes have changed about a running unit. */
typedef struct {
  int64_t id, attempt;
  Halt halt;
  Answer answer;
  int64_t closed_children;
} UnitStatus;

/* A UnitStatus for each open unit that this worker was the last to claim. */
GArray *store_read_unit_statuses(Store *store, const char *worker, GError **error);

/* Also closes, with an empty report, the units that no worker has claimed. A cancellation closes
 * those of dead workers too, except a root unit that a live worker can take over and roll back. */
bool store_halt_operation(Store *store, int64_t id, Halt halt, int64_t now, GError **error);
/* Stores the answer to a confirmation, if the attempt that asked is still the latest. */
bool store_answer(Store *store, int64_t id, int64_t attempt, Answer answer, GError **error);
/* `*id` gets the operation that keeps this stack locked, or 0. */
bool store_find_operation(Store *store, const char *stack, int64_t *id, GError **error);
/* Removes this operation and every other that began before `abandoned`, if they have ended. */
bool store_forget_operation(Store *store, int64_t id, int64_t abandoned, GError **error);

/* Each engine numbers its events on from here. */
bool store_count_events(Store *store, int64_t deployment_id, int64_t *count, GError **error);

/* `messages` is a list, for whoever started the operation. */
bool store_post_messages(Store *store, int64_t operation_id, const Value *messages, GError **error);
/* All messages after the posting `*last`, which is moved on, as one list. */
Value *store_read_messages(Store *store, int64_t operation_id, int64_t *last, GError **error);

G_END_DECLS
