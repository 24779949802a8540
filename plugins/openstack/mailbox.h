/* Swift as a mailbox between guests and hearth. docs/plugins.md describes the requests. */
#pragma once

#include "plugins/openstack/job.h"

Value *mailbox_serve(Job *job, Value *request);
