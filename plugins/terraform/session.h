/* The state of one callback. Whatever it reads or builds lives until it is cleared. A function that
 * takes a Session and returns false has already reported the failure to the host. */
#pragma once

#include "plugins/terraform/provider.h"
#include "plugins/terraform/secrets.h"

typedef struct {
  HearthCall *call;
  Provider *provider;
  const Type *type;              /* NULL in a function */
  const HearthValue *properties; /* without their marks */
  Secrets secrets;
  Zone *zone;
  GPtrArray *kept;   /* GBytes */
  Server *server;    /* NULL until it is needed */
  bool is_malformed; /* set by a malformed response */
  bool has_warned;
} Session;

void session_init(Session *session, HearthCall *call);
/* For a function. It notes no secrets: the arguments keep their marks, and the host does the
 * masking. */
void session_init_untyped(Session *session, HearthCall *call, Provider *provider);
void session_clear(Session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Session, session_clear)

/* Masks the secrets, and gives false. */
bool session_fail(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Takes the bytes. */
Proto session_keep(Session *session, GBytes *bytes);

/* See pool_take(). A function has no settings, and gets a process in the current folder. */
bool session_connect(Session *session, GBytes *settings);
void session_disconnect(Session *session, bool discards);
/* Reports the diagnostics in the answer's field of that number, unless it is 0. The answer is set
 * even if they fail the callback, and is empty if there was none. */
bool session_ask(Session *session, Rpc rpc, const GByteArray *request, unsigned diagnostics,
                 Proto *answer);
