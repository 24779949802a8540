/* It is a secret map. "object", "private" and "identity" are the provider's own bytes in Base64,
 * since even the strings among them need not be UTF-8; "version" and "schema" say how to read them.
 */
#include "plugins/terraform/stored.h"

#include "plugins/terraform/prepare.h"

static Proto load_bytes(Session *session, const HearthValue *stored, const char *key) {
  const char *text = host->string(session->call, host->get(session->call, stored, key), NULL);
  gsize size;
  guchar *bytes = g_base64_decode(text ? text : "", &size);
  return session_keep(session, g_bytes_new_take(bytes, size));
}

bool state_load(Session *session, State *state) {
  HearthCall *call = session->call;
  const Type *type = session->type;
  const HearthValue *stored = host->mark(call, host->field(call, HEARTH_FIELD_STATE), false);
  int64_t version;
  *state = (State){.packed = load_bytes(session, stored, "object"),
                   .private_data = load_bytes(session, stored, "private"),
                   .identity = load_bytes(session, stored, "identity")};
  if (!state->packed.size || !host->integer(call, host->get(call, stored, "version"), &version))
    return session_fail(session, "no state of its provider is stored with it");
  if (version > type->version) /* a provider may take it without a word, and misread it */
    return session_fail(
        session,
        "its state has version %jd, and %s knows only up to %jd; use a newer release "
        "of the provider",
        (intmax_t)version, type->provider->program, (intmax_t)type->version);
  if (!state_unpack(session, state))
    return false;
  return !g_strcmp0(host->string(call, host->get(call, stored, "schema"), NULL), type->digest) ||
         call_upgrade(session, version, state);
}

static const HearthValue *make_base64(HearthCall *call, Proto bytes) {
  g_autofree char *text = g_base64_encode(bytes.data, bytes.size);
  return make_text(call, text);
}

void state_store(Session *session, const State *state) {
  HearthCall *call = session->call;
  const HearthValue *const pairs[] = {
      make_text(call, "version"),  host->make_integer(call, session->type->version),
      make_text(call, "schema"),   make_text(call, session->type->digest),
      make_text(call, "object"),   make_base64(call, state->packed),
      make_text(call, "private"),  make_base64(call, state->private_data),
      make_text(call, "identity"), make_base64(call, state->identity)};
  host->set(call, HEARTH_FIELD_STATE,
            host->mark(call, host->make_map(call, pairs, G_N_ELEMENTS(pairs) / 2), true));
}

/* Some resources have no id, and some all have the same, "none". */
static bool is_telling(HearthCall *call, const HearthValue *id) {
  const char *text = host->string(call, id, NULL);
  return text && *text && !g_str_equal(text, "none");
}

const HearthValue *state_adopt(Session *session, State *result) {
  bool is_unfinished = object_has_unknown(result->object);
  if (is_unfinished) {
    result->object = object_settle(session->zone, result->object);
    state_repack(session, result);
  }
  state_store(session, result);
  const HearthValue *id = publish_attributes(session, result->object);
  if (is_unfinished)
    session_fail(session, "the provider left some of its attributes unknown");
  return is_telling(session->call, id) ? id : NULL;
}
