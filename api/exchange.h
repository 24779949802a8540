/* One parsed request, and the functions that answer it. */
#pragma once

#include "api/child.h"
#include "api/fault.h"
#include "base/builder.h"
#include "core/inspect/view.h"

typedef struct {
  Child *child;
  Engine *engine;
  const HttpRequest *request;
  GStrv segments;       /* of the path, unescaped */
  Value *query;         /* a map of names to lists of strings */
  Value *body;          /* a map; empty if there was none, and NULL for a guest */
  char *base;           /* as in http://host/v1/project */
  const char *names[2]; /* the segments that matched the route's wildcards */
  StackView view;       /* in the routes of one stack */
} Exchange;

/* Replies, or fails. */
typedef bool Handler(Exchange *exchange, GError **error);

/* Reads the target and the body. */
bool exchange_parse(Exchange *exchange, GError **error);
void exchange_clear(Exchange *exchange);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Exchange, exchange_clear)

/* Opens `view` anew. `uuid` is nullable. */
bool exchange_open_stack(Exchange *exchange, const char *name, const char *uuid, GError **error);
/* The resource that the route names, in the open stack. */
Instance *exchange_find_resource(const Exchange *exchange, GError **error);
/* The same, but a resource that has not been created yet counts too. Then it sets `type` instead of
 * `instance`. */
bool exchange_find_any_resource(const Exchange *exchange, Instance **instance, Value **type,
                                GError **error);
/* Finds the resource by name, else by physical id, else by reference. */
Instance *exchange_identify_resource(const Exchange *exchange, GError **error);

/* These take `body`, which is nullable, and give true. Secrets in it are masked. */
bool reply(Exchange *exchange, unsigned status, Value *body);
bool reply_headed(Exchange *exchange, unsigned status, Value *body, const char *header,
                  const char *header_value);
/* 200, with `value` under `key`. False if `value` is NULL. */
bool reply_with(Exchange *exchange, const char *key, Value *value);

/* The last value of a query parameter; NULL if it has none. */
const Value *query_get(const Exchange *exchange, const char *name);
/* These leave `*out` alone if `value` is absent. `name` is for the message. */
bool read_flag(const Value *value, const char *name, bool *out, GError **error);
bool read_count(const Value *value, const char *name, uint64_t *out, GError **error);
bool query_flag(const Exchange *exchange, const char *name, bool *out, GError **error);
bool query_count(const Exchange *exchange, const char *name, uint64_t *out, GError **error);
/* Refuses a key of `map` that is not among the blank-separated words. */
bool check_keys(const Value *map, const char *known, const char *what, GError **error);
