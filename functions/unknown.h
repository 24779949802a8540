/* Values that are not known yet.
 *
 * Once a call has read an unknown, even its kind, the host ignores any failure of that call. So a
 * function first checks everything that is known, and uses is_unknown() to avoid reading the rest.
 * If it cannot compute the result, it returns unknown_result(), never NULL. */
#pragma once

#include <glib.h>
#include <hearth/plugin.h>
#include <stdbool.h>

/* The host's only two unknowns, which last forever. */
typedef struct {
  const HearthValue *plain, *secret;
} Unknowns;

extern GOnce unknowns_once;
gpointer unknowns_find(gpointer call);

/* Does not read the value. */
static inline bool is_unknown(HearthCall *call, const HearthValue *value) {
  const Unknowns *unknowns = g_once(&unknowns_once, unknowns_find, call);
  return value == unknowns->plain || value == unknowns->secret;
}

/* Serves after a failure too, since the result is then ignored. */
const HearthValue *unknown_result(HearthCall *call);

/* These read their values throughout, unknowns and secrets too. */
bool has_unknown(HearthCall *call, const HearthValue *value);
/* Whether two values are equal, or could be once they are known. */
bool may_equal(HearthCall *call, const HearthValue *a, const HearthValue *b);
