/* HTTP with JSON bodies, tried again for as long as that is both useful and safe. */
#pragma once

#include "plugins/openstack/config.h"

typedef struct {
  const char *method, *url;
  const char *token, *version; /* each may be NULL */
  Value *body;
  Value *headers; /* a map of further ones, which win over the usual; nullable */
  bool wants_headers, wants_text;
  bool is_repeatable;     /* no harm is done if the server carries it out twice */
  bool follows_redirects; /* only for one without a token */
} HttpRequest;

typedef struct {
  long status;       /* 0 if no answer came */
  Value *body;       /* NULL unless it is JSON */
  Value *text;       /* the body, if the request wants it, and it is UTF-8 */
  Value *headers;    /* by their names in lower case, if the request wants them */
  const char *token; /* X-Subject-Token, or "" */
  const char *error; /* unless it succeeded: the status and the server's words, or libcurl's */
  bool is_in_doubt;  /* it failed, and may have been carried out all the same */
} HttpReply;

HttpReply http_send(Job *job, Config *config, const HttpRequest *request);
bool is_success(const HttpReply *reply);
/* Whether they can be sent as one header. */
bool is_header(const char *name, const char *value);
/* For a segment of a path, or a value in a query. */
const char *escaped(Job *job, const char *text);
