/* The task queue of one compatible set in one database, and the units that wait in it. */
#pragma once

#include "core/cluster/temporal.h"
#include "db/units.h"

G_BEGIN_DECLS

typedef struct {
  Temporal *temporal;
  gpointer database; /* an interned string, read and set atomically; see store_identify() */
  char *build_set;   /* NULL for the stacks that are not pinned */
} Queue;

/* Connects to Temporal, as this process. */
bool queue_open(Queue *queue, const TemporalConfig *config, Store *store, const char *build_set,
                GError **error);
void queue_clear(Queue *queue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Queue, queue_clear)

/* After a dump and restore, the same URL leads to another database, which has another queue. */
bool queue_follow_database(Queue *queue, Store *store, GError **error);
const char *queue_name(const Queue *queue); /* interned */
/* A unit's `activity`, from its id in Temporal. */
char *queue_stored_activity(const char *id);

/* Call repeatedly until the unit has a report; `*next_start` begins as 0. Starts the activity, and
 * periodically starts it again, which recovers a lost start. If the activity was ended in Temporal,
 * this cancels its operation. */
bool queue_ensure_started(const Queue *queue, Store *store, const Unit *unit, gint64 *next_start,
                          GError **error);

/* The report of a unit that could not be run. */
Value *report_of_error(const GError *error);

G_END_DECLS
