/* What has happened at and below a path, and at the paths that it was moved from. */
#pragma once

#include "core/state/past.h"

G_BEGIN_DECLS

typedef struct {
  const char *path;
  When since;
  /* For a single read: none after this deployment, and a page counted from the newest. A `limit`
   * of 0 is none. */
  When until;
  size_t offset, limit;

  /* How far it has read: */
  int64_t last_id; /* of the deployment `until`, or 0 */
  size_t total;    /* of the events that it has met, on any page */
  int64_t root_id;
  int64_t first_open; /* no deployment before this one gets more events */
  GHashTable *counts; /* the ids of the others, to the numbers of their last events */
  bool is_deleted;    /* the stack has gone, so no more will come */
} EventFeed;

/* A list of the events that earlier calls have not given, oldest first. */
Value *event_feed_read(EventFeed *feed, Engine *engine, GError **error);
void event_feed_clear(EventFeed *feed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EventFeed, event_feed_clear)

G_END_DECLS
