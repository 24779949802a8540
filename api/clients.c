#include "api/clients.h"

#include "api/fault.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json.h"
#include "core/guests/signals.h"

#include <inttypes.h>
#include <microhttpd.h>
#include <string.h>

enum {
  MOST_CLIENTS = 256,
  BUFFERED_BODIES = 4, /* of the largest size, over all clients */
  TICK_MILLISECONDS = 250,
  SECONDS_AFTER_HANGUP = 1, /* some clients close only their sending side, and wait for the reply */
  SECONDS_TO_SHOW_TOKEN = 2, /* when there is no connection to spare */
};

/* One connection, and its current request. */
typedef struct {
  struct MHD_Connection *connection;
  gint64 connected_at;
  gint64 deadline; /* 0 while the client is waiting for us */
  bool is_trusted; /* it has shown the token, or needs none */
  bool is_guest;
  char *target;
  char *origin;
  GString *body;     /* from when the headers are read, until it is refused or answered */
  GError *refusal;   /* a refused body is read to its end before we reply */
  RequestJob *job;   /* set once the body is read */
  bool is_suspended; /* until the job is done */
} Client;

static Client *client_of(struct MHD_Connection *connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

/* The library's own timeout would start again at every byte. */
static void reset_deadline(const Clients *clients, Client *client) {
  client->deadline =
      g_get_monotonic_time() + (gint64)(clients->config->client_timeout * G_USEC_PER_SEC);
}

static void drop_body(Clients *clients, Client *client) {
  if (!client->body)
    return;
  clients->buffered -= client->body->len;
  g_string_free(g_steal_pointer(&client->body), true);
}

static void forget_request(Clients *clients, Client *client) {
  drop_body(clients, client);
  g_clear_pointer(&client->target, g_free);
  g_clear_pointer(&client->origin, g_free);
  g_clear_pointer(&client->job, request_job_free);
  g_clear_error(&client->refusal);
}

static void on_connection(void *data, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode code) {
  Clients *clients = data;
  if (code == MHD_CONNECTION_NOTIFY_STARTED) {
    Client client = {connection, g_get_monotonic_time(),
                     .is_trusted = !clients->guard.has_token && !clients->guard.is_for_guests};
    *context = g_memdup2(&client, sizeof client);
    g_ptr_array_add(clients->all, *context);
    reset_deadline(clients, *context);
    return;
  }
  forget_request(clients, *context);
  g_ptr_array_remove_fast(clients->all, *context);
}

static void *on_target(void *clients, const char *target, struct MHD_Connection *connection) {
  Client *client = client_of(connection);
  forget_request(clients, client);
  client->target = g_strdup(target ? target : "");
  return client;
}

static void on_completed(void *clients, struct MHD_Connection *connection,
                         G_GNUC_UNUSED void **context,
                         G_GNUC_UNUSED enum MHD_RequestTerminationCode code) {
  forget_request(clients, client_of(connection));
  reset_deadline(clients, client_of(connection));
}

static enum MHD_Result send_reply(const Clients *clients, Client *client, const char *method,
                                  const HttpReply *reply, enum MHD_ResponseMemoryMode mode) {
  struct MHD_Response *response =
      MHD_create_response_from_buffer(strlen(reply->body), (void *)reply->body, mode);
  if (!response)
    return MHD_NO;
  if (*reply->body)
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
                            *reply->body == '<' ? "application/xml" : "application/json");
  if (*reply->header)
    MHD_add_response_header(response, reply->header, reply->header_value);
  MHD_add_response_header(response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
  MHD_add_response_header(response, MHD_HTTP_HEADER_CACHE_CONTROL, "no-store");
  enum MHD_Result result = MHD_queue_response(client->connection, reply->status, response);
  MHD_destroy_response(response);
  reset_deadline(clients, client);
  g_autofree char *target = target_for_log(client->target);
  if (!clients->config->is_for_guests)
    clients->config->log("%u %s %s", reply->status, method, target);
  return result;
}

static enum MHD_Result send_refusal(const Clients *clients, Client *client, const char *method) {
  g_autoptr(Value) body = fault_body(client->refusal);
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, body, JSON_SPACED);
  return send_reply(clients, client, method,
                    &(HttpReply){fault_status(client->refusal), "", "", text->str},
                    MHD_RESPMEM_MUST_COPY);
}

static const char *header(const Client *client, const char *name) {
  return MHD_lookup_connection_value(client->connection, MHD_HEADER_KIND, name);
}

