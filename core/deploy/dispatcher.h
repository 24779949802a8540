/* What an operation needs of a cluster in order to hand nested stacks to other engines.
 *
 * A nested stack that is handed off is a branch. Its order and its report are values, which the
 * dispatcher only carries. Whoever gives a request a dispatcher has locked the stack, and has
 * put the engine on its build. */
#pragma once

#include "core/deploy/operation.h"

G_BEGIN_DECLS

/* What a run and the rest of its operation tell each other. */
typedef struct {
  bool is_idle;     /* it only waits for branches */
  bool is_stopping; /* both ways */
  bool is_cancelled;
} Pulse;

struct Dispatcher {
  /* Takes the order, which goes out with the next exchange(). */
  void (*send)(Dispatcher *self, Value *order, void *sender);
  /* Called many times a second. After an error, the run is left to a later attempt. */
  bool (*exchange)(Dispatcher *self, Pulse *pulse, GError **error);
  /* A report that exchange() has brought, or NULL. It is empty if the branch was not begun, and has
   * only an "error" if it could not be run. */
  Value *(*receive)(Dispatcher *self, void **sender);
  int64_t first_id; /* whatever has a higher id was made by this operation, in any attempt */
  bool is_resumed;  /* an earlier attempt has begun to change the stack */

  /* From the preview: */
  GHashTable *busy_stacks; /* a set of paths: the nested templates that have steps with effects */
  Value *bindings;         /* what the root must remember for them; nullable */
  bool is_tied;            /* a step needs the whole tree in one engine */
};

/* For a request's caller, which has the user's files. If the stored input is to be used, warns of
 * those that have changed since. */
bool request_compare_files(Engine *engine, const Request *request, const StackRow *root,
                           GError **error);
/* What to add to an error from opening the request's stack. */
const char *request_advice(const Request *request, const GError *error);

/* Walks one nested stack from its own rows and `order`, and gives the report. NULL if that could
 * not be done or stored. */
Value *branch_run(Engine *engine, const Request *request, const Value *order, GError **error);

G_END_DECLS
