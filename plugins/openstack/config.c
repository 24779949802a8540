#include "plugins/openstack/config.h"

const char *config_get(Config *config, const char *name) {
  return g_hash_table_lookup(config, name);
}

bool config_is(Config *config, const char *name, bool truth) {
  static const char *const yes[] = {"true", "yes", "on", "1", NULL};
  static const char *const no[] = {"false", "no", "off", "0", NULL};
  const char *text = config_get(config, name);
  g_autofree char *word = g_ascii_strdown(text ? text : "", -1);
  return g_strv_contains(truth ? yes : no, word);
}

static gboolean differs_in(gpointer name, gpointer text, gpointer other) {
  return g_strcmp0(text, config_get(other, name)) != 0;
}

bool config_equal(Config *a, Config *b) {
  return g_hash_table_size(a) == g_hash_table_size(b) && !g_hash_table_find(a, differs_in, b);
}
