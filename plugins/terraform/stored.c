/* The stored state is a secret map. "object", "private" and "identity" are the provider's bytes in
 * Base64, since their strings need not be UTF-8. "version", "schema" and "identity_version" say how
 * to read them. After a failed update there may be a second object, "reverted". */
#include "plugins/terraform/stored.h"

#include "plugins/terraform/normalize.h"
#include "plugins/terraform/prepare.h"
#include "plugins/terraform/upgrade.h"

static Proto load_bytes(Session *session, const HearthValue *stored, const char *key) {
  const char *text = host->string(session->call, host->get(session->call, stored, key), NULL);
  gsize size;
  guchar *bytes = g_base64_decode(text ? text : "", &size);
  return session_keep(session, g_bytes_new_take(bytes, size));
}

static bool load_state(Session *session, const HearthValue *stored, const char *key, State *state) {
  HearthCall *call = session->call;
  int64_t version, identity_version;
  *state = (State){.packed = load_bytes(session, stored, key),
                   .private_data = load_bytes(session, stored, "private"),
                   .identity = load_bytes(session, stored, "identity")};
  if (!state->packed.size || !host->integer(call, host->get(call, stored, "version"), &version))
    return session_fail(session, "no state of its provider is stored with it");
  if (!state_unpack(session, state))
    return false;
  state->stored = state->object;
  const char *digest = host->string(call, host->get(call, stored, "schema"), NULL);
  bool has_identity_version =
      host->integer(call, host->get(call, stored, "identity_version"), &identity_version);
  if ((g_strcmp0(digest, session->type->digest) && !upgrade_object(session, version, state)) ||
      !upgrade_identity(session, has_identity_version ? &identity_version : NULL, state))
    return false;
  state_normalize(session, state);
  return true;
}

/* Reads by the reverted state, then by the reported one, and keeps the first that is found. The old
 * values go first: the update may have failed because the new name belongs to another object. */
static bool read_either(Session *session, const State *reverted, State *reported) {
  State now = {0};
  if ((reverted && !call_read(session, reverted, &now)) ||
      (object_is_null(now.object) && !call_read(session, reported, &now)))
    return false;
  if (!object_is_null(now.object))
    *reported = now;
  return true;
}

bool state_load(Session *session, State *state) {
  HearthCall *call = session->call;
  const HearthValue *stored = host->mark(call, host->field(call, HEARTH_FIELD_STATE), false);
  State reverted;
  return load_state(session, stored, "object", state) &&
         (!host->get(call, stored, "reverted") ||
          (load_state(session, stored, "reverted", &reverted) &&
           read_either(session, &reverted, state)));
}

static const HearthValue *make_base64(HearthCall *call, Proto bytes) {
  g_autofree char *text = g_base64_encode(bytes.data, bytes.size);
  return make_text(call, text);
}

static const HearthValue *make_object(Session *session, const State *state) {
  Object object = normalize_for_storage(session->zone, session->type->shape, state->object);
  return make_base64(session->call, session_keep(session, object_pack(object)));
}

static void put_entry(HearthCall *call, GPtrArray *pairs, const char *key,
                      const HearthValue *value) {
  g_ptr_array_add(pairs, (gpointer)make_text(call, key));
  g_ptr_array_add(pairs, (gpointer)value);
}

static void store(Session *session, const State *state, const State *reverted) {
  HearthCall *call = session->call;
  const Type *type = session->type;
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  put_entry(call, pairs, "version", host->make_integer(call, type->version));
  put_entry(call, pairs, "schema", make_text(call, type->digest));
  put_entry(call, pairs, "object", make_object(session, state));
  put_entry(call, pairs, "private", make_base64(call, state->private_data));
  put_entry(call, pairs, "identity", make_base64(call, state->identity));
  if (type->has_identity)
    put_entry(call, pairs, "identity_version", host->make_integer(call, type->identity_version));
  if (reverted)
    put_entry(call, pairs, "reverted", make_object(session, reverted));
  const HearthValue *map =
      host->make_map(call, (const HearthValue *const *)pairs->pdata, pairs->len / 2);
  host->set(call, HEARTH_FIELD_STATE, host->mark(call, map, true));
}

void state_store(Session *session, const State *state) { store(session, state, NULL); }

/* Some resources have no id, and some types use "none" for every instance. */
static bool is_usable_id(HearthCall *call, const HearthValue *id) {
  const char *text = host->string(call, id, NULL);
  return text && *text && !g_str_equal(text, "none");
}

/* An id may change, with a rename or an upgrade. The old one may then go to another object. */
bool state_adopt(Session *session, const State *state) {
  state_store(session, state);
  const HearthValue *id = publish_attributes(session, state->object);
  if (!is_usable_id(session->call, id))
    return false;
  host->set(session->call, HEARTH_FIELD_PHYSICAL_ID, id);
  return true;
}

void state_adopt_failed(Session *session, State *reported, const State *reverted) {
  bool is_read = read_either(session, reverted, reported);
  state_adopt(session, reported);
  if (!is_read && reverted)
    store(session, reported, reverted);
}
