#include "plugins/openstack/orchestration.h"

#include "plugins/openstack/services/services.h"
#include "plugins/openstack/session.h"
#include "plugins/openstack/values.h"

Value *orchestration_send(Job *job, Value *request) {
  const Service *heat = remote_stacks.service;
  const char *method = text_at(job, request, "method"), *path = text_at(job, request, "path");
  HttpReply reply = session_send(
      job, heat,
      (HttpRequest){method, path, .body = get(job, request, "body"), .is_repeatable = true});
  if (!is_going(job) || (reply.status == 404 && heat->says_gone(job, reply.body)))
    return json(job, "null");
  if (!is_success(&reply))
    return fail(job, "%s /%s failed at Heat: %s", method, path, reply.error);
  if (kind_of(job, reply.body) == HEARTH_MAP)
    return reply.body;
  return g_str_equal(method, "GET") ? fail(job, "Heat's answer to GET /%s is no JSON map", path)
                                    : json(job, "{}");
}
