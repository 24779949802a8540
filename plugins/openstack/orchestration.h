/* Passes hearth's requests on to the cloud's Heat. docs/plugins.md describes them. */
#pragma once

#include "plugins/openstack/job.h"

Value *orchestration_send(Job *job, Value *request);
