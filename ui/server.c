#include "ui/server.h"

#include "api/guard.h"
#include "api/listener.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/uuid.h"
#include "ui/files.h"
#include "ui/queries.h"

#include <microhttpd.h>

enum { TOKEN_BYTES = 16, MOST_CONNECTIONS = 64, IDLE_SECONDS = 60, HTTP_PORT = 80 };

struct UiServer {
  struct MHD_Daemon *daemon;
  EngineConfig config;
  const gint *cancel;
  Guard guard;
  char *address, *url;
};

/* Trusted Types make the browser refuse to parse any string as markup. */
static const char *const fixed_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'; trusted-types 'none'"},
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"Allow", "GET, HEAD"},
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               const void *body, size_t length) {
  struct MHD_Response *response =
      MHD_create_response_from_buffer(length, (void *)body, MHD_RESPMEM_MUST_COPY);
  if (!response)
    return MHD_NO;
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
  for (size_t i = 0; i < G_N_ELEMENTS(fixed_headers); i++)
    MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
  enum MHD_Result result = MHD_queue_response(connection, status, response);
  MHD_destroy_response(response);
  return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why) {
  return respond(connection, status, "text/plain; charset=utf-8", why, strlen(why));
}

static enum MHD_Result send_file(struct MHD_Connection *connection, const char *name) {
  static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                         {".css", "text/css; charset=utf-8"},
                                         {".js", "text/javascript; charset=utf-8"},
                                         {".svg", "image/svg+xml"}};
  for (const PageFile *file = page_files; file->name; file++)
    for (size_t i = 0; !strcmp(file->name, name) && i < G_N_ELEMENTS(types); i++)
      if (g_str_has_suffix(name, types[i][0]))
        return respond(connection, MHD_HTTP_OK, types[i][1], file->bytes, file->length);
  return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
}

typedef struct {
  Builder pairs;
  bool is_malformed;
} Arguments;

static enum MHD_Result add_argument(void *data, G_GNUC_UNUSED enum MHD_ValueKind kind,
                                    const char *key, size_t key_length, const char *text,
                                    size_t length) {
  Arguments *arguments = data;
  if (!text || !g_utf8_validate_len(key, key_length, NULL) ||
      !g_utf8_validate_len(text, length, NULL))
    arguments->is_malformed = true;
  else
    builder_set(&arguments->pairs, key, value_string(text));
  return MHD_YES;
}

static Value *read_arguments(struct MHD_Connection *connection, GError **error) {
  Arguments arguments = {0};
  MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_argument, &arguments);
  g_autoptr(Value) map = builder_map(&arguments.pairs);
  return arguments.is_malformed
             ? fail_null(error, ERROR_INVALID, "each argument must be KEY=VALUE, in UTF-8")
             : g_steal_pointer(&map);
}

static unsigned status_of(const GError *error) {
  switch (error->code) {
  case ERROR_NOT_FOUND:
    return MHD_HTTP_NOT_FOUND;
  case ERROR_INVALID:
  case ERROR_REFUSED:
    return MHD_HTTP_BAD_REQUEST;
  default:
    return MHD_HTTP_INTERNAL_SERVER_ERROR;
  }
}

/* Warnings about a template are for those who deploy it. */
static Value *notes_of(const Diagnostics *diagnostics) {
  const size_t most = 10;
  g_auto(Builder) notes = {0};
  for (guint i = 0; i < diagnostics->items->len && notes.count < most; i++) {
    const Diagnostic *each = diagnostics->items->pdata[i];
    if (!each->is_warning || each->problem == PROBLEM_NOTICE)
      builder_add(&notes, value_string_take(diagnostic_line(each)));
  }
  return builder_list(&notes);
}

/* Replies {result, error, notes}. Every value goes through here, and secrets are masked. */
static enum MHD_Result send_answer(const UiServer *server, struct MHD_Connection *connection,
                                   const char *query) {
  g_autoptr(Engine) engine = engine_new(&server->config);
  engine_start_budget(engine, server->cancel, 0);
  g_autoptr(GError) error = NULL;
  g_autoptr(Value) arguments = read_arguments(connection, &error);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "result", arguments ? ui_query(engine, query, arguments, &error) : NULL);
  builder_set(&fields, "error",
              error ? value_string_take(g_utf8_make_valid(error->message, -1)) : NULL);
  builder_set(&fields, "notes", notes_of(engine->diagnostics));
  g_autoptr(Value) answer = builder_map(&fields);
  g_autoptr(GString) body = g_string_new(NULL);
  json_append(body, answer, JSON_MASKED);
  return respond(connection, error ? status_of(error) : MHD_HTTP_OK, "application/json", body->str,
                 body->len);
}

