/* The calls of the provider protocol, one function each. */
#pragma once

#include "plugins/terraform/session.h"

/* A resource's state, with the raw bytes that are sent back to the provider. Zeroed if there is no
 * object. */
typedef struct {
  Object object;
  Proto packed, private_data, identity;
  bool is_legacy;   /* from the legacy SDK, whose plans and results are inexact */
  bool is_upgraded; /* it was stored under another schema, */
  Object stored;    /* as this */
} State;

typedef struct {
  State state;
  Proto answer; /* for plan_next_replacing() */
} Plan;

bool state_unpack(Session *session, State *state);
/* After a change to its object. */
void state_repack(Session *session, State *state);
/* See normalize_for_provider(). */
void state_normalize(Session *session, State *state);

/* These three need no settings. */
bool call_validate(Session *session, Object config);
bool call_validate_settings(Session *session, Object settings);
/* `written` is the list that `arguments` were encoded from, for an error to point into. */
bool call_function(Session *session, const char *name, const HearthValue *written, Object arguments,
                   Object *result);

/* Must precede the calls below. Does nothing if the process is already configured. */
bool call_configure(Session *session, Object settings);

bool call_upgrade(Session *session, int64_t version, State *state);
bool call_upgrade_identity(Session *session, int64_t version, State *state);
bool call_read(Session *session, const State *current, State *now);
/* A null configuration plans, or applies, a delete. */
bool call_plan(Session *session, const State *prior, Object config, Plan *plan);
/* Sets the result even if it fails, with null for what the provider has left unknown. */
bool call_apply(Session *session, const State *prior, const State *planned, Object config,
                State *result);
bool call_import(Session *session, const char *id, State *stub);
bool call_read_data(Session *session, Object config, State *result);

/* Steps through the paths at which a change needs a replacement, using `answer` up. */
bool plan_next_replacing(Proto *answer, Proto *path);
