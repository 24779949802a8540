/* The writes that need no lock, since they are meant to reach a stack that is being deployed.
 */
#pragma once

#include "core/engine.h"
#include "core/state/journal.h"

G_BEGIN_DECLS

/* The metadata is kept until the template's metadata changes. NULL restores the template's. */
bool control_set_metadata(Engine *engine, const char *path, const Value *metadata, Authorship by,
                          GError **error);
/* Asks the stack's writer to stop, and gives who that is. */
Value *control_cancel(Engine *engine, const char *stack, GError **error);

typedef enum {
  STOP_ASKED,
  STOP_ASKED_BEFORE,
  STOP_UNSUPPORTED /* it runs on workers */
} StopResult;
/* Asks it to start nothing more, to let its steps finish, and not to roll back. `purpose` names a
 * MESSAGE_STOP. */
bool control_stop(Engine *engine, const StackRow *root, const char *purpose, StopResult *result,
                  GError **error);

G_END_DECLS
