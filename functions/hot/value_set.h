/* A set of values that are compared as templates compare them. It lasts for one call. */
#pragma once

#include "functions/support.h"

typedef GHashTable ValueSet;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ValueSet, g_hash_table_unref)

ValueSet *value_set_new(void);
/* Whether the value was new. */
bool value_set_add(ValueSet *set, HearthCall *call, const HearthValue *value);
bool value_set_has(ValueSet *set, HearthCall *call, const HearthValue *value);
