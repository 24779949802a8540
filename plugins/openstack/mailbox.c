#include "plugins/openstack/mailbox.h"

#include "plugins/openstack/api.h"
#include "plugins/openstack/http.h"
#include "plugins/openstack/services/services.h"
#include "plugins/openstack/session.h"
#include "plugins/openstack/values.h"

#include <sys/random.h>

#define KEY "x-container-meta-temp-url-key"
#define VERSIONS "x-versions-location"
#define NEVER "2147483647" /* the latest expiry that every Swift takes */

enum { KEY_BYTES = 32, MOST_SWEEPS = 10, MOST_VERSIONS = 10000, SWEEP_MICROSECONDS = 500000 };

static const char *path_of(Job *job, const char *container, const char *object) {
  return print(job, "%s%s%s", escaped(job, container), object ? "/" : "",
               object ? escaped(job, object) : "");
}

/* Fails the job unless it succeeds, or gets the status `tolerated` from Swift itself. */
static HttpReply send_request(Job *job, HttpRequest request, long tolerated) {
  request.is_repeatable = request.wants_headers = true;
  HttpReply reply = is_going(job) ? session_send(job, containers.service, request) : (HttpReply){0};
  if (is_going(job) && !is_success(&reply) &&
      !(reply.status == tolerated && containers.service->says_gone(job, reply.headers)))
    fail(job, "%s /%s failed at Swift: %s", request.method, request.url, reply.error);
  return reply;
}

static Value *new_key(Job *job) {
  guchar bytes[KEY_BYTES];
  if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
    return fail(job, "the system gives no random bytes");
  g_autofree char *text = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
  return string(job, text);
}

/* Gives its key for temporary URLs. Servers may share a container, and must then agree on that. */
static const char *open_container(Job *job, const char *container, bool keeps_all) {
  static GMutex mutex;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  const char *path = path_of(job, container, NULL);
  Value *headers = send_request(job, (HttpRequest){"HEAD", path}, 404).headers;
  if (!given(job, headers, KEY)) {
    send_request(job,
                 (HttpRequest){"PUT", path,
                               .headers = map_of(job, KEY, new_key(job), VERSIONS,
                                                 keeps_all ? string(job, container) : NULL, NULL)},
                 0);
    headers = send_request(job, (HttpRequest){"HEAD", path}, 0).headers;
  }
  if (is_going(job) && !given(job, headers, KEY))
    fail(job, "Swift does not show this user the key for temporary URLs of the container %s",
         container);
  if (is_going(job) && keeps_all && !given(job, headers, VERSIONS))
    host->warn(job->call,
               "this Swift keeps no versions of objects, so only the last signal counts");
  return text_at(job, headers, KEY);
}

static Value *share(Job *job, Value *request, const char *container, const char *object) {
  const char *key = open_container(job, container, is_true_at(job, request, "keeps_all"));
  const char *endpoint = session_endpoint(job, containers.service);
  const char *account = g_strrstr(endpoint, "/v1/");
  if (!is_going(job) || !account)
    return is_going(job)
               ? fail(job, "Swift's URL names no account, so no temporary URL can be signed")
               : NULL;
  const char *text = print(job, "%s\n" NEVER "\n%s/%s/%s", text_at(job, request, "method"), account,
                           container, object);
  g_autofree char *signature =
      g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), text, -1);
  return string(job, print(job, "%s/%s?temp_url_sig=%s&temp_url_expires=" NEVER, endpoint,
                           path_of(job, container, object), signature));
}

/* By name, which puts an object's older versions before it, oldest first. */
static Value *list_objects(Job *job, const char *container) {
  const char *path = print(job, "%s?format=json", path_of(job, container, NULL));
  HttpReply reply = send_request(job, (HttpRequest){"GET", path}, 404);
  return column(job, is_success(&reply) ? reply.body : NULL, "name");
}

static Value *read_objects(Job *job, const char *container, Value *names) {
  Value *texts = appended(job, NULL, NULL);
  for (size_t i = 0; i < count(job, names); i++) {
    const char *name = text_of(job, item(job, names, i));
    HttpReply reply =
        send_request(job,
                     (HttpRequest){"GET", path_of(job, container, name),
                                   .headers = map_of(job, "Accept", string(job, "*/*"), "X-Newest",
                                                     string(job, "true"), NULL),
                                   .wants_text = true},
                     404);
    if (is_success(&reply) && !reply.text)
      fail(job, "the object %s in the container %s is not UTF-8 text", name, container);
    texts = appended(job, texts, is_success(&reply) ? reply.text : NULL);
  }
  return texts;
}

static void delete_object(Job *job, const char *container, const char *object) {
  send_request(job, (HttpRequest){"DELETE", path_of(job, container, object)}, 404);
}

/* A listing may lag, and deleting an object brings back its previous version. */
static void delete_container(Job *job, const char *container) {
  for (int sweep = 1; is_going(job); sweep++) {
    Value *names = list_objects(job, container);
    for (size_t i = 0; i < count(job, names); i++)
      delete_object(job, container, text_of(job, item(job, names, i)));
    HttpReply reply =
        session_send(job, containers.service,
                     (HttpRequest){"DELETE", path_of(job, container, NULL), .is_repeatable = true});
    if (reply.status != 409 || sweep == MOST_SWEEPS) {
      if (!is_success(&reply))
        delete_object(job, container, NULL); /* which reports it, unless the container is gone */
      return;
    }
    g_usleep(SWEEP_MICROSECONDS);
  }
}

/* Heat's resources share a container, which keeps versions and goes with the last of them. */
static void delete_heats_object(Job *job, const char *container, const char *object) {
  HttpRequest request = {"DELETE", path_of(job, container, object)};
  for (int version = 0; version < MOST_VERSIONS; version++) {
    HttpReply reply = send_request(job, request, 404);
    if (!is_success(&reply))
      break;
  }
  if (is_going(job)) /* Swift refuses while it holds anything else */
    session_send(job, containers.service,
                 (HttpRequest){"DELETE", path_of(job, container, NULL), .is_repeatable = true});
}

Value *mailbox_serve(Job *job, Value *request) {
  const char *container = text_at(job, request, "container");
  Value *name = given(job, request, "object");
  const char *object = name ? text_of(job, name) : NULL;
  if (says(job, request, "action", "share"))
    return share(job, request, container, object);
  if (says(job, request, "action", "read"))
    return read_objects(job, container,
                        name ? appended(job, NULL, name) : list_objects(job, container));
  if (says(job, request, "action", "write"))
    send_request(
        job,
        (HttpRequest){"PUT", path_of(job, container, object), .body = get(job, request, "content")},
        0);
  else if (object && is_true_at(job, request, "is_heats"))
    delete_heats_object(job, container, object);
  else if (object)
    delete_object(job, container, object);
  else
    delete_container(job, container);
  return json(job, "null");
}
