#include "plugins/terraform/client.h"

#include "base/grpc/client.h"
#include "plugins/terraform/process.h"

enum {
  HANDSHAKE_SECONDS = 60,
  STOP_SECONDS = 30,        /* for an interrupted call to answer */
  EXIT_SECONDS = 2,         /* for the process to exit once its connection closes */
  TICK_MICROSECONDS = 50000 /* to notice a cancellation */
};

struct Client {
  char *provider;
  Process *process;
  GrpcChannel *channel;
  int protocol;
  gint is_stopped;
};

static char *method_path(const Client *client, Rpc rpc) {
  static const struct {
    const char *in_5, *in_6; /* NULL if it is the same */
  } names[] = {
      [RPC_GET_SCHEMA] = {"GetSchema", "GetProviderSchema"},
      [RPC_GET_IDENTITY_SCHEMAS] = {"GetResourceIdentitySchemas", NULL},
      [RPC_VALIDATE_SETTINGS] = {"PrepareProviderConfig", "ValidateProviderConfig"},
      [RPC_VALIDATE_RESOURCE] = {"ValidateResourceTypeConfig", "ValidateResourceConfig"},
      [RPC_VALIDATE_DATA] = {"ValidateDataSourceConfig", "ValidateDataResourceConfig"},
      [RPC_CONFIGURE] = {"Configure", "ConfigureProvider"},
      [RPC_UPGRADE] = {"UpgradeResourceState", NULL},
      [RPC_UPGRADE_IDENTITY] = {"UpgradeResourceIdentity", NULL},
      [RPC_READ] = {"ReadResource", NULL},
      [RPC_PLAN] = {"PlanResourceChange", NULL},
      [RPC_APPLY] = {"ApplyResourceChange", NULL},
      [RPC_IMPORT] = {"ImportResourceState", NULL},
      [RPC_READ_DATA] = {"ReadDataSource", NULL},
      [RPC_CALL_FUNCTION] = {"CallFunction", NULL},
      [RPC_STOP] = {"Stop", "StopProvider"},
  };
  bool is_renamed = client->protocol == 6 && names[rpc].in_6;
  return g_strdup_printf("/tfplugin%d.Provider/%s", client->protocol,
                         is_renamed ? names[rpc].in_6 : names[rpc].in_5);
}

static void *report_end(const Client *client, GError **error) {
  g_autofree char *end = process_describe_end(client->process);
  return refuse(error, "the provider %s %s", client->provider, end);
}

/* go-plugin's handshake line looks like 1|5|unix|/tmp/plugin123|grpc| */
static bool dial(Client *client, const char *handshake, GError **error) {
  enum { FIELD_CORE, FIELD_PROTOCOL, FIELD_NETWORK, FIELD_ADDRESS, FIELD_TRANSPORT };
  g_auto(GStrv) fields = g_strsplit(handshake, "|", 0);
  if (g_strv_length(fields) <= FIELD_TRANSPORT || !g_str_equal(fields[FIELD_CORE], "1") ||
      !(g_str_equal(fields[FIELD_PROTOCOL], "5") || g_str_equal(fields[FIELD_PROTOCOL], "6")) ||
      !g_str_equal(fields[FIELD_NETWORK], "unix") || !g_str_equal(fields[FIELD_TRANSPORT], "grpc"))
    return refuse(error, "the provider %s speaks neither protocol 5 nor 6; it said: %s",
                  client->provider, handshake);
  client->protocol = g_ascii_digit_value(*fields[FIELD_PROTOCOL]);
  g_autofree char *address = g_strconcat("unix:", fields[FIELD_ADDRESS], NULL);
  client->channel = grpc_channel_new(&(GrpcOptions){.address = address}, error);
  /* The provider now sends its output to this stream, and would block if nobody read it. */
  if (client->channel && grpc_drain(client->channel, "/plugin.GRPCStdio/StreamStdio", error))
    return true;
  g_prefix_error(error, "the provider %s cannot be reached: ", client->provider);
  return false;
}

Client *client_open(const char *provider, const char *program, const char *folder, GError **error) {
  g_autoptr(Client) client = g_new0(Client, 1);
  client->provider = g_strdup(provider);
  client->process = process_start(provider, program, folder, error);
  if (!client->process)
    return NULL;
  g_autofree char *handshake = process_await_handshake(client->process, HANDSHAKE_SECONDS);
  if (handshake)
    return dial(client, handshake, error) ? g_steal_pointer(&client) : NULL;
  if (process_await_end(client->process, 0))
    return report_end(client, error);
  return refuse(error, "the provider %s did not start within %d seconds", provider,
                HANDSHAKE_SECONDS);
}

