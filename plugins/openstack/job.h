/* One callback of the plugin, and what it remembers between rounds and between runs.
 *
 * A job that has failed, or that waits for its next round, sends no more requests: they give NULL,
 * as the host's functions do. So steps are written as straight lines, and are safe to run again. */
#pragma once

#include <glib.h>
#include <hearth/plugin.h>
#include <stdbool.h>
#include <string.h>

extern const HearthHost *host;

typedef const HearthValue Value;
typedef struct Kind Kind;
typedef struct Session Session;

typedef struct {
  HearthCall *call;
  Session *session; /* opened by the first request */
  const Kind *kind; /* this and the rest are for resources */
  Value *wanted, *old;
  Value *state;    /* stored with the resource */
  Value *progress; /* what this step has done so far; lasts only between its rounds */
  /* Monotonic times; see replies.h. Without them it shares no reply. */
  gint64 began_at, fresh_since;
  gint64 last_shared_at;     /* when its last reply came, if that was a shared one */
  bool is_fresh_since_fixed; /* a read or a preview: replies do not advance fresh_since */
  bool shares_all;           /* share every GET, not only those about LISTED_WHOLE collections */
  bool is_waiting;
  bool is_reading;   /* it changes nothing, so names resolve to the ids that it remembers */
  bool compares_all; /* the object may differ from `old` anywhere */
} Job;

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define fail(job, ...) host->fail((job)->call, __VA_ARGS__)

void job_begin(Job *job, HearthCall *call, const Kind *kind);
void job_end(Job *job);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Job, job_end)

/* False once the job has failed, or waits for its next round. */
bool is_going(Job *job);
bool is_cancelled(Job *job);
/* Ends this round. The pauses grow until the job next gets something done. */
void job_wait(Job *job, const char *for_what);
/* Waits a round for a request that got no answer and may still be under way. Gives false once it
 * has waited long enough. */
bool awaits_lost_request(Job *job);
/* Ends this round, and starts the next at once. */
void job_repeat(Job *job);
/* Returns once the physical id and the state are durable. */
void job_record(Job *job);

/* Whatever it sees from now on must be newer than the reply that came at `time`. */
void job_note_reply(Job *job, gint64 time, bool is_shared);

/* Counts one more of `event` in this step, and gives the sum. */
int64_t job_count(Job *job, const char *event);
/* Whether note_done() was called for this action, in any round of this step. */
bool is_done(Job *job, const char *action);
void note_done(Job *job, const char *action);

Value *field_of(Job *job, int32_t field);
const char *physical_id(Job *job); /* "" if there is none */
bool is_import(Job *job);          /* in a read */
bool has_changed(Job *job, const char *property);
/* Whether an update should compare and set this property. */
bool is_due(Job *job, const char *property);