static bool check_size(const Clients *clients, Client *client, uint64_t size) {
  uint64_t most =
      client->is_guest ? LONGEST_SIGNAL_BYTES : engine_limits(clients->engine)->file_bytes;
  return size <= most || refuse(&client->refusal, FAULT_TOO_LARGE,
                                "the body is larger than the limit of %" PRIu64 " bytes%s", most,
                                client->is_guest ? "" : "; the server's --max-file-size raises it");
}

static bool admit(const Clients *clients, Client *client, const char *method, const char *path) {
  const char *announced = header(client, MHD_HTTP_HEADER_CONTENT_LENGTH);
  uint64_t length = announced ? g_ascii_strtoull(announced, NULL, 10) : 0;
  RequestHeaders headers = {.method = method,
                            .path = path,
                            .query = client->target + strcspn(client->target, "?"),
                            .host = header(client, MHD_HTTP_HEADER_HOST),
                            .origin = header(client, MHD_HTTP_HEADER_ORIGIN),
                            .fetch_site = header(client, "Sec-Fetch-Site"),
                            .content_type = header(client, MHD_HTTP_HEADER_CONTENT_TYPE),
                            .token = header(client, "X-Auth-Token"),
                            .has_body =
                                length || header(client, MHD_HTTP_HEADER_TRANSFER_ENCODING)};
  client->is_trusted |=
      !clients->guard.is_for_guests && guard_trusts(&clients->guard, headers.token);
  client->is_guest = guard_is_guest_request(&clients->guard, &headers);
  return guard_admits(&clients->guard, &headers, &client->refusal) &&
         check_size(clients, client, length);
}

static bool check_room(const Clients *clients, Client *client, size_t more) {
  uint64_t budget = BUFFERED_BODIES * engine_limits(clients->engine)->file_bytes;
  return clients->buffered + more <= budget || client->body->len + more <= SHORT_BODY_BYTES ||
         refuse(&client->refusal, FAULT_UNAVAILABLE, "too many large requests at once; try again");
}

static void take_body(Clients *clients, Client *client, const char *bytes, size_t length) {
  if (client->refusal)
    return;
  if (!check_size(clients, client, client->body->len + length) ||
      !check_room(clients, client, length)) {
    drop_body(clients, client);
    return;
  }
  g_string_append_len(client->body, bytes, (gssize)length);
  clients->buffered += length;
}

static bool queue_job(Clients *clients, Client *client, const char *method) {
  if (clients->is_closing)
    return refuse(&client->refusal, FAULT_UNAVAILABLE, "the server is stopping");
  /* X-Forwarded-Proto is safe to accept from anyone: it affects only the links in this reply. */
  bool is_https = clients->key || !g_strcmp0(header(client, "X-Forwarded-Proto"), "https");
  /* A guest's Host has not been checked. */
  const char *host = client->is_guest ? clients->address : header(client, MHD_HTTP_HEADER_HOST);
  client->origin = g_strconcat(is_https ? "https://" : "http://", host, NULL);
  client->job = request_job_new(&clients->jobs,
                                &(HttpRequest){method, client->origin, client->target, client->body,
                                               header(client, "X-Auth-Token"), client->is_guest},
                                client);
  client->deadline = 0;
  client->is_suspended = true;
  MHD_suspend_connection(client->connection);
  return true;
}

static void resume(void *data) {
  Client *client = data;
  client->is_suspended = false;
  client->deadline = 0;
  MHD_resume_connection(client->connection);
}

/* The job holds the reply until the request is complete. */
static enum MHD_Result pass_reply(Clients *clients, Client *client, const char *method) {
  HttpReply reply;
  drop_body(clients, client);
  return request_job_reply(client->job, &reply, &client->refusal)
             ? send_reply(clients, client, method, &reply, MHD_RESPMEM_PERSISTENT)
             : send_refusal(clients, client, method);
}

/* Called for the headers, for each piece of the body, for its end, and again once resumed. */
static enum MHD_Result on_request(void *clients, struct MHD_Connection *connection,
                                  const char *path, const char *method,
                                  G_GNUC_UNUSED const char *version, const char *bytes,
                                  size_t *length, G_GNUC_UNUSED void **context) {
  Client *client = client_of(connection);
  if (client->job)
    return pass_reply(clients, client, method);
  if (!client->body && !client->refusal) {
    client->body = g_string_new(NULL);
    return admit(clients, client, method, path) ? MHD_YES : send_refusal(clients, client, method);
  }
  if (*length) {
    take_body(clients, client, bytes, *length);
    *length = 0;
    return MHD_YES;
  }
  return !client->refusal && queue_job(clients, client, method)
             ? MHD_YES
             : send_refusal(clients, client, method);
}

