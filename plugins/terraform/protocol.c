/* The enums in the functions are the field numbers of each request and of its answer. */
#include "plugins/terraform/protocol.h"

#include "plugins/terraform/json.h"
#include "plugins/terraform/normalize.h"
#include "plugins/terraform/propose.h"

/* Providers ask what they run under, to leave out what an older Terraform could not do. */
#define TERRAFORM_VERSION "1.11.0"

enum { DYNAMIC_MSGPACK = 1, DYNAMIC_JSON = 2 };
enum { RAW_JSON = 1 };
enum { IDENTITY_DATA = 1 };
enum { CLIENT_WRITE_ONLY = 2 };
enum { TYPE_NAME = 1 }; /* in every request that names one */

static GByteArray *request_on_type(const Session *session) {
  GByteArray *request = g_byte_array_new();
  proto_put_string(request, TYPE_NAME, session->type->name);
  return request;
}

static void put_wrapped(GByteArray *request, unsigned field, unsigned inner, Proto bytes) {
  size_t begun = proto_begin(request, field);
  proto_put_bytes(request, inner, bytes.data, bytes.size);
  proto_end(request, begun);
}

static void put_object(GByteArray *request, unsigned field, Object object) {
  g_autoptr(GBytes) packed = object_pack(object);
  bool unused;
  put_wrapped(request, field, DYNAMIC_MSGPACK, proto_open(packed, &unused));
}

/* An absent state is sent as an explicit null: some providers crash on a missing field. */
static void put_state(GByteArray *request, unsigned field, const State *state) {
  if (state->packed.size)
    put_wrapped(request, field, DYNAMIC_MSGPACK, state->packed);
  else
    put_object(request, field, OBJECT_NULL);
}

static void put_opaque(GByteArray *request, unsigned field, Proto bytes) {
  if (bytes.size)
    proto_put_bytes(request, field, bytes.data, bytes.size);
}

static void put_capabilities(GByteArray *request, unsigned field) {
  size_t begun = proto_begin(request, field);
  proto_put_int(request, CLIENT_WRITE_ONLY, true);
  proto_end(request, begun);
}

bool state_unpack(Session *session, State *state) {
  state->object = OBJECT_NULL;
  if (!state->packed.size ||
      (object_unpack(session->zone, state->packed, &state->object) &&
       (object_is_null(state->object) || state->object.type == MSGPACK_OBJECT_MAP))) {
    secrets_note_object(&session->secrets, session->type->shape, state->object);
    return true;
  }
  state->object = OBJECT_NULL;
  return session_fail(session, "the provider's state is malformed, or more than 32 levels deep");
}

void state_repack(Session *session, State *state) {
  state->packed = session_keep(session, object_pack(state->object));
}

void state_normalize(Session *session, State *state) {
  state->object = normalize_for_provider(session->zone, session->type->shape, state->object);
  state_repack(session, state);
}

/* hearth allows no deferral. The answer that comes with one is a placeholder. */
static bool check_not_deferred(Session *session, Proto answer, unsigned field) {
  return !proto_has(answer, field) ||
         session_fail(session, "the provider deferred its answer, which hearth does not allow");
}

static bool check_known(Session *session, Object object) {
  return !object_has_unknown(object) ||
         session_fail(session, "the provider left some of its attributes unknown");
}

/* The field numbers of a state's parts; 0, which no field has, for those that it lacks. */
typedef struct {
  unsigned object, private_data, identity;
} StateFields;

static bool take_state(Session *session, Proto answer, StateFields fields, State *state) {
  Proto value = proto_get(answer, fields.object);
  *state = (State){.packed = proto_get(value, DYNAMIC_MSGPACK),
                   .private_data = proto_get(answer, fields.private_data),
                   .identity = proto_get(answer, fields.identity)};
  if (!state->packed.size && proto_has(value, DYNAMIC_JSON))
    return session_fail(session,
                        "the provider answered in JSON, and hearth reads only MessagePack");
  return state_unpack(session, state);
}

bool call_validate(Session *session, Object config) {
  enum { CONFIG = 2, CAPABILITIES = 3, DIAGNOSTICS = 1 };
  bool is_resource = session->type->role == ROLE_RESOURCE;
  g_autoptr(GByteArray) request = request_on_type(session);
  put_object(request, CONFIG, config);
  if (is_resource)
    put_capabilities(request, CAPABILITIES);
  Proto answer;
  return (session->server || session_connect(session, NULL)) &&
         session_ask(session, is_resource ? RPC_VALIDATE_RESOURCE : RPC_VALIDATE_DATA, request,
                     DIAGNOSTICS, &answer);
}

bool call_validate_settings(Session *session, Object settings) {
  enum { CONFIG = 1, DIAGNOSTICS = 2 };
  g_autoptr(GByteArray) request = g_byte_array_new();
  put_object(request, CONFIG, settings);
  Proto answer;
  return session_connect(session, NULL) &&
         session_ask(session, RPC_VALIDATE_SETTINGS, request, DIAGNOSTICS, &answer);
}

