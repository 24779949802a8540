/* ancestor_metadata: a walk up the parent proxies. */
#include "plugins/std/std.h"

static const HearthValue *key_of(HearthCall *call, const HearthValue *arguments) {
  return host->kind(call, arguments) == HEARTH_LIST ? host->item(call, arguments, 0) : arguments;
}

static void check_arguments(HearthCall *call, const HearthValue *arguments) {
  if (host->kind(call, arguments) == HEARTH_LIST && host->count(call, arguments) != 2)
    reject(call, arguments, "it takes KEY or [KEY, DEFAULT], not %s");
  const HearthValue *key = key_of(call, arguments);
  int32_t kind = host->kind(call, key);
  if (kind != HEARTH_STRING && kind != HEARTH_UNKNOWN)
    reject(call, key, "the key must be a string, not %s");
}

/* Unknown metadata may turn out to have the key, so the search stops there with an unknown. */
static const HearthValue *find_nearest(HearthCall *call, const HearthValue *key) {
  for (const HearthParent *parent = host->parent(call); parent && host->spend(call, 1, 0);
       parent = host->parent_of(call, parent)) {
    const HearthValue *metadata = host->parent_field(call, parent, HEARTH_FIELD_METADATA);
    const HearthValue *found =
        host->kind(call, metadata) == HEARTH_UNKNOWN ? metadata : host->lookup(call, metadata, key);
    if (found)
      return found;
  }
  return NULL;
}

static const HearthValue *ancestor_metadata(HearthCall *call, const HearthValue *arguments) {
  check_arguments(call, arguments);
  const HearthValue *key = key_of(call, arguments);
  if (host->kind(call, key) != HEARTH_STRING)
    return host->make_unknown(call);
  const HearthValue *found = find_nearest(call, key);
  if (!found)
    found = host->item(call, arguments, 1);
  if (!found)
    reject(call, key,
           "no resource above this stack has the key %s in its metadata; [KEY, DEFAULT] gives a "
           "default");
  return host->is_secret(call, key) ? host->mark(call, found, true) : found;
}

/* It handles unknowns, so that a default that is not needed does not have to be known. */
const HearthFunction ancestor_metadata_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_HANDLES_UNKNOWN,
    .name = "ancestor_metadata",
    .summary = "The value of a key in the metadata of the nearest resource above that has it",
    .signature = "KEY or [KEY, DEFAULT] -> any",
    .example = "{ancestor_metadata: [team, nobody]}  # nobody",
    .evaluate = ancestor_metadata,
    .check = check_arguments,
};
