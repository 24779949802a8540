/* TF::NAME: the life of a managed resource. */
#include "plugins/terraform/declare.h"
#include "plugins/terraform/decode.h"
#include "plugins/terraform/diagnostic.h"
#include "plugins/terraform/encode.h"
#include "plugins/terraform/identity.h"
#include "plugins/terraform/plan_cache.h"
#include "plugins/terraform/prepare.h"
#include "plugins/terraform/reading.h"
#include "plugins/terraform/stored.h"
#include "plugins/terraform/types.h"

static const State no_state;

/* Follows the path for as long as it has keys to go by. */
static bool differs_along(const Shape *shape, Proto path, Object a, Object b) {
  Object step;
  if (shape->kind == SHAPE_SET || !path_next(&path, &step) || object_is_unknown(b))
    return !object_equal(shape, a, b, EXACTLY);
  bool is_key = step.type == MSGPACK_OBJECT_STR;
  const Shape *inner = is_key && shape->kind == SHAPE_OBJECT
                           ? shape_member(shape, step.via.str.ptr, step.via.str.size)
                           : shape_item(shape, is_key ? 0 : step.via.u64);
  if (!inner)
    return !object_equal(shape, a, b, EXACTLY);
  return is_key ? differs_along(inner, path, object_lookup(a, step), object_lookup(b, step))
                : differs_along(inner, path, object_item(a, step.via.u64),
                                object_item(b, step.via.u64));
}

/* A plan may list paths that do not change, and those do not count. A write-only value is never in
 * a state to be compared, so there the provider's word stands. */
static bool forces_replacement(const Shape *member, const State *prior, const Plan *plan) {
  Object first;
  for (Proto rest = plan->answer, path; plan_next_replacing(&rest, &path);)
    if (path_next(&path, &first) &&
        msgpack_object_equal(first, object_string(member->name, strlen(member->name))) &&
        (member->write_only || differs_along(member, path, object_lookup(prior->object, first),
                                             object_lookup(plan->state.object, first))))
      return true;
  return false;
}

/* What the provider will merely work out anew is named only if nothing else changes. */
static void decide(Session *session, const State *prior, Object config, const Plan *plan) {
  const Shape *shape = session->type->shape;
  Object planned = plan->state.object;
  const char *recomputed = NULL;
  bool has_cause = false;
  decide_on_nothing(session);
  for (size_t i = 0; i < shape_count(shape); i++) {
    const Shape *member = shape_at(shape, i);
    bool replaces = forces_replacement(member, prior, plan);
    if (!replaces && !object_differs_in(member, prior->object, planned, EXACTLY))
      continue;
    if (!replaces && object_is_null(object_get(config, member->name)) &&
        object_is_unknown(object_get(planned, member->name))) {
      recomputed = member->name;
      continue;
    }
    has_cause = true;
    host->decide(session->call, member->name,
                 replaces ? HEARTH_CHANGE_REPLACE : HEARTH_CHANGE_UPDATE);
  }
  if (recomputed && !has_cause)
    host->decide(session->call, recomputed, HEARTH_CHANGE_UPDATE);
  if (recomputed || has_cause)
    host->set(session->call, HEARTH_FIELD_ATTRIBUTES, decode_attributes(session, planned));
  else if (prior->is_upgraded)
    decide_on_attributes(session, planned);
}

static void plan_create(Session *session) {
  Object config;
  Plan plan;
  if (!prepare_valid(session, &config))
    return;
  /* What it waits for may be the very server that its provider would connect to, unless that holds
   * the object that it replaces. */
  if (is_premature(session) && !host->field(session->call, HEARTH_FIELD_REPLACED_ID) &&
      host->get(session->call, session->properties, SETTINGS_PROPERTY))
    return;
  if (!has_known_settings(session) || !prepare_provider(session) ||
      !call_plan(session, &no_state, config, &plan))
    return;
  host->set(session->call, HEARTH_FIELD_ATTRIBUTES, decode_attributes(session, plan.state.object));
  if (!is_premature(session) && !object_has_unknown(config))
    plan_cache_put(session, config, &plan.state);
}

/* Where the provider cannot be asked yet, the schema stands: every change replaces. Properties
 * were validated before they were stored, and stay valid for as long as the schema is the same. */
