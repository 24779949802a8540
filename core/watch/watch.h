/* `hearth watch`: keeps a stack as it was last deployed. */
#pragma once

#include "core/engine.h"
#include "core/state/journal.h"

G_BEGIN_DECLS

typedef enum {
  WATCH_READY,
  WATCH_DRIFTED,
  WATCH_REPAIRED,
  WATCH_CONTENDED,
  WATCH_RESUMED,
  WATCH_FAILED,
  WATCH_EVENT_KINDS,
} WatchEventKind;

extern const char *const watch_event_names[WATCH_EVENT_KINDS];

typedef struct {
  WatchEventKind kind;
  int64_t time;   /* in milliseconds since 1970 */
  Value *path;    /* empty for the stack itself */
  Value *reason;  /* nullable */
  Value *changes; /* as in a Step; nullable */
} WatchEvent;

/* Everything is borrowed, and zero is the default. */
typedef struct {
  const char *stack;
  Authorship by; /* of its repairs */
  bool detects_only, once;
  double resync, contention_interval; /* in seconds */
  unsigned max_contentions;
  const gint *stop; /* set, as by a signal handler, to end the watch */
  /* These two are required. An event has been stored by the time that it is reported. */
  void (*report)(void *data, const WatchEvent *event);
  void (*notice)(void *data, const char *text);
  void *data;
} WatchRequest;

/* Until it is stopped, the stack is destroyed, or the one pass is made. A repair that fails is an
 * event, not an error. */
bool watch_run(Engine *engine, const WatchRequest *request, GError **error);

G_END_DECLS
