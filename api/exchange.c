#include "api/exchange.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "core/eval/attributes.h"
#include "core/inspect/unreached.h"

#include <inttypes.h>
#include <string.h>

static bool parse_path(Exchange *exchange, const char *target, const char *end, GError **error) {
  g_autofree char *path = g_uri_unescape_segment(target, end, NULL);
  if (!path || path[0] != '/' || !g_utf8_validate(path, -1, NULL))
    return refuse(error, FAULT_BAD_REQUEST, "the path is not escaped UTF-8 text");
  if (path[1] && g_str_has_suffix(path, "/"))
    path[strlen(path) - 1] = '\0';
  exchange->segments = g_strsplit(path + 1, "/", -1);
  return true;
}

static bool parse_query(Exchange *exchange, const char *text, GError **error) {
  g_autoptr(GError) cause = NULL;
  GUriParamsIter each;
  char *name;
  char *given;
  g_uri_params_iter_init(&each, text, -1, "&", G_URI_PARAMS_WWW_FORM);
  while (g_uri_params_iter_next(&each, &name, &given, &cause)) {
    /* openstacksdk writes tags-any for tags_any. */
    g_autoptr(Value) key = value_string_take(g_strdelimit(name, "-", '_'));
    g_autoptr(Value) value = value_string_take(given);
    if (!value->length) /* as in Heat, it counts as not given */
      continue;
    g_auto(Builder) all = {0};
    builder_extend(&all, value_lookup(exchange->query, key));
    builder_add(&all, value_ref(value));
    value_replace(&exchange->query, value_map_with(exchange->query, key, builder_list(&all)));
  }
  return !cause || refuse(error, FAULT_BAD_REQUEST, "the query is malformed: %s", cause->message);
}

static bool parse_body(Exchange *exchange, GError **error) {
  const GString *text = exchange->request->body;
  if (exchange->request->is_from_guest)
    return true;
  g_autoptr(GError) cause = NULL;
  exchange->body = text->len
                       ? json_parse(text->str, text->len, engine_limits(exchange->engine), &cause)
                       : value_empty_map();
  if (cause)
    return refuse(error, FAULT_BAD_REQUEST, "the body cannot be read as JSON: %s", cause->message);
  if (exchange->body->kind == VALUE_NULL)
    value_replace(&exchange->body, value_empty_map());
  return exchange->body->kind == VALUE_MAP ||
         refuse(error, FAULT_BAD_REQUEST, "the body must be a map, not %s",
                text_kind(exchange->body));
}

bool exchange_parse(Exchange *exchange, GError **error) {
  const char *target = exchange->request->target;
  const char *end = target + strcspn(target, "?");
  for (const char *at = target; *at; at++) /* parts of it go into a header */
    if (!g_ascii_isgraph(*at))
      return refuse(error, FAULT_BAD_REQUEST, "the URL has a character that must be escaped");
  exchange->query = value_empty_map();
  return parse_path(exchange, target, end, error) &&
         (!*end || parse_query(exchange, end + 1, error)) && parse_body(exchange, error);
}

void exchange_clear(Exchange *exchange) {
  stack_view_clear(&exchange->view);
  g_strfreev(exchange->segments);
  value_unref(exchange->query);
  value_unref(exchange->body);
  g_free(exchange->base);
}

bool exchange_open_stack(Exchange *exchange, const char *name, const char *uuid, GError **error) {
  g_autoptr(GError) cause = NULL;
  StackView *view = &exchange->view;
  stack_view_clear(view);
  if (stack_view_open(view, exchange->engine, name, &cause) &&
      (!uuid || value_is_text(view->stack->row.uuid, uuid)))
    return true;
  /* As in Heat, a deleted stack can be looked at, but only by its id. */
  if ((!cause || cause->code == ERROR_NOT_FOUND) && !strcmp(exchange->request->method, "GET")) {
    g_clear_error(&cause);
    stack_view_clear(view);
    if (stack_view_open_deleted(view, exchange->engine, uuid ? uuid : name, &cause) &&
        (!uuid || !strcmp(name, uuid) || value_is_text(view->stack->row.name, name)))
      return true;
  }
  if (cause && cause->code != ERROR_NOT_FOUND)
    return fail(error, cause->code, "%s", cause->message);
  return refuse(error, FAULT_NOT_FOUND, "there is no stack %s%s%s", name,
                uuid ? " with the id " : "", uuid ? uuid : "");
}

static Instance *report_no_resource(const Exchange *exchange, GError **error) {
  refuse(error, FAULT_NO_RESOURCE, "the stack %s has no resource %s",
         value_text(exchange->view.stack->row.name), exchange->names[0]);
  return NULL;
}

Instance *exchange_find_resource(const Exchange *exchange, GError **error) {
  g_autoptr(Value) name = value_string(exchange->names[0]);
  Instance *instance = NULL;
  if (!stack_find(exchange->view.stack, name, &instance, error))
    return NULL;
  return instance ? instance : report_no_resource(exchange, error);
}

