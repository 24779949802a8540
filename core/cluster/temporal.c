/* The enums in the functions are field numbers, from Temporal's workflowservice/v1 API. */
#include "core/cluster/temporal.h"

#include "base/error.h"
#include "base/grpc/proto.h"

enum { CALL_MILLISECONDS = 10000, POLL_MILLISECONDS = 70000, NANOSECONDS_PER_MICROSECOND = 1000 };
enum { KEEPALIVE_MILLISECONDS = 20000 }; /* Temporal takes a ping every 10 seconds at most */
enum { DURATION_SECONDS = 1, DURATION_NANOS = 2 }; /* fields of a Duration */
enum { REUSE_REJECT_DUPLICATE = 3, CONFLICT_USE_EXISTING = 2 };

/* Temporal requires a start-to-close timeout, although hearth has none. */
#define LONGEST_ATTEMPT (365 * G_TIME_SPAN_DAY)
#define FIRST_RETRY (G_TIME_SPAN_SECOND / 2)
#define SLOWEST_RETRY (4 * G_TIME_SPAN_SECOND)

struct Temporal {
  GrpcChannel *channel;
  char *space, *identity;
  char *key_file; /* nullable */
};

void temporal_free(Temporal *temporal) {
  g_clear_pointer(&temporal->channel, grpc_channel_free);
  g_free(temporal->space);
  g_free(temporal->identity);
  g_free(temporal->key_file);
  g_free(temporal);
}

void activity_clear(Activity *activity) {
  g_clear_pointer(&activity->token, g_bytes_unref);
  g_clear_pointer(&activity->id, g_free);
}

static char *read_authorization(const char *path, GError **error) {
  g_autofree char *key = NULL;
  if (!g_file_get_contents(path, &key, NULL, error))
    return NULL;
  bool is_valid = *g_strstrip(key);
  for (const char *at = key; *at; at++)
    is_valid &= g_ascii_isgraph(*at);
  return is_valid
             ? g_strconcat("Bearer ", key, NULL)
             : fail_null(error, ERROR_INVALID, "%s must hold an API key, and nothing else", path);
}

/* API keys rotate. The previous key is kept while the file is being rewritten. */
static void renew_key(Temporal *temporal) {
  g_autofree char *authorization =
      temporal->key_file ? read_authorization(temporal->key_file, NULL) : NULL;
  if (authorization)
    grpc_channel_set_header(temporal->channel, "authorization", authorization, NULL);
}

static GBytes *call(Temporal *temporal, const char *method, const GByteArray *request,
                    GCancellable *ends_poll, GError **error) {
  g_autofree char *path =
      g_strconcat("/temporal.api.workflowservice.v1.WorkflowService/", method, NULL);
  renew_key(temporal);
  return grpc_call(temporal->channel, path, request,
                   ends_poll ? POLL_MILLISECONDS : CALL_MILLISECONDS, ends_poll, error);
}

static GByteArray *start_request(const Temporal *temporal) {
  enum { NAMESPACE = 1 };
  GByteArray *request = g_byte_array_new();
  proto_put_string(request, NAMESPACE, temporal->space);
  return request;
}

/* Puts a nested message whose field 1 is a name. */
static void put_named(GByteArray *request, unsigned field, const char *name) {
  size_t begun = proto_begin(request, field);
  proto_put_string(request, 1, name);
  proto_end(request, begun);
}

static void put_duration(GByteArray *request, unsigned field, gint64 microseconds) {
  size_t begun = proto_begin(request, field);
  proto_put_int(request, DURATION_SECONDS, microseconds / G_USEC_PER_SEC);
  proto_put_int(request, DURATION_NANOS,
                microseconds % G_USEC_PER_SEC * NANOSECONDS_PER_MICROSECOND);
  proto_end(request, begun);
}

