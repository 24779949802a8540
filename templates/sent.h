/* Inputs that were sent to a server. They are closed: the disk is never looked at. */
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
  const Value *cleared;          /* a list of the parameters that an amendment forgets */
} Sending;

/* Without files, until it is amended. */
Input *input_new_sent(void);
/* Lays what was sent over what the input has. */
bool input_amend(Input *input, const Sending *sending, const Limits *limits, GError **error);

/* One of the input's files, parsed; NULL if it is not there or does not parse. */
Value *input_document(const Input *input, const char *path, const Limits *limits);
/* What a client calls a file: its key, or the URL of one that came from disk. */
Value *input_key_of(const char *path);
/* A map of keys to texts, without the template. */
Value *input_keyed_files(const Input *input);

G_END_DECLS