static bool report_function_error(Session *session, const HearthValue *written, Proto error) {
  enum { TEXT = 1, ARGUMENT = 2 };
  HearthCall *call = session->call;
  if (proto_has(error, ARGUMENT))
    host->blame(call, host->item(call, written, proto_int(error, ARGUMENT)));
  g_autofree char *text = g_strstrip(proto_dup_string(error, TEXT));
  return session_fail(session, "%s", *text ? text : "the provider failed, and gave no reason");
}

bool call_function(Session *session, const char *name, const HearthValue *written, Object arguments,
                   Object *result) {
  enum { NAME = 1, ARGUMENTS = 2, RESULT = 1, ERROR = 2 };
  g_autoptr(GByteArray) request = g_byte_array_new();
  proto_put_string(request, NAME, name);
  for (size_t i = 0; i < object_count(arguments); i++)
    put_object(request, ARGUMENTS, object_item(arguments, i));
  Proto answer;
  if (!session_connect(session, NULL) ||
      !session_ask(session, RPC_CALL_FUNCTION, request, 0, &answer))
    return false;
  if (proto_has(answer, ERROR))
    return report_function_error(session, written, proto_get(answer, ERROR));
  Proto packed = proto_get(proto_get(answer, RESULT), DYNAMIC_MSGPACK);
  if (!packed.size || !object_unpack(session->zone, packed, result))
    return session_fail(session,
                        "the provider's result is missing, malformed, or more than 32 levels deep");
  return !object_has_unknown(*result) ||
         session_fail(session, "the provider left some of the result unknown");
}

static bool configure_server(Session *session, Object settings) {
  enum { CLIENT_VERSION = 1, CONFIG = 2, CAPABILITIES = 3, DIAGNOSTICS = 1 };
  Server *server = session->server;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&server->configuring);
  if (server->is_configured)
    return true;
  g_autoptr(GByteArray) request = g_byte_array_new();
  proto_put_string(request, CLIENT_VERSION, TERRAFORM_VERSION);
  put_object(request, CONFIG, settings);
  put_capabilities(request, CAPABILITIES);
  Proto answer;
  server->is_configured = session_ask(session, RPC_CONFIGURE, request, DIAGNOSTICS, &answer);
  return server->is_configured;
}

bool call_configure(Session *session, Object settings) {
  g_autoptr(GBytes) packed = object_pack(settings);
  if (session_connect(session, packed) && configure_server(session, settings))
    return true;
  session_disconnect(session, true);
  return false;
}

bool call_upgrade(Session *session, int64_t version, State *state) {
  enum { STORED_VERSION = 2, RAW_STATE = 3, UPGRADED = 1, DIAGNOSTICS = 2 };
  g_autoptr(GByteArray) request = request_on_type(session);
  proto_put_int(request, STORED_VERSION, version);
  put_wrapped(request, RAW_STATE, RAW_JSON, session_keep(session, object_to_json(state->object)));
  Proto answer;
  State upgraded;
  if (!session_ask(session, RPC_UPGRADE, request, DIAGNOSTICS, &answer) ||
      !take_state(session, answer, (StateFields){.object = UPGRADED}, &upgraded))
    return false;
  state->object = upgraded.object;
  state->packed = upgraded.packed;
  return !object_is_null(state->object) ||
         session_fail(session, "the provider upgraded the stored state to nothing");
}

bool call_upgrade_identity(Session *session, int64_t version, State *state) {
  enum { STORED_VERSION = 2, RAW_IDENTITY = 3, UPGRADED = 1, DIAGNOSTICS = 2 };
  Proto packed = proto_get(proto_get(state->identity, IDENTITY_DATA), DYNAMIC_MSGPACK), answer;
  Object identity;
  if (!packed.size || !object_unpack(session->zone, packed, &identity) ||
      object_is_null(identity)) {
    state->identity.size = 0;
    return true;
  }
  g_autoptr(GByteArray) request = request_on_type(session);
  proto_put_int(request, STORED_VERSION, version);
  put_wrapped(request, RAW_IDENTITY, RAW_JSON, session_keep(session, object_to_json(identity)));
  if (!session_ask(session, RPC_UPGRADE_IDENTITY, request, DIAGNOSTICS, &answer))
    return false;
  state->identity = proto_get(answer, UPGRADED);
  return true;
}

bool call_read(Session *session, const State *current, State *now) {
  enum { CURRENT = 2, PRIVATE = 3, CAPABILITIES = 5, IDENTITY = 6 };
  enum { NEW_STATE = 1, DIAGNOSTICS = 2, NEW_PRIVATE = 3, DEFERRED = 4, NEW_IDENTITY = 5 };
  g_autoptr(GByteArray) request = request_on_type(session);
  put_state(request, CURRENT, current);
  put_opaque(request, PRIVATE, current->private_data);
  put_capabilities(request, CAPABILITIES);
  put_opaque(request, IDENTITY, current->identity);
  Proto answer;
  if (!session_ask(session, RPC_READ, request, DIAGNOSTICS, &answer) ||
      !check_not_deferred(session, answer, DEFERRED) ||
      !take_state(session, answer, (StateFields){NEW_STATE, NEW_PRIVATE, NEW_IDENTITY}, now) ||
      !check_known(session, now->object))
    return false;
  state_normalize(session, now);
  return true;
}

