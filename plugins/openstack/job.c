#include "plugins/openstack/job.h"

#include "plugins/openstack/values.h"

#include <math.h>

enum {
  LONGEST_WAIT_MINUTES = 60,
  SEARCHES = 6, /* with the pauses between them, about five seconds */
};
static const double FIRST_PAUSE = 0.5, PAUSE_GROWTH = 1.4, LONGEST_PAUSE = 5;

Value *field_of(Job *job, int32_t field) { return host->field(job->call, field); }

const char *physical_id(Job *job) { return text_of(job, field_of(job, HEARTH_FIELD_PHYSICAL_ID)); }

bool is_import(Job *job) { return !field_of(job, HEARTH_FIELD_TOKEN); }

static void set_times(Job *job) {
  gint64 now = g_get_monotonic_time();
  int64_t given = 0;
  job->is_fresh_since_fixed =
      !job->progress && host->integer(job->call, field_of(job, HEARTH_FIELD_FRESH_SINCE), &given);
  if (!job->progress)
    job->progress = map_of(job, "began", integer(job, now), "due", integer(job, now), NULL);
  job->fresh_since =
      job->is_fresh_since_fixed ? given : MIN(integer_at(job, job->progress, "due"), now);
  job->began_at = MIN(integer_at(job, job->progress, "began"), job->fresh_since);
}

void job_begin(Job *job, HearthCall *call, const Kind *kind) {
  *job = (Job){.call = call, .kind = kind};
  job->wanted = field_of(job, HEARTH_FIELD_PROPERTIES);
  job->old = field_of(job, HEARTH_FIELD_OLD_PROPERTIES);
  if (!job->old)
    job->old = job->wanted;
  job->state = field_of(job, HEARTH_FIELD_STATE);
  job->progress = get(job, job->state, "tally");
  if (job->progress)
    job->state = with(job, job->state, "tally", NULL);
  set_times(job);
}

void job_end(Job *job) {
  bool has_next_round = job->is_waiting && host->spend(job->call, 0, 0);
  host->set(job->call, HEARTH_FIELD_STATE,
            has_next_round ? with(job, job->state, "tally", job->progress) : job->state);
}

void job_record(Job *job) {
  host->set(job->call, HEARTH_FIELD_STATE, job->state);
  host->record(job->call);
}

bool is_going(Job *job) { return !job->is_waiting && host->spend(job->call, 0, 0); }

bool is_cancelled(Job *job) { return host->cancelled(job->call); }

void job_note_reply(Job *job, gint64 time, bool is_shared) {
  job->last_shared_at = is_shared ? time : 0;
  if (job->fresh_since && !job->is_fresh_since_fixed)
    job->fresh_since = MAX(job->fresh_since, time);
}

int64_t job_count(Job *job, const char *event) {
  int64_t sum = integer_at(job, job->progress, event) + 1;
  job->progress = with(job, job->progress, event, integer(job, sum));
  return sum;
}

bool is_done(Job *job, const char *action) { return get(job, job->progress, action); }

void note_done(Job *job, const char *action) {
  job_count(job, action);
  job->progress = with(job, job->progress, "pauses", NULL);
}

static void end_round(Job *job, gint64 due) {
  job->is_waiting = true;
  job->progress = with(job, job->progress, "due", integer(job, due));
  host->wait(job->call, (double)(due - g_get_monotonic_time()) / G_USEC_PER_SEC);
}

/* Pauses end on a common grid, so that jobs wake together and share their requests. A pause is at
 * least as long as the round took, to spare a slow service. */
static gint64 end_of_pause(Job *job) {
  double now = (double)g_get_monotonic_time() / G_USEC_PER_SEC;
  double round_time = now - (double)integer_at(job, job->progress, "due") / G_USEC_PER_SEC;
  double pause = FIRST_PAUSE * pow(PAUSE_GROWTH, job_count(job, "pauses") - 1);
  pause = fmin(fmax(pause, round_time), LONGEST_PAUSE);
  double grid = exp2(floor(log2(pause)));
  return (gint64)(round((now + pause) / grid) * grid * G_USEC_PER_SEC);
}

void job_wait(Job *job, const char *for_what) {
  if (!is_going(job))
    return;
  gint64 waited = g_get_monotonic_time() - integer_at(job, job->progress, "began");
  if (is_cancelled(job))
    fail(job, "it was cancelled while it waited for %s", for_what);
  else if (waited > LONGEST_WAIT_MINUTES * G_TIME_SPAN_MINUTE)
    fail(job, "it has waited %d minutes for %s", LONGEST_WAIT_MINUTES, for_what);
  else
    end_round(job, end_of_pause(job));
}

bool awaits_lost_request(Job *job) {
  if (job_count(job, "searches") >= SEARCHES)
    return false;
  job_wait(job, "the outcome of its create");
  return true;
}

void job_repeat(Job *job) {
  if (is_going(job))
    end_round(job, g_get_monotonic_time());
}

bool has_changed(Job *job, const char *property) {
  return !is_same(job, get(job, job->old, property), get(job, job->wanted, property));
}

bool is_due(Job *job, const char *property) {
  return job->compares_all || has_changed(job, property);
}
