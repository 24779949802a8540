/* Signals to resources, from the API's clients and from guests; and guests asking for their work.
 */
#include "api/handlers.h"

#include "api/submission.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "core/guests/configs.h"
#include "core/guests/credential.h"
#include "core/guests/pauses.h"
#include "core/operations/signal.h"

enum { SECONDS_TO_AWAIT_LOCK = 10 };

static bool acknowledge(Exchange *exchange, const char *warning) {
  g_autofree char *path = g_uri_unescape_segment(exchange->request->target,
                                                 strchr(exchange->request->target, '?'), NULL);
  return reply_headed(exchange, 200, is_cfn_signal_path(path) ? NULL : value_null(),
                      warning ? "Warning" : "", warning ? warning : "");
}

static void acknowledge_scaling(void *exchange, G_GNUC_UNUSED const Value *uuid) {
  acknowledge(exchange, NULL);
}

static void log_notice(void *data, const char *text) {
  ((Exchange *)data)->child->config->log("%s", text);
}

static void log_problems(const Exchange *exchange) {
  const GPtrArray *problems = exchange->engine->diagnostics->items;
  for (guint i = 0; i < problems->len; i++) {
    g_autofree char *line = diagnostic_line(problems->pdata[i]);
    exchange->child->config->log("%s", line);
  }
}

/* A scaling signal is answered once the operation has started; the operation then continues. */
static bool deliver(Exchange *exchange, const ResourceRow *row, const Value *body, GError **error) {
  Request request = {
      .by = exchange->request->is_from_guest ? (Authorship){.actor = "signal"} : BY_API,
      .lock_timeout = SECONDS_TO_AWAIT_LOCK,
      .cancel = exchange->child->cancel,
      .observer = {.notice = log_notice, .begun = acknowledge_scaling, .data = exchange}};
  g_auto(Outcome) outcome = {0};
  bool ok = signal_deliver(exchange->engine, &request, row, body, &outcome, error);
  log_problems(exchange);
  return ok && acknowledge(exchange, NULL);
}

/* A resource that is paused before its create has no row yet. */
static bool clear_hook(Exchange *exchange, GError **error) {
  const Value *hook = value_get(exchange->body, "unset_hook");
  g_autoptr(Value) name = value_string(exchange->names[0]);
  g_autofree char *path =
      instance_path(&(Instance){.row.name = name, .stack = exchange->view.stack});
  stack_view_detach(&exchange->view);
  if (!value_is(hook, VALUE_STRING) || exchange->body->length > 1)
    return refuse(error, FAULT_BAD_REQUEST,
                  "unset_hook takes the name of a hook, and must be the only key in the body");
  return pause_clear(exchange->engine->store, &exchange->view.root->row, path, value_text(hook),
                     error) &&
         acknowledge(exchange, NULL);
}

bool signal_resource(Exchange *exchange, GError **error) {
  if (value_get(exchange->body, "unset_hook"))
    return clear_hook(exchange, error);
  const Instance *instance = exchange_find_resource(exchange, error);
  g_autoptr(GError) cause = NULL;
  stack_view_detach(&exchange->view);
  if (!instance)
    return false;
  return deliver(exchange, &instance->row, exchange->body, &cause) ||
         fail(error, cause->code == ERROR_NOT_FOUND ? ERROR_INVALID : cause->code, "%s: %s",
              exchange->names[0], cause->message);
}

static bool reply_in_xml(Exchange *exchange, unsigned status, const char *document) {
  child_reply(exchange->child, &(HttpReply){status, "", "", document});
  return true;
}

/* One reply for every failure, so that it does not reveal which resources exist. */
static bool deny(Exchange *exchange, bool is_cfn, GError **error) {
  return is_cfn
             ? reply_in_xml(
                   exchange, 403,
                   "<ErrorResponse><Error><Type>Sender</Type><Code>AccessDenied</Code><Message>The "
                   "credential is not valid for this resource.</Message></Error></ErrorResponse>")
             : refuse(error, FAULT_FORBIDDEN, "the credential is not valid for this resource");
}

static Value *last_given(const Value *all) { return value_ref(value_item(all, all->length - 1)); }

/* DescribeStackResource, with which os-collect-config's "cfn" collector polls for metadata. */
static bool describe_resource(Exchange *exchange, GError **error) {
  Store *store = exchange->engine->store;
  g_autoptr(Value) query = value_with_each(exchange->query, last_given);
  g_auto(ResourceRow) row = {0};
  if (!credential_check_signature(store, query, &row, error))
    return false;
  if (!row.id || !value_is_text(value_get(query, "Action"), "DescribeStackResource"))
    return deny(exchange, true, error);
  g_autoptr(Value) metadata = guest_metadata(store, &row, error);
  if (!metadata)
    return false;
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, metadata, JSON_SPACED | JSON_ASCII);
  g_autofree char *document =
      g_markup_printf_escaped("<DescribeStackResourceResponse><DescribeStackResourceResult><"
                              "StackResourceDetail><Metadata>%s</Metadata></StackResourceDetail></"
                              "DescribeStackResourceResult></DescribeStackResourceResponse>",
                              text->str);
  return reply_in_xml(exchange, 200, document);
}

/* NULL if it is empty, and text if it is not JSON. */
static Value *read_signal(const Exchange *exchange) {
  const GString *text = exchange->request->body;
  Value *body = json_parse(text->str, text->len, engine_limits(exchange->engine), NULL);
  return body || !text->len ? body
                            : value_string_take(g_utf8_make_valid(text->str, (gssize)text->len));
}

/* As in Heat, a signal that is malformed or late still gets a 200, since guests would only retry.
 */
static bool accept_guest_signal(Exchange *exchange, const ResourceRow *row, GError **error) {
  g_autoptr(Value) body = read_signal(exchange);
  g_autoptr(GError) cause = NULL;
  if (deliver(exchange, row, body, &cause))
    return true;
  exchange->child->config->log("A signal to %s was not carried out: %s", value_text(row->name),
                               cause->message);
  if (cause->code == ERROR_LIMIT)
    return refuse(error, FAULT_TOO_LARGE, "%s", cause->message);
  if (cause->code == ERROR_BUSY || cause->code == ERROR_DATABASE)
    return refuse(error, FAULT_UNAVAILABLE, "the signal cannot be accepted now; try again");
  return acknowledge(exchange,
                     "199 hearth \"the signal was not carried out; the listener's log says why\"");
}

bool answer_guest(Exchange *exchange, GError **error) {
  if (g_str_equal(exchange->request->method, "GET"))
    return describe_resource(exchange, error);
  g_autofree char *joined = g_strjoinv("/", exchange->segments);
  g_autofree char *path = g_strconcat("/", joined, NULL);
  const Value *signature = query_get(exchange, "Signature");
  const char *token = signature ? value_text(signature) : exchange->request->token;
  g_auto(ResourceRow) row = {0};
  if (token && !credential_check_token(exchange->engine->store, token, path, &row, error))
    return false;
  return row.id ? accept_guest_signal(exchange, &row, error)
                : deny(exchange, is_cfn_signal_path(path), error);
}
