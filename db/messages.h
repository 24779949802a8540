/* Signals, hook releases and stop requests, which are stored without taking the stack's lock. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

/* The kinds, with what `subject_id` and `name` are for each. */
#define MESSAGE_SIGNAL "signal"         /* a resource; the signal's id */
#define MESSAGE_DEPLOYMENT "deployment" /* a resource, or 0 if the API made it; its id */
#define MESSAGE_CONFIG "config"         /* 0, since the API made it; its id */
#define MESSAGE_HOOK "hook"             /* a root stack; the hook, and a digest of the path */
#define MESSAGE_STOP "stop"             /* a root stack; one of these two */
#define STOP_TO_CANCEL "cancel"
#define STOP_TO_SUPERSEDE "supersede"

enum { ANY_SUBJECT = -1 };

/* Where they pick messages, NULL texts match any. */
typedef struct {
  const char *kind;
  int64_t subject_id;
  const char *name;
  const char *server; /* of a deployment */
} MessageKey;

/* In a transaction. One that is there already keeps its place in the order. */
bool store_put_message(Store *store, MessageKey key, const Value *content, GError **error);
bool store_delete_messages(Store *store, MessageKey key, GError **error);
/* A map of names to contents, oldest first. The key needs a kind. */
Value *store_find_messages(Store *store, MessageKey key, GError **error);
/* The number and total size of a subject's messages. */
bool store_measure_messages(Store *store, int64_t subject_id, int64_t *count, int64_t *bytes,
                            GError **error);

G_END_DECLS
