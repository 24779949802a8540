/* Inputs made from an API request. They hold all their files, and never read the disk. */
#pragma once

#include "templates/input.h"

G_BEGIN_DECLS

/* All borrowed and nullable. A document is a map, or its text. */
typedef struct {
  const Value *template_document;
  const Value *environment;      /* as in Heat, it counts only without `environment_keys` */
  const Value *environment_keys; /* a list of keys of `files` */
  const Value *files;            /* a map of keys to documents */
  const Value *parameters;       /* a map */
  const Value *cleared;          /* a list of the parameters whose earlier values are dropped */
} RequestInput;

/* Empty until input_amend() fills it. */
Input *input_new_for_request(void);
/* Merges the request into the input; the request's values win. */
bool input_amend(Input *input, const RequestInput *request, const Limits *limits, GError **error);

/* What a client calls a file: its key, or the URL of one that came from disk. */
Value *input_key_of(const char *path);
/* A map of keys to texts, without the template. */
Value *input_keyed_files(const Input *input);

G_END_DECLS
