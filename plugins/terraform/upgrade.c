#include "plugins/terraform/upgrade.h"

#include "plugins/terraform/compare.h"
#include "plugins/terraform/normalize.h"

/* A provider may silently accept and misread the state of a newer release. */
static bool refuse_newer(Session *session, const char *what, int64_t version, int64_t known) {
  return session_fail(session,
                      "its %s has version %jd, and %s knows only up to %jd; use a newer release "
                      "of the provider",
                      what, (intmax_t)version, session->provider->program, (intmax_t)known);
}

bool upgrade_object(Session *session, int64_t version, State *state) {
  const Type *type = session->type;
  if (version > type->version)
    return refuse_newer(session, "state", version, type->version);
  /* Providers remove attributes without raising the version. */
  if (version == type->version)
    state->object = normalize_for_upgrade(session->zone, type->shape, state->object);
  state->is_upgraded = true;
  return call_upgrade(session, version, state);
}

bool upgrade_identity(Session *session, const int64_t *version, State *state) {
  const Type *type = session->type;
  if (!type->has_identity) {
    state->identity.size = 0;
    return true;
  }
  if (version ? *version == type->identity_version
              : state->identity.size && !type->identity_version)
    return true;
  if (version && *version > type->identity_version)
    return refuse_newer(session, "identity", *version, type->identity_version);
  state->is_upgraded = true;
  if (version)
    return call_upgrade_identity(session, *version, state);
  state->identity.size = 0; /* its version is unknown; the next read returns it */
  return true;
}

static Object fill_in(Zone *zone, const Shape *shape, Object stored, Object upgraded, Object read);

/* All the elements of a collection have the same members, so any one shows which were stored. */
static Object any_element(Object collection) {
  for (size_t i = 0; i < object_count(collection); i++)
    if (!object_is_null(object_item(collection, i)))
      return object_item(collection, i);
  return OBJECT_NULL;
}

/* Its counterpart is the element that differs from it only in what is new. */
static Object fill_in_set_element(Zone *zone, const Shape *shape, Object stored, Object element,
                                  Object read_set) {
  for (size_t i = 0; i < object_count(read_set); i++) {
    Object candidate = object_item(read_set, i);
    Object filled = fill_in(zone, shape, stored, element, candidate);
    if (object_equal(shape, filled, candidate, ROUGHLY))
      return filled;
  }
  return element;
}

static Object fill_in(Zone *zone, const Shape *shape, Object stored, Object upgraded, Object read) {
  if (!object_count(upgraded) || upgraded.type != read.type || shape->kind == SHAPE_DYNAMIC)
    return upgraded;
  Object filled = object_copy(zone, upgraded);
  for (size_t i = 0; i < object_count(filled); i++) {
    const Shape *inner = object_entry_shape(shape, filled, i);
    Object key = object_key(filled, i), *slot = object_slot(filled, i);
    Object now = object_is_map(read) ? object_lookup(read, key) : object_item(read, i);
    if (!inner)
      continue;
    if (shape->kind == SHAPE_SET)
      *slot = fill_in_set_element(zone, inner, any_element(stored), *slot, read);
    else if (shape->kind != SHAPE_OBJECT)
      *slot = fill_in(zone, inner, any_element(stored), *slot, now);
    else if (object_find(stored, key) == object_count(stored) &&
             object_equal(inner, *slot, OBJECT_NULL, ROUGHLY))
      *slot = now;
    else
      *slot = fill_in(zone, inner, object_lookup(stored, key), *slot, now);
  }
  return filled;
}

Object upgrade_fill_in(Session *session, const State *upgraded, Object read) {
  if (!upgraded->is_upgraded)
    return upgraded->object;
  return fill_in(session->zone, session->type->shape, upgraded->stored, upgraded->object, read);
}

bool upgrade_complete(Session *session, State *state) {
  State now;
  if (!state->is_upgraded)
    return true;
  if (!call_read(session, state, &now))
    return false;
  state->object = upgrade_fill_in(session, state, now.object);
  if (!state->identity.size)
    state->identity = now.identity;
  state_repack(session, state);
  return true;
}
