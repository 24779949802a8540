/* One request, taken apart, and the means of answering it. */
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
  const char *names[2]; /* what the route's stars stand for */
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
/* The one that the route names, in that stack. */
Instance *exchange_find_resource(const Exchange *exchange, GError **error);
/* The same, or else one that has not been reached. Sets the instance, or else the type. */
bool exchange_find_any_resource(const Exchange *exchange, Instance **instance, Value **type,
                                GError **error);
/* The one of that name, or else the one that has that word as its physical id, or else as its
 * reference. */
Instance *exchange_identify_resource(const Exchange *exchange, GError **error);

/* These take `body`, which is nullable, and give true. Secrets in it are masked. */
bool reply(Exchange *exchange, unsigned status, Value *body);
bool reply_headed(Exchange *exchange, unsigned status, Value *body, const char *header,
                  const char *header_value);
/* 200, with `value` under `key`. False if `value` is NULL. */
bool reply_with(Exchange *exchange, const char *key, Value *value);

/* The last that was given; NULL if none was. */
const Value *query_get(const Exchange *exchange, const char *name);
/* These leave `*out` alone if `value` is absent. `name` is for the message. */
bool read_flag(const Value *value, const char *name, bool *out, GError **error);
bool read_count(const Value *value, const char *name, uint64_t *out, GError **error);
bool query_flag(const Exchange *exchange, const char *name, bool *out, GError **error);
bool query_count(const Exchange *exchange, const char *name, uint64_t *out, GError **error);
/* Refuses a key of `map` that is not among the blank-separated words. */
bool check_keys(const Value *map, const char *known, const char *what, GError **error);
