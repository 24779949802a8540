#include "core/host/allow.h"

#include "base/error.h"

#include <fnmatch.h>
#include <string.h>

bool is_plugin_name(const char *name, size_t length) {
  return length && strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-") == length;
}

/* The bundled plugin that owns a type's name, or every name that a glob matches; else NULL. */
static const char *owner_of(const Host *host, const char *name) {
  for (const PrefixOwner *owner = host->owners; owner && owner->prefix; owner++)
    if (!owner->is_of_functions && strstr(owner->prefix, "::") &&
        g_str_has_prefix(name, owner->prefix))
      return owner->plugin;
  return NULL;
}

bool host_restrict(Host *host, const Value *allowed, GError **error) {
  for (size_t i = 0; i < value_count(allowed); i++) {
    const char *item = value_text(value_item(allowed, i));
    /* A plugin need not be on the plugin path, since a build may bring it. */
    if (!owner_of(host, item) && !is_plugin_name(item, strlen(item)))
      return fail(error, ERROR_INVALID,
                  "cannot allow \"%s\": it is no plugin's name, and no type of a "
                  "bundled one, such as Local::File or Local::*",
                  item);
  }
  host->allowed = allowed ? allowed : value_empty_list();
  return true;
}

static bool refuse(const char *kind, const char *name, GError **error) {
  return fail(error, ERROR_REFUSED, "the %s %s is off on this server; --allow %s turns it on", kind,
              name, name);
}

bool host_allows_plugin(const Host *host, const char *name, GError **error) {
  for (size_t i = 0; i < value_count(host->allowed); i++) {
    const char *item = value_text(value_item(host->allowed, i));
    if (!strcmp(item, name) || !g_strcmp0(owner_of(host, item), name))
      return true;
  }
  return !host->allowed || refuse("plugin", name, error);
}

bool host_allows_type(const Host *host, const char *name, const Plugin *maker, GError **error) {
  if (!host->allowed)
    return true;
  const char *plugin = maker ? maker->about.name : owner_of(host, name);
  if (!plugin || (maker && !maker->path))
    return true;
  for (size_t i = 0; i < value_count(host->allowed); i++) {
    const char *item = value_text(value_item(host->allowed, i));
    if (!strcmp(item, plugin) || !fnmatch(item, name, FNM_NOESCAPE))
      return true;
  }
  return refuse("type", name, error);
}

bool host_allows_function(const Host *host, const char *name, GError **error) {
  for (const PrefixOwner *owner = host->owners; host->allowed && owner && owner->prefix; owner++) {
    if (!owner->is_of_functions || !g_str_has_prefix(name, owner->prefix))
      continue;
    g_autoptr(Value) plugin = value_string(owner->plugin);
    return value_holds(host->allowed, plugin) || refuse("plugin", owner->plugin, error);
  }
  return true;
}
