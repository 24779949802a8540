/* TF::NAME: the life of a managed resource. */
#include "plugins/terraform/compare.h"
#include "plugins/terraform/declare.h"
#include "plugins/terraform/decode.h"
#include "plugins/terraform/encode.h"
#include "plugins/terraform/identity.h"
#include "plugins/terraform/plan_cache.h"
#include "plugins/terraform/prepare.h"
#include "plugins/terraform/reading.h"
#include "plugins/terraform/replacement.h"
#include "plugins/terraform/stored.h"
#include "plugins/terraform/types.h"
#include "plugins/terraform/upgrade.h"

static const State no_state;

static bool is_edited_in(const Session *session, const char *name) {
  HearthCall *call = session->call;
  const HearthValue *old = host->mark(call, host->field(call, HEARTH_FIELD_OLD_PROPERTIES), false);
  const HearthValue *before = host->get(call, old, name);
  const HearthValue *after = host->get(call, session->properties, name);
  return before && after ? !host->equal(call, before, after) : before != after;
}

/* Whether an unedited attribute is only recomputed, or changes between null and empty. */
static bool is_side_effect(const Session *session, const Shape *member, Object prior,
                           Object planned) {
  return (!object_differs_in(member, planned, prior, AS_PLANNED) ||
          !object_differs_in(member, planned, prior, ROUGHLY)) &&
         !is_edited_in(session, member->name);
}

/* A side effect is named only if nothing else changes. */
static void decide(Session *session, const State *prior, const Plan *plan) {
  const Shape *shape = session->type->shape;
  Object planned = plan->state.object;
  const char *side_effect = NULL;
  bool has_cause = false;
  g_autoptr(GPtrArray) replacing = find_replacing_members(session, prior, plan);
  if (!replacing)
    return;
  decide_unchanged_by_default(session);
  for (size_t i = 0; i < shape_count(shape); i++) {
    const Shape *member = shape_at(shape, i);
    bool replaces = g_ptr_array_find(replacing, member, NULL);
    if (!replaces && !object_differs_in(member, prior->object, planned, EXACTLY))
      continue;
    if (!replaces && is_side_effect(session, member, prior->object, planned)) {
      side_effect = member->name;
      continue;
    }
    has_cause = true;
    host->decide(session->call, member->name,
                 replaces ? HEARTH_CHANGE_REPLACE : HEARTH_CHANGE_UPDATE);
  }
  if (side_effect && !has_cause)
    host->decide(session->call, side_effect, HEARTH_CHANGE_UPDATE);
  if (side_effect || has_cause)
    host->set(session->call, HEARTH_FIELD_ATTRIBUTES, decode_attributes(session, planned));
  else if (prior->is_upgraded)
    state_adopt(session, prior); /* which takes no step */
}

static void plan_create(Session *session) {
  Object config;
  Plan plan;
  if (!prepare_valid(session, &config))
    return;
  /* A pending dependency may be the server that the provider connects to, so do not connect yet. In
   * a replacement the server exists, since it holds the old object. */
  if (has_pending_dependencies(session) && !host->field(session->call, HEARTH_FIELD_REPLACED_ID) &&
      host->get(session->call, session->properties, SETTINGS_PROPERTY))
    return;
  if (!has_known_settings(session) || !prepare_provider(session) ||
      !call_plan(session, &no_state, config, &plan))
    return;
  host->set(session->call, HEARTH_FIELD_ATTRIBUTES, decode_attributes(session, plan.state.object));
  if (!has_pending_dependencies(session) && !object_has_unknown(config))
    plan_cache_put(session, config, &plan.state);
}

/* While the provider cannot be configured, the declared schema applies: every change replaces.
 * Stored properties need no new validation unless they or the schema have changed. */