/* Describes a nonexistent activity: NOT_FOUND proves that the server has standalone activities. */
static bool check_server(Temporal *temporal, const char *address, GError **error) {
  enum { ACTIVITY_ID = 2 };
  g_autoptr(GByteArray) request = start_request(temporal);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GBytes) space = call(temporal, "DescribeNamespace", request, NULL, &cause);
  if (g_error_matches(cause, GRPC_ERROR, GRPC_NOT_FOUND))
    return fail(error, ERROR_REFUSED,
                "Temporal at %s has no namespace \"%s\"; name one with --temporal-namespace",
                address, temporal->space);
  proto_put_string(request, ACTIVITY_ID, "hearth-probe");
  g_autoptr(GBytes) activity =
      space ? call(temporal, "DescribeActivityExecution", request, NULL, &cause) : NULL;
  if (space && g_error_matches(cause, GRPC_ERROR, GRPC_UNIMPLEMENTED))
    return fail(error, ERROR_REFUSED,
                "Temporal at %s lacks standalone activities; they need version 1.31 or later, with "
                "the dynamic setting activity.enableStandalone",
                address);
  return activity || g_error_matches(cause, GRPC_ERROR, GRPC_NOT_FOUND) ||
         fail(error, ERROR_FAILED, "cannot use Temporal at %s: %s", address, cause->message);
}

Temporal *temporal_connect(const TemporalConfig *config, const char *identity, GError **error) {
  g_autoptr(Temporal) temporal = g_new0(Temporal, 1);
  temporal->space = g_strdup(config->space ? config->space : "default");
  temporal->identity = g_strdup(identity);
  temporal->key_file = g_strdup(config->api_key_file);
  g_autofree char *authorization =
      config->api_key_file ? read_authorization(config->api_key_file, error) : NULL;
  if (config->api_key_file && !authorization)
    return NULL;
  const char *headers[] = {"temporal-namespace", temporal->space,
                           authorization ? "authorization" : NULL, authorization, NULL};
  GrpcOptions options = {.address = config->address,
                         .tls = config->tls || config->ca_file || authorization,
                         .ca_file = config->ca_file,
                         .headers = headers,
                         .keepalive_ms = KEEPALIVE_MILLISECONDS};
  temporal->channel = grpc_channel_new(&options, error);
  return temporal->channel && check_server(temporal, config->address, error)
             ? g_steal_pointer(&temporal)
             : NULL;
}

bool temporal_probe(Temporal *temporal, GError **error) {
  g_autoptr(GByteArray) request = start_request(temporal);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GBytes) space = call(temporal, "DescribeNamespace", request, NULL, &cause);
  return space || fail(error, ERROR_FAILED, "Temporal: %s", cause->message);
}

bool temporal_start(Temporal *temporal, const char *queue, const char *id, gint64 heartbeat_timeout,
                    bool *has_ended, GError **error) {
  enum { IDENTITY = 2, REQUEST_ID = 3, ACTIVITY_ID = 4, ACTIVITY_TYPE = 5, TASK_QUEUE = 6 };
  enum { START_TO_CLOSE_TIMEOUT = 9, HEARTBEAT_TIMEOUT = 10, RETRY_POLICY = 11 };
  enum { ID_REUSE_POLICY = 13, ID_CONFLICT_POLICY = 14 };
  enum { RETRY_INITIAL_INTERVAL = 1, RETRY_MAXIMUM_INTERVAL = 3 };
  g_autoptr(GByteArray) request = start_request(temporal);
  g_autofree char *request_id = g_uuid_string_random(); /* a reused id would hide ALREADY_EXISTS */
  proto_put_string(request, IDENTITY, temporal->identity);
  proto_put_string(request, REQUEST_ID, request_id);
  proto_put_string(request, ACTIVITY_ID, id);
  put_named(request, ACTIVITY_TYPE, "hearth");
  put_named(request, TASK_QUEUE, queue);
  put_duration(request, START_TO_CLOSE_TIMEOUT, LONGEST_ATTEMPT);
  put_duration(request, HEARTBEAT_TIMEOUT, heartbeat_timeout);
  size_t retry = proto_begin(request, RETRY_POLICY);
  put_duration(request, RETRY_INITIAL_INTERVAL, FIRST_RETRY);
  put_duration(request, RETRY_MAXIMUM_INTERVAL, SLOWEST_RETRY);
  proto_end(request, retry);
  proto_put_int(request, ID_REUSE_POLICY, REUSE_REJECT_DUPLICATE);
  proto_put_int(request, ID_CONFLICT_POLICY, CONFLICT_USE_EXISTING);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GBytes) reply = call(temporal, "StartActivityExecution", request, NULL, &cause);
  *has_ended = g_error_matches(cause, GRPC_ERROR, GRPC_ALREADY_EXISTS);
  return reply || *has_ended || fail(error, ERROR_FAILED, "Temporal: %s", cause->message);
}

