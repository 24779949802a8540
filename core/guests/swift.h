/* Swift as a mailbox between guests and hearth, through the plugin "openstack". A mailbox is a map
 * of a container and, unless all of that is ours, an object. Private to core/guests. */
#pragma once

#include "core/execute/executor.h"

/* The plugin, bound to the stack's cloud. */
Plugin *swift_plugin(Executor *executor, Diagnostics *problems, GError **error);

/* In a step. Each fails the call if Swift does, and does nothing once the call has failed. */
Value *swift_own_mailbox(const HearthCall *call);
/* Creates the container, and returns a secret temporary URL for one method. With `keeps_all`, each
 * PUT adds an object instead of overwriting. */
Value *swift_share(HearthCall *call, const Value *mailbox, const char *object, const char *method,
                   bool keeps_all);
void swift_write(HearthCall *call, const Value *mailbox, const char *object, const Value *content);
/* A list of texts: that of the object if it is there, or with NULL of all, oldest first. */
const Value *swift_read(HearthCall *call, const Value *mailbox, const char *object);
void swift_delete(HearthCall *call, const Value *mailbox); /* nullable */