bool exchange_find_any_resource(const Exchange *exchange, Instance **instance, Value **type,
                                GError **error) {
  g_autoptr(GError) cause = NULL;
  const StackView *view = &exchange->view;
  if ((*instance = exchange_find_resource(exchange, &cause)))
    return true;
  if (g_error_matches(cause, FAULT_ERROR, FAULT_NO_RESOURCE)) {
    g_autoptr(Value) unreached =
        stack_view_read(view, 0, error) ? stack_view_unreached(view, view->stack, error) : NULL;
    if (!unreached)
      return false;
    if ((*type = value_ref(value_get(unreached, exchange->names[0]))))
      return true;
  }
  g_propagate_error(error, g_steal_pointer(&cause));
  return false;
}

/* A secret is never matched, since the reply would confirm a guess. */
static GPtrArray *find_by_id(const Stack *stack, const char *wanted, bool is_reference) {
  GPtrArray *found = g_ptr_array_new();
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (instance->row.retired)
      continue;
    g_autoptr(Value) id = is_reference ? instance_reference(instance, AS_STORED, NULL)
                                       : value_ref(instance->row.physical_id);
    if (value_is_text(id, wanted) && !value_has_secret(id))
      g_ptr_array_add(found, instance);
  }
  return found;
}

Instance *exchange_identify_resource(const Exchange *exchange, GError **error) {
  const char *wanted = exchange->names[0];
  g_autoptr(Value) name = value_string(wanted);
  Stack *stack = exchange->view.stack;
  Instance *named = NULL;
  if (!stack_find(stack, name, &named, error) || named ||
      !stack_view_read(&exchange->view, 0, error))
    return named;
  g_autoptr(GPtrArray) by_id = find_by_id(stack, wanted, false);
  g_autoptr(GPtrArray) found =
      by_id->len ? g_ptr_array_ref(by_id) : find_by_id(stack, wanted, true);
  if (found->len <= 1)
    return found->len ? found->pdata[0] : report_no_resource(exchange, error);
  refuse(error, FAULT_AMBIGUOUS_ID, "%u resources of %s have the id %s; give a name instead",
         found->len, value_text(stack->row.name), wanted);
  return NULL;
}

bool reply_headed(Exchange *exchange, unsigned status, Value *body, const char *header,
                  const char *header_value) {
  bool reveals = exchange->engine->config.settings.show_secrets;
  g_autoptr(GString) text = g_string_new(NULL);
  if (body)
    json_append(text, body, JSON_SPACED | JSON_ASCII | (reveals ? 0 : JSON_MASKED));
  value_unref(body);
  if (exchange->child->config->logs_stats && exchange->child->pipe >= 0 &&
      !exchange->request->is_from_guest)
    exchange->child->config->log("%s %s read %" PRId64 " rows", exchange->request->method,
                                 exchange->request->target, exchange->engine->stats.rows_read);
  child_reply(exchange->child, &(HttpReply){status, header, header_value, text->str});
  return true;
}

bool reply(Exchange *exchange, unsigned status, Value *body) {
  return reply_headed(exchange, status, body, "", "");
}

bool reply_with(Exchange *exchange, const char *key, Value *value) {
  return value && reply(exchange, 200, value_map_of(key, value, NULL));
}

const Value *query_get(const Exchange *exchange, const char *name) {
  const Value *all = value_get(exchange->query, name);
  return all ? value_item(all, all->length - 1) : NULL;
}

static bool mismatch(const char *name, const char *wanted, const Value *value, GError **error) {
  g_autofree char *given = text_describe(value);
  return refuse(error, FAULT_BAD_REQUEST, "%s must be %s, not %s", name, wanted, given);
}

bool read_flag(const Value *value, const char *name, bool *out, GError **error) {
  if (value_is_absent(value))
    return true;
  g_autoptr(Value) flag = coerce_property(TYPE_BOOLEAN, value, NULL);
  *out = value_is_true(flag);
  return flag || mismatch(name, "true or false", value, error);
}

bool read_count(const Value *value, const char *name, uint64_t *out, GError **error) {
  g_autoptr(Value) text = value_is_absent(value) ? NULL : text_plain(value);
  return !text || g_ascii_string_to_unsigned(value_text(text), 10, 0, INT32_MAX, out, NULL) ||
         mismatch(name, "a whole number from 0 to 2147483647", value, error);
}

bool query_flag(const Exchange *exchange, const char *name, bool *out, GError **error) {
  return read_flag(query_get(exchange, name), name, out, error);
}

bool query_count(const Exchange *exchange, const char *name, uint64_t *out, GError **error) {
  return read_count(query_get(exchange, name), name, out, error);
}

bool check_keys(const Value *map, const char *known, const char *what, GError **error) {
  g_auto(GStrv) words = g_strsplit(known, " ", -1);
  for (size_t i = 0; i < map->length; i++) {
    if (value_is_absent(value_item(map, i)) ||
        text_index((const char *const *)words, value_key(map, i)) >= 0)
      continue;
    g_autofree char *key = text_describe(value_key(map, i));
    g_autofree char *list = g_strjoinv(", ", words);
    return refuse(error, FAULT_BAD_REQUEST, "%s cannot have %s here; it takes %s", what, key,
                  *list ? list : "nothing");
  }
  return true;
}