bool temporal_poll(Temporal *temporal, const char *queue, GCancellable *cancellable,
                   Activity *activity, GError **error) {
  enum { TASK_QUEUE = 2, IDENTITY = 3 };
  enum { TASK_TOKEN = 1, ACTIVITY_ID = 6, ATTEMPT = 13, HEARTBEAT_TIMEOUT = 16 }; /* of the reply */
  g_autoptr(GByteArray) request = start_request(temporal);
  put_named(request, TASK_QUEUE, queue);
  proto_put_string(request, IDENTITY, temporal->identity);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GBytes) bytes = call(temporal, "PollActivityTaskQueue", request, cancellable, &cause);
  if (!bytes)
    return fail(error, ERROR_FAILED, "Temporal: %s", cause->message);
  bool is_malformed = false;
  Proto reply = proto_open(bytes, &is_malformed);
  Proto heartbeat_timeout = proto_get(reply, HEARTBEAT_TIMEOUT);
  if (proto_get(reply, TASK_TOKEN).size)
    *activity = (Activity){
        proto_dup_bytes(reply, TASK_TOKEN), proto_dup_string(reply, ACTIVITY_ID),
        proto_int(reply, ATTEMPT),
        CLAMP(proto_int(heartbeat_timeout, DURATION_SECONDS), 0, G_MAXINT32) * G_USEC_PER_SEC +
            (int32_t)proto_int(heartbeat_timeout, DURATION_NANOS) / NANOSECONDS_PER_MICROSECOND};
  if (is_malformed)
    activity_clear(activity);
  return !is_malformed || fail(error, ERROR_FAILED, "Temporal's answer is malformed");
}

static GBytes *respond(Temporal *temporal, const char *method, const Activity *activity,
                       const char *failure) {
  enum { TASK_TOKEN = 1, FAILURE = 2, IDENTITY = 3, NAMESPACE = 4 };
  enum { FAILURE_MESSAGE = 1, FAILURE_APPLICATION_INFO = 5 };
  g_autoptr(GByteArray) request = g_byte_array_new();
  proto_put_bytes(request, TASK_TOKEN, g_bytes_get_data(activity->token, NULL),
                  g_bytes_get_size(activity->token));
  if (failure) {
    size_t begun = proto_begin(request, FAILURE);
    proto_put_string(request, FAILURE_MESSAGE, failure);
    put_named(request, FAILURE_APPLICATION_INFO, "GivenBack"); /* the failure's type */
    proto_end(request, begun);
  }
  proto_put_string(request, IDENTITY, temporal->identity);
  proto_put_string(request, NAMESPACE, temporal->space);
  return call(temporal, method, request, NULL, NULL);
}

bool temporal_heartbeat(Temporal *temporal, const Activity *activity) {
  enum { CANCEL_REQUESTED = 1 };
  g_autoptr(GBytes) reply = respond(temporal, "RecordActivityTaskHeartbeat", activity, NULL);
  bool is_malformed = false;
  return reply && proto_int(proto_open(reply, &is_malformed), CANCEL_REQUESTED);
}

void temporal_complete(Temporal *temporal, const Activity *activity) {
  g_bytes_unref(respond(temporal, "RespondActivityTaskCompleted", activity, NULL));
}

void temporal_give_back(Temporal *temporal, const Activity *activity, const char *why) {
  g_autofree char *text = g_utf8_make_valid(why, -1);
  g_bytes_unref(respond(temporal, "RespondActivityTaskFailed", activity, text));
}
