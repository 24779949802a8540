#include "plugins/terraform/reading.h"

#include "plugins/terraform/compare.h"
#include "plugins/terraform/decode.h"
#include "plugins/terraform/encode.h"
#include "plugins/terraform/prepare.h"
#include "plugins/terraform/propose.h"
#include "plugins/terraform/stored.h"
#include "plugins/terraform/upgrade.h"

static void put_pair(GPtrArray *pairs, const HearthValue *key, const HearthValue *value) {
  g_ptr_array_add(pairs, (gpointer)key);
  g_ptr_array_add(pairs, (gpointer)value);
}

/* Reports the properties in which `now` differs from `expected`. With `adds`, that includes
 * optional, non-computed ones that the template leaves out. */
static void report_properties(Session *session, Object expected, Object now, bool adds) {
  HearthCall *call = session->call;
  const Shape *shape = session->type->shape;
  const HearthValue *marked = host->field(call, HEARTH_FIELD_PROPERTIES);
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  for (size_t i = 0; i < host->count(call, session->properties); i++) {
    const HearthValue *key = host->key(call, session->properties, i);
    put_pair(pairs, key, get_marked(call, marked, host->string(call, key, NULL)));
  }
  for (size_t i = 0; i < shape_count(shape); i++) {
    const Shape *member = shape_at(shape, i);
    bool counts = host->get(call, session->properties, member->name) ||
                  (adds && member->optional && !member->computed);
    if (counts && object_differs_in(member, expected, now, ROUGHLY))
      put_pair(pairs, make_text(call, member->name),
               decode_property(session, member, object_get(now, member->name)));
  }
  host->set(call, HEARTH_FIELD_PROPERTIES,
            host->make_map(call, (const HearthValue *const *)pairs->pdata, pairs->len / 2));
}

static void refresh(Session *session) {
  State prior, now;
  if (!state_load(session, &prior) || !call_read(session, &prior, &now))
    return;
  if (object_is_null(now.object)) {
    host->missing(session->call);
    return;
  }
  Object expected = upgrade_fill_in(session, &prior, now.object);
  if (!object_equal(session->type->shape, expected, now.object, ROUGHLY)) {
    state_adopt(session, &now);
    report_properties(session, expected, now.object, true);
  } else if (prior.is_upgraded) {
    /* Attributes added by the upgrade would look like drift, so the next deployment stores them.
     * Setting the state unchanged still tells the host that the object exists. */
    host->set(session->call, HEARTH_FIELD_STATE, host->field(session->call, HEARTH_FIELD_STATE));
  } else {
    state_store(session, &now);
  }
}

/* An import may return a stub even for an id that does not exist, so a read follows it. */
static void import(Session *session) {
  HearthCall *call = session->call;
  const HearthValue *given = host->field(call, HEARTH_FIELD_PHYSICAL_ID);
  size_t size;
  const char *id = host->string(call, host->mark(call, given, false), &size);
  State stub, now = {0};
  Object config;
  secrets_note_value(&session->secrets, call, NULL, given);
  if (!call_import(session, id, &stub) ||
      (!object_is_null(stub.object) && !call_read(session, &stub, &now)))
    return;
  if (object_is_null(now.object)) {
    host->missing(call);
    return;
  }
  g_autofree char *uuid = g_uuid_string_random();
  /* The import id of a password is the password, so it must not stay the physical id. */
  if (!state_adopt(session, &now) && secrets_are_in(&session->secrets, id, size))
    host->set(call, HEARTH_FIELD_PHYSICAL_ID, make_text(call, uuid));
  if (!encode_given(session, &config))
    return;
  report_properties(session,
                    object_propose(session->zone, session->type->shape, now.object, config),
                    now.object, false);
}

void read_resource(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  if (!prepare_provider(&session))
    return;
  if (host->field(call, HEARTH_FIELD_STATE))
    refresh(&session);
  else
    import(&session);
}
