#include "plugins/terraform/catalog.h"
#include "plugins/terraform/types.h"

#include <unistd.h>

static pid_t owner;

static const HearthType *find_type(HearthCall *call, const char *name) {
  static const HearthType *const prototypes[] = {[ROLE_RESOURCE] = &resource_prototype,
                                                 [ROLE_DATA_SOURCE] = &data_source_prototype,
                                                 [ROLE_SETTINGS] = &settings_prototype};
  if (!g_str_has_prefix(name, TYPE_PREFIX))
    return NULL;
  g_autoptr(GError) error = NULL;
  const Type *type = catalog_add(call, name, prototypes, &error);
  if (!type)
    host->fail(call, "%s", error->message);
  return type ? &type->api : NULL;
}

static const HearthFunction *find_function(HearthCall *call, const char *name) {
  if (!g_str_has_prefix(name, FUNCTION_PREFIX))
    return NULL;
  g_autoptr(GError) error = NULL;
  const Function *function = catalog_add_function(call, name, &function_prototype, &error);
  if (!function)
    host->fail(call, "%s", error->message);
  return function ? &function->api : NULL;
}

/* A forked child has none of the monitor threads that this joins. */
static void end_providers(void) {
  if (getpid() == owner)
    catalog_end_processes();
}

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static const HearthPlugin plugin = {
      .size = sizeof plugin,
      .abi_major = HEARTH_ABI_MAJOR,
      .threading = HEARTH_PARALLEL,
      .name = "terraform",
      .summary = "Terraform and OpenTofu providers, as TF::* and provider::*",
      .find_type = find_type,
      .find_function = find_function};
  host = given;
  if (!owner && atexit(end_providers) == 0)
    owner = getpid();
  return &plugin;
}