static void notify(Client *client, const char *path) {
  g_bytes_unref(grpc_call(client->channel, path, NULL, EXIT_SECONDS * 1000, NULL, NULL));
}

void client_close(Client *client) {
  if (client->channel && !process_await_end(client->process, 0)) {
    notify(client, "/plugin.GRPCController/Shutdown");
    process_await_end(client->process, EXIT_SECONDS);
  }
  g_clear_pointer(&client->channel, grpc_channel_free);
  g_clear_pointer(&client->process, process_free);
  g_free(client->provider);
  g_free(client);
}

int client_protocol(const Client *client) { return client->protocol; }

bool client_is_usable(Client *client) {
  return !g_atomic_int_get(&client->is_stopped) && !process_await_end(client->process, 0);
}

/* A call runs on a pool thread, because only the callback's thread may poll for cancellation. */
typedef struct {
  Client *client;
  Rpc rpc;
  const GByteArray *request;
  GCancellable *cancellable;
  GAsyncQueue *done;
  GBytes *answer;
  GError *error;
} Exchange;

static void run_call(gpointer data, G_GNUC_UNUSED gpointer unused) {
  Exchange *exchange = data;
  g_autoptr(GAsyncQueue) done = g_async_queue_ref(exchange->done);
  g_autofree char *path = method_path(exchange->client, exchange->rpc);
  exchange->answer = grpc_call(exchange->client->channel, path, exchange->request, 0,
                               exchange->cancellable, &exchange->error);
  g_async_queue_push(done, exchange);
}

static gpointer make_thread_pool(G_GNUC_UNUSED gpointer unused) {
  return g_thread_pool_new(run_call, NULL, -1, false, NULL);
}

static void interrupt(Exchange *exchange) {
  Client *client = exchange->client;
  if (exchange->rpc != RPC_APPLY) {
    g_cancellable_cancel(exchange->cancellable);
  } else {
    g_autofree char *path = method_path(client, RPC_STOP);
    g_atomic_int_set(&client->is_stopped, true);
    notify(client, path);
  }
  if (g_async_queue_timeout_pop(exchange->done, STOP_SECONDS * G_TIME_SPAN_SECOND))
    return;
  process_kill(client->process);
  g_async_queue_pop(exchange->done);
}

static void *explain(Client *client, const GError *cause, GError **error) {
  if (g_error_matches(cause, GRPC_ERROR, GRPC_CANCELLED))
    return refuse(error, "it was cancelled");
  if (g_error_matches(cause, GRPC_ERROR, GRPC_UNAVAILABLE) &&
      process_await_end(client->process, EXIT_SECONDS))
    return report_end(client, error);
  return refuse(error, "the provider %s failed: %s", client->provider, cause->message);
}

/* The line holds no secret, so it is passed as the format, which the host does not mask. A
 * provider's name cannot contain '%'. */
static void log_exchange(HearthCall *call, const Exchange *exchange, gint64 started) {
  g_autofree char *path = method_path(exchange->client, exchange->rpc);
  g_autofree char *format = g_strdup_printf(
      "%s of %s: %s (%.1f ms)", strrchr(path, '/') + 1, exchange->client->provider,
      exchange->error ? "failed" : "answered", (double)(g_get_monotonic_time() - started) / 1000);
  host->log(call, format, NULL);
}

GBytes *client_call(Client *client, HearthCall *call, Rpc rpc, const GByteArray *request,
                    GError **error) {
  static GOnce threads = G_ONCE_INIT;
  if (host->cancelled(call))
    return refuse(error, "it was cancelled");
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GAsyncQueue) done = g_async_queue_new();
  Exchange exchange = {client, rpc, request, cancellable, .done = done};
  gint64 started = g_get_monotonic_time();
  g_thread_pool_push(g_once(&threads, make_thread_pool, NULL), &exchange, NULL);
  while (!g_async_queue_timeout_pop(done, TICK_MICROSECONDS))
    if (host->cancelled(call)) {
      interrupt(&exchange);
      break;
    }
  log_exchange(call, &exchange, started);
  g_autoptr(GError) cause = exchange.error;
  return cause ? explain(client, cause, error) : exchange.answer;
}
