/* The engine's entry point, for every command that walks a tree. */
#pragma once

#include "core/operations/request.h"

G_BEGIN_DECLS

/* On failure, the engine's diagnostics may have the details. `outcome` is filled either way. */
bool operation_run(Engine *engine, const Request *request, Outcome *outcome, GError **error);

/* On a worker: walks one nested stack from its own rows and `order`, and gives the report. NULL if
 * that could not be done or stored. */
Value *operation_run_remote(Engine *engine, const Request *request, const Value *order,
                            GError **error);

/* For a request's caller, which has the user's files. If the stored input is to be used, warns of
 * those that have changed since. */
bool request_compare_files(Engine *engine, const Request *request, const StackRow *root,
                           GError **error);

G_END_DECLS
