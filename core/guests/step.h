/* What the callbacks of the types share. They run as tasks. Private to core/guests. */
#pragma once

#include "core/execute/executor.h"
#include "db/messages.h"

extern const HearthType wait_handle_type, aws_wait_handle_type, update_wait_handle_type,
    swift_handle_type;
extern const HearthType wait_condition_type, aws_wait_condition_type, swift_signal_type;
extern const HearthType software_deployment_type, structured_deployment_type;
extern const HearthType deployed_server_type, scaling_policy_type;

#define NO_LISTENER                                                                                \
  "this needs a URL at which guests can reach hearth. Give --signal-listen ADDRESS:PORT, or "      \
  "--signal-url if \"hearth serve\" is listening"

/* What a row's `guest` says under "takes": the form of the signals that are stored for it. */
#define TAKES_HEAT_SIGNALS "heat"
#define TAKES_AWS_SIGNALS "aws"
#define TAKES_RESULTS "results"

/* signals.c. A handle's signal as a map of id, status, reason and data, of which `given` (nullable)
 * may leave out any. It is the handle's `number`th. NULL if it is malformed. */
Value *signal_normalise(const Value *given, size_t number, bool is_aws, GError **error);

/* server.c. What of a DeployedServer's properties decides how its guest polls. */
Value *deployed_server_settings(const Value *properties);

static inline Task *task_of(const HearthCall *call) { return (Task *)call->resource; }

static inline const Value *step_property(const HearthCall *call, const char *name) {
  const Value *value = value_get(call->resource->fields[HEARTH_FIELD_PROPERTIES], name);
  return value_is_absent(value) ? NULL : value;
}

/* An entry of the row's `guest`; NULL if it has none. */
static inline const Value *step_kept(const HearthCall *call, const char *key) {
  const Value *value = value_get(call->resource->guest, key);
  return value_is_absent(value) ? NULL : value;
}

/* These set an entry of the row's `guest`, and an attribute. They take `value` (nullable). */
void step_keep(HearthCall *call, const char *key, Value *value);
void step_set_attribute(HearthCall *call, const char *name, Value *value);
/* Returns once the row's `guest` is stored. The token becomes the physical id if there is none. */
bool step_record(HearthCall *call);

/* Runs on the scheduler's thread, which alone may use the store and the tree. Gives a value, or
 * NULL with an error. */
typedef Value *EngineWork(Task *task, const void *data, GError **error);
/* The value lasts until the callback returns. NULL if the call has failed, now or before. */
const Value *step_ask_engine(HearthCall *call, EngineWork *work, const void *data);

/* The signals that are stored for a resource: a map of their ids to their contents. */
const Value *step_read_signals(HearthCall *call, int64_t resource_id);

/* Asks to be called again later, holding no --parallel slot meanwhile. Takes `reason`, which is
 * shown to the user. Fails if the run is cancelled. */
void step_wait(HearthCall *call, Value *reason);
double step_seconds(const HearthCall *call); /* since it began */

/* Refuses Zaqar, and warns where the guest will get another transport than the one named. */
void step_check_transport(HearthCall *call, const Value *transport);

/* Takes `text`. */
static inline Value *secret_text(char *text) {
  g_autoptr(Value) plain = value_string_take(text);
  return value_with_secrecy(plain, true);
}
