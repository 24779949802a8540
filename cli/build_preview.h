/* --dry-run of `build add` and `build promote`: a preview of each stack that would run on it. */
#pragma once

#include "cli/options.h"
#include "core/host/builds.h"

ExitStatus preview_build_change(Engine *engine, const Options *options, const BuildChange *change,
                                GError **error);