bool call_plan(Session *session, const State *prior, Object config, Plan *plan) {
  enum { PRIOR = 2, PROPOSED = 3, CONFIG = 4, PRIVATE = 5, CAPABILITIES = 7, IDENTITY = 8 };
  enum { PLANNED = 1, PLANNED_PRIVATE = 3, DIAGNOSTICS = 4, PLANNED_IDENTITY = 7 };
  enum { LEGACY_TYPE_SYSTEM = 5, DEFERRED = 6 };
  g_autoptr(GByteArray) request = request_on_type(session);
  put_state(request, PRIOR, prior);
  put_object(request, PROPOSED,
             object_propose(session->zone, session->type->shape, prior->object, config));
  put_object(request, CONFIG, config);
  put_opaque(request, PRIVATE, prior->private_data);
  put_capabilities(request, CAPABILITIES);
  put_opaque(request, IDENTITY, prior->identity);
  if (!session_ask(session, RPC_PLAN, request, DIAGNOSTICS, &plan->answer) ||
      !check_not_deferred(session, plan->answer, DEFERRED) ||
      !take_state(session, plan->answer, (StateFields){PLANNED, PLANNED_PRIVATE, PLANNED_IDENTITY},
                  &plan->state))
    return false;
  plan->state.is_legacy = proto_int(plan->answer, LEGACY_TYPE_SYSTEM);
  /* Applying a null planned state would delete the object. */
  return object_is_null(plan->state.object) == object_is_null(config) ||
         session_fail(
             session,
             "the provider's plan is invalid: it must be null for a delete, and only then");
}

bool plan_next_replacing(Proto *answer, Proto *path) {
  enum { REQUIRES_REPLACE = 2 };
  return proto_next(answer, REQUIRES_REPLACE, path);
}

bool call_apply(Session *session, const State *prior, const State *planned, Object config,
                State *result) {
  enum { PRIOR = 2, PLANNED = 3, CONFIG = 4, PRIVATE = 5, IDENTITY = 7 };
  enum {
    NEW_STATE = 1,
    NEW_PRIVATE = 2,
    DIAGNOSTICS = 3,
    LEGACY_TYPE_SYSTEM = 4,
    NEW_IDENTITY = 5
  };
  g_autoptr(GByteArray) request = request_on_type(session);
  put_state(request, PRIOR, prior);
  put_state(request, PLANNED, planned);
  put_object(request, CONFIG, config);
  put_opaque(request, PRIVATE, planned->private_data);
  put_opaque(request, IDENTITY, planned->identity);
  Proto answer;
  bool ok = session_ask(session, RPC_APPLY, request, DIAGNOSTICS, &answer);
  ok &= take_state(session, answer, (StateFields){NEW_STATE, NEW_PRIVATE, NEW_IDENTITY}, result);
  ok &= check_known(session, result->object);
  result->is_legacy = proto_int(answer, LEGACY_TYPE_SYSTEM);
  result->object = object_unknowns_to_null(session->zone, result->object);
  state_repack(session, result);
  return ok;
}

bool call_import(Session *session, const char *id, State *stub) {
  enum { ID = 2, CAPABILITIES = 3, IMPORTED = 1, DIAGNOSTICS = 2, DEFERRED = 3 };
  enum { IMPORTED_STATE = 2, IMPORTED_PRIVATE = 3, IMPORTED_IDENTITY = 4 };
  g_autoptr(GByteArray) request = request_on_type(session);
  proto_put_string(request, ID, id);
  put_capabilities(request, CAPABILITIES);
  Proto answer;
  *stub = (State){0};
  if (!session_ask(session, RPC_IMPORT, request, DIAGNOSTICS, &answer) ||
      !check_not_deferred(session, answer, DEFERRED))
    return false;
  for (Proto imported; proto_next(&answer, IMPORTED, &imported);) {
    g_autofree char *type = proto_dup_string(imported, TYPE_NAME);
    if (g_str_equal(type, session->type->name)) /* an import may return other types too */
      return take_state(session, imported,
                        (StateFields){IMPORTED_STATE, IMPORTED_PRIVATE, IMPORTED_IDENTITY}, stub);
  }
  return true;
}

bool call_read_data(Session *session, Object config, State *result) {
  enum { CONFIG = 2, RESULT = 1, DIAGNOSTICS = 2, DEFERRED = 3 };
  g_autoptr(GByteArray) request = request_on_type(session);
  put_object(request, CONFIG, config);
  Proto answer;
  return session_ask(session, RPC_READ_DATA, request, DIAGNOSTICS, &answer) &&
         check_not_deferred(session, answer, DEFERRED) &&
         take_state(session, answer, (StateFields){.object = RESULT}, result) &&
         check_known(session, result->object) &&
         (!object_is_null(result->object) || session_fail(session, "the provider read nothing"));
}
