/* The types, functions and providers that have been asked for so far. */
#pragma once

#include "plugins/terraform/provider.h"

#define TYPE_PREFIX "TF::"
#define FUNCTION_PREFIX "provider::"

/* `name` starts with the prefix. A new type copies its callbacks from the prototype for its
 * role. */
const Type *catalog_add(HearthCall *call, const char *name, const HearthType *const *prototypes,
                        GError **error);
/* One that has been added in this run. */
const Type *catalog_get(HearthCall *call, const char *name);

/* The same for a function. */
const Function *catalog_add_function(HearthCall *call, const char *name,
                                     const HearthFunction *prototype, GError **error);
const Function *catalog_get_function(HearthCall *call, const char *name);

void catalog_end_processes(void);
