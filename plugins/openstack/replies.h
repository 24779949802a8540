/* Jobs that run side by side ask the cloud the same things, so they share its replies.
 *
 * A job takes only the reply to a request that was sent after its `fresh_since`. It therefore sees
 * nothing that it could not have seen by asking alone. */
#pragma once

#include "plugins/openstack/session.h"

/* Like session_send(), for a GET whose answer is JSON. A failure is never shared: each job then
 * asks for itself, unless the request `is_optional`, in which case it gets no reply. */
HttpReply shared_get(Job *job, const Service *service, HttpRequest request, bool is_optional);