static void plan_change(Session *session, const HearthValue *old_properties) {
  HearthCall *call = session->call;
  bool is_edited = !host->equal(call, host->mark(call, old_properties, false), session->properties);
  Object config;
  State prior;
  Plan plan;
  if ((is_edited ? prepare_valid : encode_config)(session, &config) &&
      has_known_settings(session) && prepare_provider(session) && state_load(session, &prior) &&
      (!prior.is_upgraded || prepare_valid(session, &config)) &&
      upgrade_complete(session, &prior) && call_plan(session, &prior, config, &plan))
    decide(session, &prior, &plan);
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

/* Only a warning: the object exists, and failing the step would have it replaced. */
static void warn_if_not_as_planned(Session *session, const State *planned, const State *result) {
  const Shape *shape = session->type->shape;
  for (size_t i = 0; !result->is_legacy && i < shape_count(shape); i++)
    if (object_differs_in(shape_at(shape, i), planned->object, result->object, AS_PLANNED))
      host->warn(session->call, "%s did not turn out as the provider had planned it",
                 shape_at(shape, i)->name);
}

/* Stores the returned state even after a failure, so that a partly created object is deleted
 * later. */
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
  bool ok = call_apply(&session, &no_state, &plan.state, config, &result);
  if (object_is_null(result.object)) {
    session_fail(&session, "the provider created nothing");
    return;
  }
  if (ok)
    warn_if_not_as_planned(&session, &plan.state, &result);
  if (!state_adopt(&session, &result))
    host->set(call, HEARTH_FIELD_PHYSICAL_ID, host->field(call, HEARTH_FIELD_TOKEN));
}

/* After a failed update, the legacy SDK reports the new values even if it did not apply them, so
 * the update would never be retried. Returns its result with the configured attributes reverted. */
static State revert_configured(Session *session, const State *prior, Object config,
                               const State *result) {
  State reverted = *result;
  reverted.object = object_copy(session->zone, result->object);
  for (size_t i = 0; i < object_count(reverted.object); i++) {
    const Shape *member = object_entry_shape(session->type->shape, reverted.object, i);
    if (member && (!member->computed || !object_is_null(object_get(config, member->name))))
      *object_slot(reverted.object, i) = object_get(prior->object, member->name);
  }
  state_repack(session, &reverted);
  return reverted;
}

static void apply_update(Session *session, const State *prior, const State *planned,
                         Object config) {
  State result;
  bool ok = call_apply(session, prior, planned, config, &result);
  if (object_is_null(result.object)) {
    session_fail(session, "the provider gave no state after the update");
  } else if (ok) {
    warn_if_not_as_planned(session, planned, &result);
    state_adopt(session, &result);
  } else if (planned->is_legacy) {
    State reverted = revert_configured(session, prior, config, &result);
    state_adopt_failed(session, &result, &reverted);
  } else {
    state_adopt_failed(session, &result, NULL);
  }
}

static void update_resource(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  Object config;
  State prior;
  Plan plan;
  if (!prepare_config(&session, &config) || !state_load(&session, &prior) ||
      !upgrade_complete(&session, &prior) || !call_plan(&session, &prior, config, &plan))
    return;
  g_autoptr(GPtrArray) replacing = find_replacing_members(&session, &prior, &plan);
  if (!replacing)
    return;
  if (replacing->len)
    session_fail(&session, "the provider now wants it replaced, because of %s; deploy again",
                 ((const Shape *)replacing->pdata[0])->name);
  else if (object_equal(session.type->shape, prior.object, plan.state.object, EXACTLY))
    state_adopt(&session, &prior);
  else
    apply_update(&session, &prior, &plan.state, config);
}

/* Reads first, since deleting a missing object may fail. After a failed delete the stored state is
 * kept, since a provider may return a null state although the object still exists. */
static void destroy_resource(HearthCall *call) {
  g_auto(Session) session;
  session_init(&session, call);
  State stored, prior, result;
  if (!prepare_provider(&session) || !state_load(&session, &stored) ||
      !call_read(&session, &stored, &prior) || object_is_null(prior.object))
    return;
  Plan plan = {.state = {.private_data = prior.private_data}};
  if ((!session.provider->plans_destroy || call_plan(&session, &prior, OBJECT_NULL, &plan)) &&
      call_apply(&session, &prior, &plan.state, OBJECT_NULL, &result) &&
      !object_is_null(result.object))
    session_fail(&session, "the provider says that it still exists");
}

/* Providers expect an engine that deletes first: names are unique, and paths are shared. */
const HearthType resource_prototype = {.size = sizeof resource_prototype,
                                       .nature = HEARTH_EFFECTFUL,
                                       .flags = HEARTH_TYPE_WHOLE_PLAN | HEARTH_TYPE_DELETE_FIRST,
                                       .check = check_properties,
                                       .plan = plan_resource,
                                       .create = create_resource,
                                       .update = update_resource,
                                       .destroy = destroy_resource,
                                       .read = read_resource,
                                       .identify = identify_resource};
