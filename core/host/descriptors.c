#include "core/host/descriptors.h"

#include "base/error.h"
#include "core/host/version.h"

#include <string.h>

#define THROUGH(Struct, field) (offsetof(Struct, field) + sizeof(((Struct *)NULL)->field))
#define NEWER "needs a newer hearth"

enum { KNOWN_FUNCTION_FLAGS = 63, KNOWN_FORMATS = 7, KNOWN_TYPE_FLAGS = 1023 };

/* A shorter descriptor is from an older header. A longer one is fine if it uses nothing new. */
static bool copy_descriptor(void *out, size_t known, size_t least, const void *descriptor,
                            GError **error) {
  uint32_t size = *(const uint32_t *)descriptor;
  if (size < least)
    return fail(error, ERROR_PLUGIN,
                "a descriptor gives its size as %u, which is too small; set it with sizeof", size);
  for (size_t i = known; i < size; i++)
    if (((const char *)descriptor)[i])
      return fail(error, ERROR_PLUGIN,
                  "it " NEWER ": a descriptor has fields that this one does not know");
  memcpy(out, descriptor, MIN(size, known));
  return true;
}

static void *add_entry(GPtrArray *entries, size_t size) {
  g_ptr_array_add(entries, g_malloc0(size));
  return entries->pdata[entries->len - 1];
}

static bool check_name(const char *kind, const char *name, GError **error) {
  return (name && *name && g_utf8_validate(name, -1, NULL)) ||
         fail(error, ERROR_PLUGIN, "a %s has no name", kind);
}

/* Whether the newest of `entries` has the name of an earlier one. */
static bool check_distinct(const GPtrArray *entries, size_t name_offset, GError **error) {
  const char *name = G_STRUCT_MEMBER(const char *, entries->pdata[entries->len - 1], name_offset);
  for (guint i = 0; i + 1 < entries->len; i++)
    if (!g_strcmp0(name, G_STRUCT_MEMBER(const char *, entries->pdata[i], name_offset)))
      return fail(error, ERROR_PLUGIN, "it offers \"%s\" twice", name);
  return true;
}

bool take_function(Plugin *plugin, const HearthFunction *given, GError **error) {
  Function *function = add_entry(plugin->functions, sizeof *function);
  const HearthFunction *api = &function->api;
  function->plugin = plugin;
  if (!copy_descriptor(&function->api, sizeof *api, THROUGH(HearthFunction, evaluate), given,
                       error))
    return false;
  if (!check_name("function", api->name, error))
    return false;
  if ((api->flags & ~KNOWN_FUNCTION_FLAGS) || (api->formats & ~KNOWN_FORMATS) || api->reserved)
    return fail(error, ERROR_PLUGIN, "the function \"%s\" " NEWER, api->name);
  return api->evaluate ||
         fail(error, ERROR_PLUGIN, "the function \"%s\" has no evaluate callback", api->name);
}

static bool check_notifier(const HearthType *type, GError **error) {
  HearthNotifier notifier = {0};
  if (!copy_descriptor(&notifier, sizeof notifier, THROUGH(HearthNotifier, release), type->notifier,
                       error))
    return false;
  if (notifier.reserved)
    return fail(error, ERROR_PLUGIN, "the notifier of \"%s\" " NEWER, type->name);
  return (notifier.listen && notifier.drain && notifier.release && type->read) ||
         fail(error, ERROR_PLUGIN, "the notifier of \"%s\" needs listen, drain, release and read",
              type->name);
}

static bool check_not_reserved(const Host *host, const char *name, GError **error) {
  const Type *first = g_hash_table_lookup(host->types, name);
  return !first || !first->plugin->is_structural ||
         fail(error, ERROR_PLUGIN, "its type \"%s\" clashes with the one of hearth itself", name);
}

