#include "core/guests/credential.h"

#include "base/text.h"
#include "base/uuid.h"
#include "core/eval/attributes.h"
#include "core/guests/step.h"

#include <inttypes.h>
#include <nettle/memops.h>

enum { SECRET_BYTES = 24, SHA256_BYTES = 32 };

static char *new_secret(void) {
  uint8_t bytes[SECRET_BYTES];
  random_fill(bytes, sizeof bytes);
  return text_hex(bytes, sizeof bytes);
}

static Value *describe_place(Task *task, G_GNUC_UNUSED const void *data,
                             G_GNUC_UNUSED GError **error) {
  const Instance *instance = task->instance;
  return value_map_of(
      "id", value_integer(instance->row.id), "stack", value_ref(instance->stack->row.name), "uuid",
      value_ref(instance->stack->row.uuid), "resource", value_ref(instance->row.name), NULL);
}

bool credential_issue(HearthCall *call) {
  const char *url = call->settings->signal_url;
  if (!url)
    return call_refuse(call, PROBLEM_REFUSED, NO_LISTENER);
  step_keep(call, "place", value_ref(step_ask_engine(call, describe_place, NULL)));
  step_keep(call, "url", value_string(url));
  step_keep(call, "secret", secret_text(new_secret()));
  return !call->failure;
}

static char *id_text(const HearthCall *call) {
  return g_strdup_printf("%" PRId64, value_get(step_kept(call, "place"), "id")->as.integer);
}

Value *credential_token(const HearthCall *call) {
  g_autofree char *id = id_text(call);
  return secret_text(g_strconcat(id, "-", text_at_key(call->resource->guest, "secret"), NULL));
}

/* As in "stacks/NAME/ID/resources/RESOURCE". Escaped, it is safe in a shell too. */
static GString *append_place(GString *out, const Value *place, bool escapes) {
  const char *parts[] = {text_at_key(place, "stack"), text_at_key(place, "uuid"), "resources",
                         text_at_key(place, "resource")};
  g_string_append(out, "stacks");
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    g_autofree char *part =
        escapes ? g_uri_escape_string(parts[i], NULL, false) : g_strdup(parts[i]);
    g_string_append_printf(out, "/%s", part);
  }
  return out;
}

static GString *address_of(const HearthCall *call, UrlKind kind) {
#define ARN "arn%3Aopenstack%3Aheat%3A%3A" PROJECT_ID "%3A"
  static const char *const starts[] = {[URL_SIGNAL] = "/v1/signal/" ARN,
                                       [URL_WAIT_CONDITION] = "/v1/waitcondition/" ARN,
                                       [URL_RESOURCE] = "/v1/" PROJECT_ID "/"};
  GString *url =
      g_string_append(g_string_new(text_at_key(call->resource->guest, "url")), starts[kind]);
  return g_string_append(append_place(url, step_kept(call, "place"), true),
                         kind == URL_RESOURCE ? "/signal" : "");
}

Value *credential_endpoint(const HearthCall *call) {
  return value_string_take(g_string_free(address_of(call, URL_RESOURCE), false));
}

Value *credential_url(const HearthCall *call, UrlKind kind) {
  g_autoptr(Value) token = credential_token(call);
  g_autoptr(GString) address = address_of(call, kind);
  return secret_text(g_strconcat(address->str, "?Signature=", value_text(token), NULL));
}

Value *credential_for_polling(const HearthCall *call) {
  const Value *guest = call->resource->guest, *place = step_kept(call, "place");
  return value_map_of(
      "metadata_url", value_string_take(g_strconcat(text_at_key(guest, "url"), "/v1/", NULL)),
      "access_key_id", value_string_take(id_text(call)), "secret_access_key",
      value_ref(step_kept(call, "secret")), "stack_name", value_ref(value_get(place, "stack")),
      "path", value_string_take(g_strconcat(text_at_key(place, "resource"), ".Metadata", NULL)),
      NULL);
}

bool credential_is_token(const char *text) {
  const char *dash = text ? text + strspn(text, "0123456789") : NULL;
  return dash && dash > text && *dash == '-' && strlen(dash + 1) == 2 * (size_t)SECRET_BYTES;
}

static bool is_same_secret(const char *given, const char *own) {
  return *own && strlen(given) == strlen(own) && memeql_sec(given, own, strlen(own));
}

static bool read_row(Store *store, const char *id, ResourceRow *row, GError **error) {
  return store_one(store, QUERY_RESOURCE, g_ascii_strtoll(id, NULL, 10), NULL, row, error);
}

bool credential_check_token(Store *store, const char *token, const char *path, ResourceRow *row,
                            GError **error) {
  const char *dash = strchr(token, '-');
  if (!read_row(store, token, row, error))
    return false;
  g_autoptr(GString) place =
      append_place(g_string_new(NULL), value_get(row->guest, "place"), false);
  bool is_there = g_str_has_suffix(path, place->str) ||
                  g_str_has_suffix(path, g_string_append(place, "/signal")->str);
  if (!dash || !is_same_secret(dash + 1, text_at_key(row->guest, "secret")) || !is_there)
    resource_row_clear(row);
  return true;
}

static int compare_texts(gconstpointer a, gconstpointer b) { return strcmp(a, b); }

/* The guest signs the URL that it was given, which a proxy may have rewritten since. */
static char *sign(const Value *guest, const Value *query) {
  const char *url = text_at_key(guest, "url");
  const char *host = strstr(url, "://") ? strstr(url, "://") + strlen("://") : url;
  int host_length = (int)strcspn(host, "/");
  g_autoptr(GSList) names = NULL;
  for (size_t i = 0; i < query->length; i++)
    if (!value_is_text(value_key(query, i), "Signature"))
      names =
          g_slist_insert_sorted(names, (gpointer)value_text(value_key(query, i)), compare_texts);
  g_autoptr(GString) text = g_string_new(NULL);
  g_string_printf(text, "GET\n%.*s\n%s/v1/\n", host_length, host, host + host_length);
  for (const GSList *name = names; name; name = name->next) {
    g_string_append_uri_escaped(g_string_append(text, name == names ? "" : "&"), name->data, NULL,
                                false);
    g_string_append_uri_escaped(g_string_append_c(text, '='), text_at_key(query, name->data), NULL,
                                false);
  }
  const char *secret = text_at_key(guest, "secret");
  g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret));
  guint8 digest[SHA256_BYTES];
  gsize length = sizeof digest;
  g_hmac_update(hmac, (const guchar *)text->str, (gssize)text->len);
  g_hmac_get_digest(hmac, digest, &length);
  return g_base64_encode(digest, length);
}

bool credential_check_signature(Store *store, const Value *query, ResourceRow *row,
                                GError **error) {
  if (!read_row(store, text_at_key(query, "AWSAccessKeyId"), row, error))
    return false;
  const Value *place = value_get(row->guest, "place");
  g_autofree char *signature = sign(row->guest, query);
  if (!*text_at_key(row->guest, "secret") ||
      !is_same_secret(text_at_key(query, "Signature"), signature) ||
      !value_is_text(value_get(place, "stack"), text_at_key(query, "StackName")) ||
      !value_is_text(value_get(place, "resource"), text_at_key(query, "LogicalResourceId")))
    resource_row_clear(row);
  return true;
}
