#include "plugins/terraform/identity.h"

#include "plugins/terraform/catalog.h"
#include "plugins/terraform/declare.h"

#include <stdlib.h>

/* The settings that choose a server or an account, as common providers name them. */
static const char *const server_settings[] = {
    "address", "auth_url",   "config_context", "config_path",     "endpoint", "host",   "hostname",
    "port",    "profile",    "project",        "project_id",      "region",   "server", "uri",
    "url",     "account_id", "tenant_name",    "subscription_id", NULL};
/* The properties within which an id may be unique. */
static const char *const scope_properties[] = {"namespace", "project", "region", NULL};

static const HearthValue *plain_properties(HearthCall *call) {
  return host->mark(call, host->field(call, HEARTH_FIELD_PROPERTIES), false);
}

/* An optional "filename" is usually an input, which many resources may share. */
char *managed_file(HearthCall *call) {
  const Type *type =
      catalog_get(call, host->string(call, host->field(call, HEARTH_FIELD_TYPE), NULL));
  const Shape *member = shape_member(type->shape, "filename", strlen("filename"));
  const char *name = host->string(call, host->get(call, plain_properties(call), "filename"), NULL);
  if (!member || !member->required || !name)
    return NULL;
  g_autofree char *path = g_canonicalize_filename(
      name, host->string(call, host->field(call, HEARTH_FIELD_FOLDER), NULL));
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *base = g_path_get_basename(path);
  g_autofree char *real = realpath(folder, NULL);
  return g_build_filename(real ? real : folder, base, NULL);
}

static void add_given(HearthCall *call, GPtrArray *parts, const HearthValue *map,
                      const char *const *keys) {
  for (; *keys; keys++) {
    const HearthValue *value = host->get(call, map, *keys);
    const char *text = host->kind(call, value) > HEARTH_NULL
                           ? host->text(call, value, HEARTH_TEXT_PLAIN, NULL)
                           : NULL;
    if (text) {
      g_ptr_array_add(parts, (gpointer)make_text(call, *keys));
      g_ptr_array_add(parts, (gpointer)make_text(call, text));
    }
  }
}

void identify_resource(HearthCall *call) {
  const HearthValue *properties = plain_properties(call);
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  add_given(call, parts, host->get(call, properties, SETTINGS_PROPERTY), server_settings);
  add_given(call, parts, properties, scope_properties);
  if (parts->len)
    host->set(call, HEARTH_FIELD_LOCATION,
              host->make_list(call, (const HearthValue *const *)parts->pdata, parts->len));
  g_autofree char *file = managed_file(call);
  g_autofree char *name = file ? g_strconcat("file:", file, NULL) : NULL;
  if (name)
    host->set(call, HEARTH_FIELD_OBJECT_NAME, make_text(call, name));
}