bool take_type(const Host *host, Plugin *plugin, const HearthType *given, GError **error) {
  Type *type = add_entry(plugin->types, sizeof *type);
  const HearthType *api = &type->api;
  type->plugin = plugin;
  if (!copy_descriptor(&type->api, sizeof *api, THROUGH(HearthType, schema), given, error))
    return false;
  if (!check_name("type", api->name, error) || !check_not_reserved(host, api->name, error) ||
      !check_distinct(plugin->types, offsetof(HearthType, name), error))
    return false;
  if (!g_strrstr(api->name, "::") || g_str_has_prefix(api->name, "/"))
    return fail(error, ERROR_PLUGIN, "the type \"%s\" needs a name such as Acme::Thing", api->name);
  if (api->notifier && !check_notifier(api, error))
    return false;
  type->name = value_string(api->name);
  return (!(api->flags & ~KNOWN_TYPE_FLAGS) && api->nature <= HEARTH_PURE && !api->reserved) ||
         fail(error, ERROR_PLUGIN, "the type \"%s\" " NEWER, api->name);
}

static bool take_constraint(Plugin *plugin, const HearthConstraint *given, GError **error) {
  CustomConstraint *constraint = add_entry(plugin->constraints, sizeof *constraint);
  const HearthConstraint *api = &constraint->api;
  constraint->plugin = plugin;
  if (!copy_descriptor(&constraint->api, sizeof *api, THROUGH(HearthConstraint, check), given,
                       error))
    return false;
  if (!check_name("constraint", api->name, error) ||
      !check_distinct(plugin->constraints, offsetof(HearthConstraint, name), error))
    return false;
  if (api->flags & ~HEARTH_CONSTRAINT_ONLINE)
    return fail(error, ERROR_PLUGIN, "the constraint \"%s\" " NEWER, api->name);
  return api->check ||
         fail(error, ERROR_PLUGIN, "the constraint \"%s\" has no check callback", api->name);
}

static bool take_policy(Plugin *plugin, const HearthPolicy *given, GError **error) {
  Policy *policy = add_entry(plugin->policies, sizeof *policy);
  policy->plugin = plugin;
  return copy_descriptor(&policy->api, sizeof policy->api, THROUGH(HearthPolicy, resource), given,
                         error) &&
         check_name("policy", policy->api.name, error) &&
         (!policy->api.reserved ||
          fail(error, ERROR_PLUGIN, "the policy \"%s\" " NEWER, policy->api.name));
}

static bool take_capabilities(const Host *host, Plugin *plugin, GError **error) {
  const HearthPlugin *about = &plugin->about;
  bool ok = true;
  for (size_t i = 0; ok && about->functions && about->functions[i]; i++)
    ok = take_function(plugin, about->functions[i], error);
  for (size_t i = 0; ok && about->types && about->types[i]; i++)
    ok = take_type(host, plugin, about->types[i], error);
  for (size_t i = 0; ok && about->constraints && about->constraints[i]; i++)
    ok = take_constraint(plugin, about->constraints[i], error);
  for (size_t i = 0; ok && about->policies && about->policies[i]; i++)
    ok = take_policy(plugin, about->policies[i], error);
  return ok;
}

bool take_plugin(const Host *host, Plugin *plugin, const HearthPlugin *given, const char *name,
                 GError **error) {
  if (!given)
    return fail(error, ERROR_PLUGIN, ENTRY_POINT " returned NULL");
  if (given->size >= THROUGH(HearthPlugin, abi_major) && given->abi_major != HEARTH_ABI_MAJOR)
    return fail(error, ERROR_PLUGIN, "it is built for plugin ABI %u, and this hearth has ABI %d%s",
                given->abi_major, HEARTH_ABI_MAJOR,
                given->abi_major > HEARTH_ABI_MAJOR ? "; it " NEWER : "");
  const HearthPlugin *about = &plugin->about;
  if (!copy_descriptor(&plugin->about, sizeof *about, THROUGH(HearthPlugin, functions), given,
                       error) ||
      !check_name("plugin", about->name, error))
    return false;
  if (about->threading > HEARTH_PARALLEL || about->reserved)
    return fail(error, ERROR_PLUGIN, "it " NEWER);
  if (about->version && !version_is_valid(about->version))
    return fail(error, ERROR_PLUGIN, "its version must be one such as 1.2.0 or 2.0-rc1");
  plugin->name = value_string(about->name);
  return take_capabilities(host, plugin, error) &&
         (!name || !strcmp(name, about->name) ||
          fail(error, ERROR_PLUGIN, "it calls itself \"%s\", so its file must be %s.so",
               about->name, about->name));
}
