/* Heat's Orchestration API, version 1. */
#pragma once

#include "api/config.h"

/* Serves until SIGINT or SIGTERM. Operations that are running then go on. The engine has opened no
 * store and loaded no plugin. */
bool server_run(Engine *engine, const ServerConfig *config, GError **error);
