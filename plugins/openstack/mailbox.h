/* HearthPlugin.object_store: Swift as a mailbox between guests and hearth. */
#pragma once

#include "plugins/openstack/job.h"

Value *mailbox_serve(HearthCall *call, Value *request);
