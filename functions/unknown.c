#include "functions/unknown.h"

#include "functions/support.h"

GOnce unknowns_once = G_ONCE_INIT;

gpointer unknowns_find(gpointer call) {
  static Unknowns unknowns;
  unknowns.plain = hearth->make_unknown(call);
  unknowns.secret = hearth->mark(call, unknowns.plain, true);
  return &unknowns;
}

const HearthValue *unknown_result(HearthCall *call) { return hearth->make_unknown(call); }

bool has_unknown(HearthCall *call, const HearthValue *value) {
  return value && !hearth->equal(call, value, value);
}

static bool has_entries_of(HearthCall *call, const HearthValue *map, const HearthValue *other) {
  for (size_t i = 0; i < hearth->count(call, other); i++)
    if (!is_unknown(call, hearth->item(call, other, i)) &&
        !hearth->lookup(call, map, hearth->key(call, other, i)))
      return false;
  return true;
}

/* An unknown item may yet be left out by `if`, which moves the items after it in a list. */
bool may_equal(HearthCall *call, const HearthValue *a, const HearthValue *b) {
  if (is_unknown(call, a) || is_unknown(call, b))
    return true;
  if (!has_unknown(call, a) && !has_unknown(call, b))
    return hearth->equal(call, a, b);
  int32_t kind = hearth->kind(call, a);
  if (kind != hearth->kind(call, b))
    return false;
  bool is_map = kind == HEARTH_MAP;
  size_t count = MAX(hearth->count(call, a), is_map ? 0 : hearth->count(call, b));
  for (size_t i = 0; i < count; i++) {
    const HearthValue *left = hearth->item(call, a, i);
    const HearthValue *right =
        is_map ? hearth->lookup(call, b, hearth->key(call, a, i)) : hearth->item(call, b, i);
    if (!is_map && (is_unknown(call, left) || is_unknown(call, right)))
      return true;
    if (!may_equal(call, left, right))
      return false;
  }
  return !is_map || has_entries_of(call, a, b);
}
