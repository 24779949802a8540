#include "cli/builtins.h"

#include "functions/functions.h"
#include "functions/yaql/yaql.h"
#include "plugins/heat/heat.h"

PluginInit *const built_in_plugins[] = {functions_init, yaql_init, heat_types_init, NULL};

const PrefixOwner bundled_plugins[] = {{"Local::", "local"}, {NULL, NULL}};
