/* Having workers run an operation, as if it ran here. */
#pragma once

#include "core/cluster/temporal.h"
#include "core/operations/operation.h"

G_BEGIN_DECLS

/* Like operation_run(). A worker that is silent for `heartbeat_timeout` seconds, or with 0 for 30,
 * is taken for dead. If this process ends first, the operation goes on without it. */
bool cluster_run(Engine *engine, const TemporalConfig *config, double heartbeat_timeout,
                 const Request *request, Outcome *outcome, GError **error);

G_END_DECLS