static void plan_change(Session *session, const HearthValue *old_properties) {
  HearthCall *call = session->call;
  bool is_edited = !host->equal(call, host->mark(call, old_properties, false), session->properties);
  Object config;
  State prior;
  Plan plan;
  if ((is_edited ? prepare_valid : encode_config)(session, &config) &&
      has_known_settings(session) && prepare_provider(session) && state_load(session, &prior) &&
      (!prior.is_upgraded || prepare_valid(session, &config)) &&
      call_plan(session, &prior, config, &plan))
    decide(session, &prior, config, &plan);
}

static void plan_resource(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  const HearthValue *old_properties = host->field(call, HEARTH_FIELD_OLD_PROPERTIES);
  if (old_properties)
    plan_change(&session, old_properties);
  else
    plan_create(&session);
}

/* Even after a failure: whatever the provider says that it has made must be deleted one day. */
static void create_resource(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  Object config;
  Plan plan;
  State result;
  if (!prepare_config(&session, &config) || !(plan_cache_take(&session, config, &plan.state) ||
                                              call_plan(&session, &no_state, config, &plan)))
    return;
  g_autofree char *file = managed_file(call);
  if (file && g_file_test(file, G_FILE_TEST_EXISTS))
    host->adopt(call);
  call_apply(&session, &no_state, &plan.state, config, &result);
  if (object_is_null(result.object)) {
    session_fail(&session, "the provider created nothing");
    return;
  }
  const HearthValue *id = state_adopt(&session, &result);
  host->set(call, HEARTH_FIELD_PHYSICAL_ID, id ? id : host->field(call, HEARTH_FIELD_TOKEN));
}

/* After a failed update, a provider may report the new values though it has not applied them, and
 * then nobody would try again. So those that the template chose go back to what they were, and a
 * reading corrects what it can see. */
static void take_doubtful_result(Session *session, const State *prior, Object config,
                                 State *result) {
  result->object = object_settle(session->zone, result->object);
  for (size_t i = 0; i < object_count(result->object); i++) {
    const Shape *member = object_entry_shape(session->type->shape, result->object, i);
    if (member && (!member->computed || !object_is_null(object_get(config, member->name))))
      *object_slot(result->object, i) = object_get(prior->object, member->name);
  }
  state_repack(session, result);
  State now;
  bool is_read = call_read(session, result, &now) && !object_is_null(now.object);
  state_adopt(session, is_read ? &now : result);
}

static void update_resource(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  const Shape *shape = session.type->shape;
  Object config;
  State prior, result;
  Plan plan;
  if (!prepare_config(&session, &config) || !state_load(&session, &prior) ||
      !call_plan(&session, &prior, config, &plan))
    return;
  for (size_t i = 0; i < shape_count(shape); i++)
    if (forces_replacement(shape_at(shape, i), &prior, &plan)) {
      session_fail(&session, "the provider now wants it replaced, because of %s; deploy again",
                   shape_at(shape, i)->name);
      return;
    }
  if (object_equal(shape, prior.object, plan.state.object, EXACTLY)) {
    state_adopt(&session, &prior);
    return;
  }
  bool ok = call_apply(&session, &prior, &plan.state, config, &result);
  if (object_is_null(result.object))
    session_fail(&session, "the provider gave no state after the update");
  else if (ok)
    state_adopt(&session, &result);
  else
    take_doubtful_result(&session, &prior, config, &result);
}

/* It is read first, since deleting what is gone may fail. After a failure the stored state stays:
 * a provider may answer that nothing is left when all of it is. */
static void destroy_resource(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  State stored, prior, result;
  if (!prepare_provider(&session) || !state_load(&session, &stored) ||
      !call_read(&session, &stored, &prior) || object_is_null(prior.object))
    return;
  Plan plan = {.state = {.private_data = prior.private_data}};
  if ((!session.type->provider->plans_destroy || call_plan(&session, &prior, OBJECT_NULL, &plan)) &&
      call_apply(&session, &prior, &plan.state, OBJECT_NULL, &result) &&
      !object_is_null(result.object))
    session_fail(&session, "the provider says that it still exists");
}

/* Providers expect an engine that deletes first: names are unique, and paths are shared. */
const HearthType resource_pattern = {.size = sizeof resource_pattern,
                                     .nature = HEARTH_EFFECTFUL,
                                     .flags = HEARTH_TYPE_WHOLE_PLAN | HEARTH_TYPE_DELETE_FIRST,
                                     .check = check_properties,
                                     .plan = plan_resource,
                                     .create = create_resource,
                                     .update = update_resource,
                                     .destroy = destroy_resource,
                                     .read = read_resource,
                                     .identify = identify_resource};
