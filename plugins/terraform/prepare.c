#include "plugins/terraform/prepare.h"

#include "plugins/terraform/declare.h"
#include "plugins/terraform/decode.h"
#include "plugins/terraform/encode.h"

/* A provider may crash on a configuration that it has not validated, so every step validates first.
 * The results are cached by digest, since a deployment sees the same properties several times. */
typedef enum { VERDICT_NONE, VERDICT_WARNED, VERDICT_CLEAN } Verdict;

enum { MOST_VERDICTS = 100000 };

static GHashTable *verdicts;
static GMutex mutex;

static Verdict recall(const char *digest) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  return verdicts ? GPOINTER_TO_INT(g_hash_table_lookup(verdicts, digest)) : VERDICT_NONE;
}

static void remember(const char *digest, Verdict verdict) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  if (!verdicts)
    verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_size(verdicts) >= MOST_VERDICTS)
    g_hash_table_remove_all(verdicts);
  g_hash_table_insert(verdicts, g_strdup(digest), GINT_TO_POINTER(verdict));
}

/* Asks the provider, unless it has given a verdict as good as `enough`. */
static bool validate(Session *session, Object config, Verdict enough) {
  g_autoptr(GBytes) packed = object_pack(config);
  g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, packed);
  g_autofree char *digest = g_strconcat(session->type->api.name, " ", checksum, NULL);
  if (recall(digest) >= enough)
    return true;
  if (!call_validate(session, config))
    return false;
  remember(digest, session->has_warned ? VERDICT_WARNED : VERDICT_CLEAN);
  return true;
}

static const HearthValue *settings_in(HearthCall *call, int32_t field) {
  return host->mark(call, get_marked(call, host->field(call, field), SETTINGS_PROPERTY), false);
}

bool prepare_valid(Session *session, Object *config) {
  return encode_config(session, config) && validate(session, *config, VERDICT_WARNED);
}

/* Missing provider settings are not an error yet: a parent stack may supply them. */
void check_properties(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  Object config, settings;
  bool can_wait = host->truth(call, host->field(call, HEARTH_FIELD_PLAN_FOLLOWS));
  if (encode_config(&session, &config) && (can_wait || validate(&session, config, VERDICT_CLEAN)) &&
      settings_in(call, HEARTH_FIELD_PROPERTIES))
    encode_settings(&session, &settings);
}

bool prepare_provider(Session *session) {
  Object settings;
  if (!encode_settings(session, &settings))
    return false;
  if (object_has_unknown(settings))
    return session_fail(session, "the settings of its provider are not known yet");
  return call_configure(session, settings);
}

bool prepare_config(Session *session, Object *config) {
  return prepare_valid(session, config) && prepare_provider(session);
}

bool has_known_settings(Session *session) {
  Object settings;
  return encode_settings(session, &settings) && !object_has_unknown(settings);
}

bool has_pending_dependencies(Session *session) {
  return host->truth(session->call, host->field(session->call, HEARTH_FIELD_PREMATURE));
}

void decide_unchanged_by_default(Session *session) {
  HearthCall *call = session->call;
  const Shape *shape = session->type->shape;
  const HearthValue *old = host->mark(call, host->field(call, HEARTH_FIELD_OLD_PROPERTIES), false);
  for (size_t i = 0; i < shape_count(shape); i++) {
    const char *name = shape_at(shape, i)->name;
    if (host->get(call, old, name) || host->get(call, session->properties, name))
      host->decide(call, name, HEARTH_CHANGE_NONE);
  }
  const HearthValue *before = settings_in(call, HEARTH_FIELD_OLD_PROPERTIES);
  const HearthValue *after = settings_in(call, HEARTH_FIELD_PROPERTIES);
  if (before || after)
    host->decide(call, SETTINGS_PROPERTY,
                 host->equal(call, before, after) ? HEARTH_CHANGE_NONE : HEARTH_CHANGE_STORE);
}

const HearthValue *publish_attributes(Session *session, Object state) {
  HearthCall *call = session->call;
  const HearthValue *attributes = decode_attributes(session, state);
  const HearthValue *id = host->get(call, attributes, "id");
  host->set(call, HEARTH_FIELD_ATTRIBUTES, attributes);
  if (host->kind(call, id) <= HEARTH_NULL)
    return NULL;
  host->set(call, HEARTH_FIELD_REFERENCE, id);
  return host->is_secret(call, id) ? NULL : id;
}
