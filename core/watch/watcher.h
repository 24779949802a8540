/* What the parts of a watch share. Private to core/watch.
 *
 *   watch.c     the loop: waits for news, lets a burst end, and makes a pass:
 *   follow.c      learns what is to be kept, if another process has changed the stack
 *   examine.c     reads the suspects, and judges what has drifted
 *   repair.c      deploys those that are due, which alone takes the stack's lock
 *   events.c      stores and reports what happened
 *
 * All of it runs on one thread. Whatever is learnt without the lock counts only if the stack's
 * revision is the same afterwards, since a deployment's writes would pass for drift. */
#pragma once

#include "core/operations/operation.h"
#include "core/watch/cache.h"
#include "core/watch/contention.h"
#include "core/watch/listeners.h"
#include "core/watch/watch.h"

typedef enum {
  HEALTH_OK,
  HEALTH_UNREADABLE,
  HEALTH_DRIFTED, /* the object differs from its row */
  HEALTH_PENDING, /* the row differs from the stored input, so it needs a repair */
} Health;

typedef struct {
  unsigned failures;
  gint64 due;
} Backoff;

/* A resource that is watched, or that a repair has failed on. */
typedef struct {
  char *path;
  int64_t row_id; /* 0 while it has no object to read */
  /* Both are nullable, and outlast the row: */
  const Type *type;
  Value *physical_id;
  Health health;
  Backoff backoff;
} Subject;

typedef struct {
  Engine *engine;
  WatchRequest request;
  StackRevision revision; /* of the state that is followed */
  int64_t root_id;
  Preload preload;      /* for the next repair */
  Value *withheld;      /* the paths, as a map's keys, that the last deployment left undone */
  Value *unstable;      /* likewise those that would change at every deployment */
  GHashTable *subjects; /* by path */
  GHashTable *suspects; /* the set of those to read */
  GHashTable *troubled; /* the set of those that are not sound */
  size_t suspicions;    /* so far */
  Cache *cache;
  Contention *contention;
  Listeners *listeners;
  GArray *events;    /* WatchEvent: not yet reported */
  Backoff following; /* of a state that could not be followed */
  int64_t tried_revision;
  gint64 next_resync;
  bool is_ready;
} Watch;

/* subjects.c */
void subject_free(gpointer data);
Subject *subject_at(Watch *watch, const char *path); /* adds it if need be */
void subject_set_health(Watch *watch, Subject *subject, Health health);
/* Reports the failure, and backs off. */
void subject_fail(Watch *watch, Subject *subject, Health health, const char *cause);
/* Schedules a read in the next pass. */
void subject_suspect(Watch *watch, Subject *subject);
void watch_suspect_all(Watch *watch);
void watch_back_off(Watch *watch, Backoff *backoff, const char *path, const char *cause);

/* follow.c */
bool is_at_revision(const StackRow *root, const StackRevision *revision);
/* Fails with ERROR_BUSY if the stack is no longer as `revision` says. */
bool watch_check_revision(const Watch *watch, const StackRevision *revision, GError **error);
bool watch_follow(Watch *watch, const StackRevision *revision, GError **error);
/* Brings the subjects in line with the rows, and listens for their objects. */
bool watch_enrol(Watch *watch, GError **error);
void watch_listen(Watch *watch);

/* examine.c */
bool watch_examine(Watch *watch, GError **error);

/* drift.c. `health` is DRIFTED or OWED, and `changes` is nullable. */
void watch_note_drift(Watch *watch, Subject *subject, Health health, const char *reason,
                      const Value *changes);

/* repair.c */
bool watch_has_repairs(const Watch *watch);
bool watch_repair(Watch *watch, GError **error);

/* events.c */
GArray *watch_events_new(void);
/* Takes `reason`. Both it and `changes` are nullable. */
void watch_announce(Watch *watch, WatchEventKind kind, const char *path, Value *reason,
                    const Value *changes);
/* The first error among the diagnostics, which says more than an operation's own. */
char *watch_describe_failure(const Watch *watch, const GError *failure);
bool watch_publish(Watch *watch, GError **error);
/* At the end of the watch: clears every contended mark. */
bool watch_withdraw(Watch *watch, GError **error);
