/* HTTP with JSON bodies, tried again for as long as that is both useful and safe. */
#pragma once

#include "plugins/openstack/config.h"

typedef struct {
  const char *method, *url;
  const char *token, *version; /* each may be NULL */
  Value *body;
  bool is_repeatable;     /* no harm is done if the server carries it out twice */
  bool follows_redirects; /* only for one without a token */
} HttpRequest;

typedef struct {
  long status;         /* 0 if no answer came */
  Value *body;         /* NULL unless it is JSON */
  const char *token;   /* X-Subject-Token, or "" */
  const char *trouble; /* unless it succeeded: the status and the server's words, or libcurl's */
  bool is_in_doubt;    /* it failed, and may have been carried out all the same */
} HttpReply;

HttpReply http_send(Job *job, Config *config, const HttpRequest *request);
bool is_success(const HttpReply *reply);
/* For a segment of a path, or a value in a query. */
const char *escaped(Job *job, const char *text);
