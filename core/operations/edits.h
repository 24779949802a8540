/* forget and move: changes to the state alone. They touch no object and load no plugin, and each is
 * one transaction. Of the request they use only the observer, `by`, `cancel` and `lock_timeout`. */
#pragma once

#include "core/operations/request.h"

G_BEGIN_DECLS

/* Gives a list of the paths that were dropped, each with its stack's name; NULL on error. */
Value *edit_forget(Engine *engine, const Request *request, const char *given, GError **error);
/* Gives a list of {from, to}, likewise. */
Value *edit_move(Engine *engine, const Request *request, const char *from, const char *to,
                 GError **error);

G_END_DECLS
