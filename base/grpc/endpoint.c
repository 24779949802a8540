#include "base/grpc/endpoint.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <string.h>
#include <sys/un.h>

#define UNIX_PREFIX "unix:"

enum { DIAL_SECONDS = 20, PROBE_SECONDS = 15, SILENCE_MILLISECONDS = 60000 };

/* GSocket's class sets SIGPIPE to be ignored, which our child processes would inherit. */
static gpointer load_socket_class(G_GNUC_UNUSED gpointer unused) {
  struct sigaction before;
  sigaction(SIGPIPE, NULL, &before);
  gpointer class = g_type_class_ref(G_TYPE_SOCKET);
  sigaction(SIGPIPE, &before, NULL);
  return class;
}

static bool read_address(Endpoint *endpoint, GError **error) {
  const char *address = endpoint->address;
  if (g_str_has_prefix(address, UNIX_PREFIX)) {
    const char *path = address + strlen(UNIX_PREFIX);
    if (!*path || strlen(path) >= sizeof((struct sockaddr_un){0}.sun_path))
      return grpc_fail(error, GRPC_INVALID_ARGUMENT, "\"%s\" cannot be a socket's path", path);
    endpoint->authority = "localhost";
    endpoint->connectable = G_SOCKET_CONNECTABLE(g_unix_socket_address_new(path));
    return true;
  }
  endpoint->authority = address;
  endpoint->connectable = g_network_address_parse(address, 0, NULL);
  GNetworkAddress *parsed = G_NETWORK_ADDRESS(endpoint->connectable);
  return (parsed && *g_network_address_get_hostname(parsed) && g_network_address_get_port(parsed) &&
          !strpbrk(address, "/@ \t\r\n")) ||
         grpc_fail(error, GRPC_INVALID_ARGUMENT, "\"%s\" is not an address of the form HOST:PORT",
                   address);
}

static bool read_trust(Endpoint *endpoint, const char *ca_file, GError **error) {
  g_autofree char *path = g_canonicalize_filename(ca_file, NULL);
  g_autoptr(GError) cause = NULL;
  /* GTlsFileDatabase would accept a file with no certificate, and then trust nobody. */
  g_autolist(GTlsCertificate) certificates = g_tls_certificate_list_new_from_file(path, &cause);
  endpoint->trusted = certificates ? g_tls_file_database_new(path, &cause) : NULL;
  return endpoint->trusted ||
         grpc_fail(error, GRPC_INVALID_ARGUMENT, "cannot use %s as a CA file: %s", ca_file,
                   cause ? cause->message : "it holds no PEM certificate");
}

bool endpoint_init(Endpoint *endpoint, const GrpcOptions *options, GError **error) {
  static GOnce loaded = G_ONCE_INIT;
  g_once(&loaded, load_socket_class, NULL);
  *endpoint = (Endpoint){.address = g_strdup(options->address),
                         .tls = options->tls,
                         .keepalive_ms = options->keepalive_ms};
  if (options->ca_file && !options->tls)
    return grpc_fail(error, GRPC_INVALID_ARGUMENT, "a CA file is of no use without TLS");
  if (options->tls && !g_tls_backend_supports_tls(g_tls_backend_get_default()))
    return grpc_fail(error, GRPC_FAILED_PRECONDITION, "TLS needs glib-networking; install it");
  return read_address(endpoint, error) &&
         (!options->ca_file || read_trust(endpoint, options->ca_file, error));
}

void endpoint_clear(Endpoint *endpoint) {
  g_clear_pointer(&endpoint->address, g_free);
  g_clear_object(&endpoint->connectable);
  g_clear_object(&endpoint->trusted);
}

/* Turns Nagle's algorithm off, and TCP keepalives on. */
static bool tune_tcp(GSocket *socket, GError **error) {
  g_socket_set_keepalive(socket, true);
  return g_socket_set_option(socket, IPPROTO_TCP, TCP_NODELAY, true, error) &&
         g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, PROBE_SECONDS, error) &&
         g_socket_set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS, error) &&
         g_socket_set_option(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, SILENCE_MILLISECONDS, error);
}

/* Over a socket, GIO resumes TLS sessions unverified, even those of a channel that trusts other
 * CAs. Over any other stream it does not. */
static GIOStream *hide_socket(GIOStream *plain) {
  GIOStream *stream = g_simple_io_stream_new(g_io_stream_get_input_stream(plain),
                                             g_io_stream_get_output_stream(plain));
  g_object_set_data_full(G_OBJECT(stream), "socket", g_object_ref(plain), g_object_unref);
  return stream;
}

static GIOStream *secure(const Endpoint *endpoint, GIOStream *plain, GCancellable *cancellable,
                         GError **error) {
  g_autoptr(GSocketConnectable) identity = g_network_address_parse(endpoint->authority, 0, error);
  g_autoptr(GIOStream) base = hide_socket(plain);
  g_autoptr(GIOStream) stream =
      identity ? g_tls_client_connection_new(base, identity, error) : NULL;
  if (!stream)
    return NULL;
  GTlsConnection *tls = G_TLS_CONNECTION(stream);
  if (endpoint->trusted)
    g_tls_connection_set_database(tls, endpoint->trusted);
  g_tls_connection_set_advertised_protocols(tls, (const char *const[]){"h2", NULL});
  g_tls_connection_set_require_close_notify(tls, false); /* HTTP/2 marks its own ends */
  if (!g_tls_connection_handshake(tls, cancellable, error))
    return NULL;
  if (!g_strcmp0(g_tls_connection_get_negotiated_protocol(tls), "h2"))
    return g_steal_pointer(&stream);
  grpc_fail(error, GRPC_UNAVAILABLE, "the server does not offer HTTP/2");
  return NULL;
}

GIOStream *endpoint_dial(const Endpoint *endpoint, int *fd, GCancellable *cancellable,
                         GError **error) {
  g_autoptr(GSocketClient) client = g_socket_client_new();
  g_socket_client_set_enable_proxy(client, false);
  g_socket_client_set_timeout(client, DIAL_SECONDS);
  g_autoptr(GSocketConnection) plain =
      g_socket_client_connect(client, endpoint->connectable, cancellable, error);
  if (!plain)
    return NULL;
  GSocket *socket = g_socket_connection_get_socket(plain);
  if (g_socket_get_family(socket) != G_SOCKET_FAMILY_UNIX && !tune_tcp(socket, error))
    return NULL;
  GIOStream *stream = endpoint->tls ? secure(endpoint, G_IO_STREAM(plain), cancellable, error)
                                    : g_object_ref(G_IO_STREAM(plain));
  g_socket_set_timeout(socket, 0);
  *fd = g_socket_get_fd(socket);
  return stream;
}
