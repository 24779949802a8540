/* The few calls to Temporal that standalone activities take. Any thread may make them. */
#pragma once

#include "base/grpc/client.h"

#include <stdint.h>

G_BEGIN_DECLS

typedef struct {
  const char *address;
  const char *space; /* the namespace; nullable, like the rest */
  const char *ca_file, *api_key_file;
  bool tls; /* implied by either file */
} TemporalConfig;

typedef struct Temporal Temporal;

/* Refuses a server that cannot be reached, or that lacks the namespace or standalone activities. */
Temporal *temporal_connect(const TemporalConfig *config, const char *identity, GError **error);
void temporal_free(Temporal *temporal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Temporal, temporal_free)

/* Whether the server answers us now. */
bool temporal_probe(Temporal *temporal, GError **error);

/* May be repeated: an id is started once, and `*has_ended` tells whether that is over. The activity
 * is retried whenever its worker gives it back, or is silent for `heartbeat_timeout` microseconds.
 */
bool temporal_start(Temporal *temporal, const char *queue, const char *id, gint64 heartbeat_timeout,
                    bool *has_ended, GError **error);

/* One attempt at an activity. */
typedef struct {
  GBytes *token;
  char *id;
  int64_t attempt;
  gint64 heartbeat_timeout;
} Activity;

void activity_clear(Activity *activity);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Activity, activity_clear)

/* Waits for up to a minute. `activity` stays zero if none came. */
bool temporal_poll(Temporal *temporal, const char *queue, GCancellable *cancellable,
                   Activity *activity, GError **error);

/* These three report no errors: if Temporal misses a call it retries the activity, and the claim in
 * the database keeps that safe. The first returns whether cancellation was requested. */
bool temporal_heartbeat(Temporal *temporal, const Activity *activity);
void temporal_complete(Temporal *temporal, const Activity *activity);
void temporal_give_back(Temporal *temporal, const Activity *activity, const char *why);

G_END_DECLS