static bool read_pem(const char *path, char **text, GError **error) {
  g_autoptr(GBytes) content = path ? file_read(path, &default_limits, error) : NULL;
  if (content)
    *text = g_strndup(g_bytes_get_size(content) ? g_bytes_get_data(content, NULL) : "",
                      g_bytes_get_size(content));
  return content || !path;
}

bool clients_init(Clients *clients, Engine *engine, const ServerConfig *config, GError **error) {
  *clients = (Clients){.engine = engine,
                       .config = config,
                       .jobs = {.engine = engine, .config = config, .on_done = resume},
                       .all = g_ptr_array_new_with_free_func(g_free)};
  return guard_init(&clients->guard, config, error) &&
         read_pem(config->tls_cert, &clients->certificate, error) &&
         read_pem(config->tls_key, &clients->key, error);
}

bool clients_accept(Clients *clients, int listener, GError **error) {
  struct MHD_OptionItem tls[] = {
      {MHD_OPTION_HTTPS_MEM_CERT, 0, clients->certificate},
      {MHD_OPTION_HTTPS_MEM_KEY, 0, clients->key},
      {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
      {MHD_OPTION_END, 0, NULL},
  };
  struct MHD_OptionItem options[] = {
      {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
      {MHD_OPTION_CONNECTION_LIMIT, MOST_CLIENTS, NULL},
      {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, clients},
      {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)on_target, clients},
      {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, clients},
      {clients->key ? MHD_OPTION_ARRAY : MHD_OPTION_END, 0, tls},
      {MHD_OPTION_END, 0, NULL},
  };
  clients->daemon = MHD_start_daemon(
      MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | (clients->key ? MHD_USE_TLS : 0), 0, NULL, NULL,
      on_request, clients, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
  return clients->daemon ||
         fail(error, ERROR_FAILED, "cannot start the server%s",
              clients->key ? "; --tls-cert and --tls-key must be PEM files that go together" : "");
}

void clients_clear(Clients *clients) {
  request_jobs_abandon(&clients->jobs); /* libmicrohttpd cannot stop with suspended connections */
  g_clear_pointer(&clients->daemon, MHD_stop_daemon);
  g_clear_pointer(&clients->all, g_ptr_array_unref);
  g_free(clients->certificate);
  g_free(clients->key);
  guard_clear(&clients->guard);
}

int clients_prepare(const Clients *clients, GArray *watched) {
  MHD_UNSIGNED_LONG_LONG wanted = TICK_MILLISECONDS;
  int sockets = MHD_get_daemon_info(clients->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
  g_array_append_vals(watched, &(struct pollfd){.fd = sockets, .events = POLLIN}, 1);
  request_jobs_watch(&clients->jobs, watched);
  MHD_get_timeout(clients->daemon, &wanted);
  return (int)MIN(wanted, TICK_MILLISECONDS);
}

static int socket_of(const Client *client) {
  return MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

/* libmicrohttpd does not watch a suspended connection. */
static bool has_hung_up(const Client *client) {
  return poll(&(struct pollfd){.fd = socket_of(client), .events = POLLRDHUP}, 1, 0) > 0;
}

static bool should_evict(const Clients *clients, const Client *client, gint64 now) {
  return clients->all->len >= MOST_CLIENTS && !client->is_trusted && !client->job &&
         now - client->connected_at > SECONDS_TO_SHOW_TOKEN * G_TIME_SPAN_SECOND;
}

static void enforce_deadline(const Clients *clients, Client *client, gint64 now) {
  if (client->is_suspended && !client->deadline && has_hung_up(client))
    client->deadline = now + SECONDS_AFTER_HANGUP * G_TIME_SPAN_SECOND;
  bool is_late = client->deadline && client->deadline < now;
  if (is_late && client->is_suspended)
    request_job_abort(client->job);
  else if (is_late || should_evict(clients, client, now))
    shutdown(socket_of(client), SHUT_RDWR);
}

void clients_serve(Clients *clients) {
  gint64 now = g_get_monotonic_time();
  if (now - clients->last_tick >= TICK_MILLISECONDS * G_TIME_SPAN_MILLISECOND) {
    clients->last_tick = now;
    for (guint i = 0; i < clients->all->len; i++)
      enforce_deadline(clients, clients->all->pdata[i], now);
  }
  request_jobs_collect(&clients->jobs);
  MHD_run(clients->daemon);
  request_jobs_start(&clients->jobs);
}

bool clients_are_waiting(const Clients *clients) {
  for (guint i = 0; i < clients->all->len; i++)
    if (((Client *)clients->all->pdata[i])->job)
      return true;
  return false;
}
