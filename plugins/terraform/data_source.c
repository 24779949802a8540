/* TF::Data::NAME. It is read in every plan, and is updated if the answer is new. */
#include "plugins/terraform/decode.h"
#include "plugins/terraform/prepare.h"
#include "plugins/terraform/types.h"

static bool fetch(Session *session, State *result) {
  Object config;
  return prepare_config(session, &config) && call_read_data(session, config, result);
}

/* The configuration, with an unknown for whatever the read may compute. */
static Object with_computed_unknown(Session *session, Object config) {
  Object unknowns = object_copy(session->zone, config);
  for (size_t i = 0; i < object_count(config); i++)
    if (shape_at(session->type->shape, i)->computed ? object_is_null(object_item(config, i))
                                                    : object_count(object_item(config, i)) > 0)
      *object_slot(unknowns, i) = OBJECT_UNKNOWN;
  return unknowns;
}

/* Plans an update if the stored attributes differ from `state`. Of the unknown attributes, only the
 * first is given as a reason. */
static void decide_on_attributes(Session *session, Object state) {
  HearthCall *call = session->call;
  const HearthValue *attributes = decode_attributes(session, state);
  const HearthValue *before = host->mark(call, host->field(call, HEARTH_FIELD_ATTRIBUTES), false);
  const HearthValue *after = host->mark(call, attributes, false);
  bool has_unknown = false;
  for (size_t i = 0; before && i < host->count(call, after); i++) {
    const char *name = host->string(call, host->key(call, after, i), NULL);
    const HearthValue *old = host->get(call, before, name), *now = host->item(call, after, i);
    int kind = host->kind(call, now);
    bool is_same = old ? host->equal(call, old, now) : kind == HEARTH_NULL;
    if (kind == HEARTH_UNKNOWN ? !has_unknown : !is_same)
      host->decide(call, name, HEARTH_CHANGE_UPDATE);
    has_unknown |= kind == HEARTH_UNKNOWN;
  }
  host->set(call, HEARTH_FIELD_ATTRIBUTES, attributes);
}

static void plan_data_source(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  Object config;
  State result;
  if (!prepare_valid(&session, &config))
    return;
  decide_unchanged_by_default(&session);
  if (has_pending_dependencies(&session) || object_has_unknown(config) ||
      !has_known_settings(&session))
    decide_on_attributes(&session, with_computed_unknown(&session, config));
  else if (fetch(&session, &result))
    decide_on_attributes(&session, result.object);
}

static void read_data_source(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  State result;
  if (fetch(&session, &result))
    publish_attributes(&session, result.object);
}

const HearthType data_source_prototype = {.size = sizeof data_source_prototype,
                                          .nature = HEARTH_EFFECTFUL,
                                          .flags = HEARTH_TYPE_WHOLE_PLAN | HEARTH_TYPE_TRACELESS,
                                          .check = check_properties,
                                          .plan = plan_data_source,
                                          .create = read_data_source,
                                          .update = read_data_source};
