#include "functions/functions.h"

#include "functions/cfn/cfn.h"
#include "functions/constraints/constraints.h"
#include "functions/hot/hot.h"

const HearthHost *hearth;

static gpointer gather_functions(gpointer host) {
  static const HearthFunction *const *const families[] = {
      reference_functions,  string_functions, replace_functions,   url_functions, digest_functions,
      collection_functions, repeat_functions, condition_functions, cfn_functions};
  GPtrArray *all = g_ptr_array_new();
  hearth = host;
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
    for (const HearthFunction *const *function = families[i]; *function; function++)
      g_ptr_array_add(all, (gpointer)*function);
  g_ptr_array_add(all, NULL);

  static HearthPlugin plugin = {.size = sizeof plugin,
                                .abi_major = HEARTH_ABI_MAJOR,
                                .threading = HEARTH_PARALLEL,
                                .name = "functions",
                                .summary = "The intrinsic functions of HOT and CloudFormation",
                                .constraints = custom_constraints};
  plugin.functions = (const HearthFunction *const *)g_ptr_array_free(all, false);
  return &plugin;
}

const HearthPlugin *functions_init(const HearthHost *host) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, gather_functions, (gpointer)host);
}
