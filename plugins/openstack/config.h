/* A cloud's settings. */
#pragma once

#include "plugins/openstack/job.h"

/* Names such as "auth_url" to their texts; the keys under `auth` are among them. */
typedef GHashTable Config;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, g_hash_table_unref)

#define SECRET_SETTINGS NAMES("password", "token", "application_credential_secret")
/* In place of "cacert": the certificates themselves. No file or variable has such a name. */
#define CA_TEXT_SETTING "CA text"

const char *config_get(Config *config, const char *name); /* NULL if it is absent or empty */
bool config_is(Config *config, const char *name, bool truth);
bool config_equal(Config *a, Config *b);
