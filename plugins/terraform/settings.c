/* TF::Provider::NAME. It only holds the settings: its reference is the map of them, which hearth
 * passes to each resource as a property. So every instance is stored with all that it needs. */
#include "plugins/terraform/encode.h"
#include "plugins/terraform/protocol.h"
#include "plugins/terraform/types.h"

static void hide_secrets(Session *session, Object settings) {
  const HearthValue *marked = host->field(session->call, HEARTH_FIELD_PROPERTIES);
  const Shape *shape = session->type->shape;
  for (size_t i = 0; i < shape_count(shape); i++)
    if (host->is_secret(session->call, get_marked(session->call, marked, shape_at(shape, i)->name)))
      *object_slot(settings, i) = OBJECT_UNKNOWN;
}

/* The aws provider takes seconds to validate, so valid settings are cached as an empty file named
 * by their digest. Secrets are left out of both; configuring the provider checks those. */
static void check_settings(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  Object settings;
  if (!encode_config(&session, &settings))
    return;
  hide_secrets(&session, settings);
  g_autoptr(GBytes) packed = object_pack(settings);
  g_autofree char *checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, packed);
  g_autofree char *key = g_strconcat(session.provider->cache_key, " ", checksum, NULL);
  g_autofree char *path = cache_path("valid-settings", key);
  if (!g_file_test(path, G_FILE_TEST_EXISTS) && call_validate_settings(&session, settings) &&
      !session.has_warned)
    g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static void create_settings(HearthCall *call) {
  host->set(call, HEARTH_FIELD_REFERENCE, host->field(call, HEARTH_FIELD_PROPERTIES));
}

const HearthType settings_prototype = {.size = sizeof settings_prototype,
                                       .nature = HEARTH_PURE,
                                       .flags = HEARTH_TYPE_PROVIDER,
                                       .check = check_settings,
                                       .create = create_settings};
