/* The derived config: a deployment's config with its inputs filled in. Private to core/guests. */
#pragma once

#include "core/host/call.h"

/* `job` is the deployment's; see deployment.c. NULL after failing the call. */
Value *derive_config(HearthCall *call, const Value *source, const Value *job);
/* Whether a deployment with these properties runs the config (nullable) at that action. */
bool config_runs_at(const Value *source, const Value *properties, const char *action);
