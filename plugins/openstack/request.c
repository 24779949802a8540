#include "plugins/openstack/request.h"

#include "plugins/openstack/replies.h"
#include "plugins/openstack/values.h"

enum { CONFLICTS = 16 }; /* most of a minute */

/* A 404 from a gateway, or for a path that the service does not know, says nothing of the object.
 */
static bool is_tolerated(Job *job, const Service *service, const Request *request,
                         const HttpReply *reply) {
  if (request->tolerates & MAY_FAIL)
    return true;
  if (reply->status == 403)
    return request->tolerates & MAY_BE_FORBIDDEN;
  return reply->status == 404 &&
         ((request->tolerates & MAY_BE_ANY_404) ||
          ((request->tolerates & MAY_BE_GONE) && service->says_gone(job, reply->body)));
}

static bool is_worth_waiting(Job *job, const Service *service, const Request *request,
                             const HttpReply *reply) {
  return reply->status == 409 &&
         ((service->says_locked && service->says_locked(job, reply->body)) ||
          ((request->tolerates & MAY_BE_BUSY) && job_count(job, "conflicts") < CONFLICTS));
}

/* The reply's body is whatever holds the answer: JSON, headers or text. */
static HttpReply exchange(Job *job, const Service *service, const char *path,
                          const Request *request) {
  bool uses_headers = service->traits & USES_HEADERS;
  Value *types = map_of(job, "Content-Type", string(job, request->content_type), "Accept",
                        string(job, request->accepts), NULL);
  HttpRequest http = {.method = request->method,
                      .url = path,
                      .version =
                          request->microversion ? request->microversion : service->microversion,
                      .body = uses_headers ? NULL : request->body,
                      .headers = uses_headers ? request->body : types,
                      .wants_headers = uses_headers,
                      .wants_text = request->accepts,
                      .is_repeatable = !(request->tolerates & MAY_BE_LOST) &&
                                       !g_str_equal(request->method, "POST")};
  if (job->fresh_since && !uses_headers && (request->is_shared || job->shares_all))
    return shared_get(job, service, http, request->tolerates & MAY_FAIL);
  HttpReply reply = session_send(job, service, http);
  job_note_reply(job, g_get_monotonic_time(), false);
  if (request->accepts && is_success(&reply))
    reply.body = reply.text;
  else if (uses_headers && !(is_success(&reply) && g_str_equal(request->method, "GET")))
    reply.body = reply.headers;
  return reply;
}

Value *request_send(Job *job, const Service *service, const char *path, const Request *request) {
  if (!is_going(job) || (request->once_key && is_done(job, request->once_key)))
    return NULL;
  bool may_be_lost = request->tolerates & MAY_BE_LOST;
  HttpReply reply = exchange(job, service, path, request);
  if (is_success(&reply) && !reply.body && !request->accepts && g_str_equal(request->method, "GET"))
    return request->tolerates & MAY_FAIL
               ? NULL
               : fail(job, "%s's answer to GET /%s is not JSON", service->title, path);
  if (is_success(&reply) || (may_be_lost && reply.is_in_doubt)) {
    if (request->once_key)
      note_done(job, request->once_key);
    if (reply.status == 503)
      note_done(job, "unavailable");
    if (reply.error)
      host->warn(job->call, "%s may or may not have carried out %s /%s: %s", service->title,
                 request->method, path, reply.error);
    return reply.error ? NULL : reply.body;
  }
  if (is_worth_waiting(job, service, request, &reply))
    job_wait(job, print(job, "%s, which answered %s", service->title, reply.error));
  else if (!is_tolerated(job, service, request, &reply))
    fail(job, "%s /%s failed at %s: %s", request->method, path, service->title, reply.error);
  return NULL;
}
