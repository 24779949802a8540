/* What an operation needs of a cluster in order to hand nested stacks to other engines.
 *
 * A remote stack's order and its report are values, which the dispatcher only carries. Whoever
 * gives a request a dispatcher has locked the stack, and has put the engine on its build. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* The status that a run exchanges with the rest of its operation. */
typedef struct {
  bool is_idle;     /* it only waits for remote stacks */
  bool is_stopping; /* both ways */
  bool is_cancelled;
} RunStatus;

typedef struct Dispatcher Dispatcher;

struct Dispatcher {
  /* Takes the order, which goes out with the next exchange(). */
  void (*send)(Dispatcher *self, Value *order, void *sender);
  /* Called many times a second. After an error, the run is left to a later attempt. */
  bool (*exchange)(Dispatcher *self, RunStatus *run_status, GError **error);
  /* A report that exchange() has brought, or NULL. It is empty if the stack was not begun, and has
   * only an "error" if it could not be run. */
  Value *(*receive)(Dispatcher *self, void **sender);
  int64_t first_id; /* whatever has a higher id was made by this operation, in any attempt */
  bool is_resumed;  /* an earlier attempt has begun to change the stack */
};

G_END_DECLS
