/* Runs test cases as deployments in a scratch database, with stand-ins for effectful types. */
#pragma once

#include "core/engine.h"
#include "core/testing/suite.h"

G_BEGIN_DECLS

/* Takes plugins and limits from `config`, but neither its database nor its cloud. Gives a list with
 * a map for each case: file, name, passed, seconds, and failures, which is a list of texts. */
Value *suite_run(const EngineConfig *config, const Suite *suite, GError **error);

G_END_DECLS