/* Blocks DNS rebinding, whose requests carry another name. */
static bool is_own_host(const UiServer *server, const char *header) {
  int port = 0, own_port = 0;
  g_autofree char *host = header ? address_split(header, &port) : NULL;
  g_autofree char *own_host = address_split(server->address, &own_port);
  return host && !strcmp(host, own_host) && (port < 0 ? HTTP_PORT : port) == own_port;
}

/* The token is the path's first part, so the page's relative URLs carry it. A cookie would go to
 * every other server on this machine too. Gives the rest of the path, or NULL. */
static const char *after_token(const UiServer *server, const char *path) {
  const char *end = *path == '/' ? strchr(path + 1, '/') : NULL;
  g_autofree char *token = end ? g_strndup(path + 1, end - path - 1) : NULL;
  return token && guard_trusts(&server->guard, token) ? end + 1 : NULL;
}

static enum MHD_Result on_request(void *server, struct MHD_Connection *connection, const char *path,
                                  const char *method, G_GNUC_UNUSED const char *version,
                                  G_GNUC_UNUSED const char *body, size_t *body_length,
                                  void **context) {
  static const char queries[] = "api/";
  const char *rest = after_token(server, path);
  if (!rest || !is_own_host(server, MHD_lookup_connection_value(connection, MHD_HEADER_KIND,
                                                                MHD_HTTP_HEADER_HOST)))
    return refuse(connection, MHD_HTTP_FORBIDDEN,
                  "Open the whole URL that hearth ui has printed. It is new at each start.\n");
  if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
    return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "hearth ui changes nothing.\n");
  if (*body_length)
    return MHD_NO;
  if (!*context) { /* replying before the second call would close the connection */
    *context = server;
    return MHD_YES;
  }
  return g_str_has_prefix(rest, queries) ? send_answer(server, connection, rest + strlen(queries))
                                         : send_file(connection, *rest ? rest : "index.html");
}

static char *make_token(void) {
  uint8_t bytes[TOKEN_BYTES];
  random_fill(bytes, sizeof bytes);
  return text_hex(bytes, sizeof bytes);
}

/* An unusable database stops the server from starting. A missing one may be created later. */
static bool check_database(Engine *engine, GError **error) {
  g_autoptr(GError) cause = NULL;
  bool ok = engine_store(engine, STORE_READ, &cause) || cause->code == ERROR_NOT_FOUND ||
            fail(error, cause->code, "%s", cause->message);
  g_clear_pointer(&engine->store, store_close);
  return ok;
}

UiServer *ui_server_start(Engine *model, const char *listen, const gint *cancel, GError **error) {
  g_autoptr(UiServer) server = g_new(UiServer, 1);
  *server = (UiServer){.config = model->config, .cancel = cancel};
  int listener = check_database(model, error)
                     ? listener_open_on_loopback(listen, &server->address, error)
                     : -1;
  if (listener < 0)
    return NULL;
  g_autofree char *token = make_token();
  guard_set_token(&server->guard, token);
  server->url = g_strdup_printf("http://%s/%s/", server->address, token);
  server->daemon =
      MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC,
                       0, NULL, NULL, on_request, server, MHD_OPTION_LISTEN_SOCKET, listener,
                       MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
                       MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS, MHD_OPTION_END);
  return server->daemon ? g_steal_pointer(&server)
                        : fail_null(error, ERROR_FAILED, "cannot start the HTTP server");
}

const char *ui_server_url(const UiServer *server) { return server->url; }

void ui_server_stop(UiServer *server) {
  g_clear_pointer(&server->daemon, MHD_stop_daemon);
  guard_clear(&server->guard);
  g_free(server->address);
  g_free(server->url);
  g_free(server);
}
