#include "plugins/openstack/job.h"

#include "plugins/openstack/values.h"

#include <math.h>

enum {
  PATIENCE_MINUTES = 60,
  SEARCHES = 8, /* with the pauses between them, about five seconds */
};
static const double FIRST_PAUSE = 0.2, PAUSE_GROWTH = 1.4, LONGEST_PAUSE = 5;

Value *field_of(Job *job, int32_t field) { return host->field(job->call, field); }

static int64_t seconds_now(void) { return g_get_monotonic_time() / G_USEC_PER_SEC; }

void job_begin(Job *job, HearthCall *call, const Kind *kind) {
  *job = (Job){.call = call, .kind = kind};
  job->wanted = field_of(job, HEARTH_FIELD_PROPERTIES);
  job->old = field_of(job, HEARTH_FIELD_OLD_PROPERTIES);
  if (!job->old)
    job->old = job->wanted;
  job->state = field_of(job, HEARTH_FIELD_STATE);
  job->tally = get(job, job->state, "tally");
  if (job->tally)
    job->state = with(job, job->state, "tally", NULL);
  else
    job->tally = map_of(job, "began", integer(job, seconds_now()), NULL);
}

void job_end(Job *job) {
  bool goes_on = job->is_waiting && host->spend(job->call, 0, 0);
  host->set(job->call, HEARTH_FIELD_STATE,
            goes_on ? with(job, job->state, "tally", job->tally) : job->state);
}

void job_record(Job *job) {
  host->set(job->call, HEARTH_FIELD_STATE, job->state);
  host->record(job->call);
}

bool is_going(Job *job) { return !job->is_waiting && host->spend(job->call, 0, 0); }

bool is_cancelled(Job *job) { return host->cancelled(job->call); }

int64_t job_count(Job *job, const char *event) {
  int64_t sum = integer_at(job, job->tally, event) + 1;
  job->tally = with(job, job->tally, event, integer(job, sum));
  return sum;
}

bool is_done(Job *job, const char *deed) { return get(job, job->tally, deed); }

void note_done(Job *job, const char *deed) {
  job_count(job, deed);
  job->tally = with(job, job->tally, "pauses", NULL);
}

static void end_round(Job *job, double seconds) {
  job->is_waiting = true;
  host->wait(job->call, seconds);
}

void job_wait(Job *job, const char *for_what) {
  if (!is_going(job))
    return;
  if (is_cancelled(job))
    fail(job, "it was cancelled while it waited for %s", for_what);
  else if (seconds_now() - integer_at(job, job->tally, "began") > PATIENCE_MINUTES * 60)
    fail(job, "it has waited %d minutes for %s", PATIENCE_MINUTES, for_what);
  else
    end_round(job,
              fmin(FIRST_PAUSE * pow(PAUSE_GROWTH, job_count(job, "pauses") - 1), LONGEST_PAUSE));
}

bool awaits_lost_request(Job *job) {
  if (job_count(job, "searches") >= SEARCHES)
    return false;
  job_wait(job, "the outcome of its create");
  return true;
}

void job_repeat(Job *job) {
  if (is_going(job))
    end_round(job, 0);
}

bool has_changed(Job *job, const char *property) {
  return !is_same(job, get(job, job->old, property), get(job, job->wanted, property));
}

bool is_due(Job *job, const char *property) {
  return job->is_thorough || has_changed(job, property);
}
