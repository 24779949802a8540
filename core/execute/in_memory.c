/* Steps that change nothing but rows. */
#include "core/execute/execute.h"
#include "core/execute/kinds.h"
#include "core/execute/stand_ins.h"
#include "core/host/guest_names.h"

#include "base/uuid.h"
#include "core/state/consumers.h"
#include "core/state/transitions.h"

/* A test may fix what would be random, or read from another stack. */
static bool has_stand_in(Work *work, const ResourceRow *row) {
  const StandIns *stand_ins = executor_stand_ins(work->executor);
  return stand_ins &&
         (work->goal.type->api.nature == HEARTH_GENERATING || row_is_stack_reference(row)) &&
         stand_ins_name(stand_ins, work_step(work)->path);
}

/* Runs a callback (nullable) of a type without effects, on `row`. */
static bool call_type(Work *work, TypeCallback *callback, ResourceRow *row,
                      const Value *old_properties) {
  bool stands_in = has_stand_in(work, row);
  if (!callback && !stands_in)
    return !row_is_stack_reference(row) || read_stack_reference(work, row);
  g_auto(ResourceCall) call;
  executor_init_call(work->executor, &call, work->goal.type, row, PROBLEM_FAILED);
  resource_call_give(&call, HEARTH_FIELD_OLD_PROPERTIES, old_properties);
  resource_call_give(&call, HEARTH_FIELD_STACK_NAME, work->stack->row.name);
  call.findable = work->executor->findable;
  if (stands_in)
    resource_call_label(&call, "create", g_strdup(work_step(work)->path));
  resource_call_run(&call, stands_in ? stand_in : callback);
  call_report(&call.call, work->definition_place, NULL, work->problems);
  resource_call_collect(&call, row);
  if (call.call.met_unknown)
    value_replace(&row->attributes, value_unknown());
  return !call.call.failed_on_known;
}

static const Value *planned_attributes(const Work *work, const Instance *instance) {
  const ProviderPlan *plan = provider_plan_for(work->plans, instance);
  return plan ? plan->attributes : NULL;
}

/* The attributes that stay known after a previewed update. */
static Value *attributes_after_update(const Work *work, const Instance *instance) {
  const Value *declared = work->goal.type->attributes;
  const Value *planned = planned_attributes(work, instance);
  if (planned && type_plans_whole(work->goal.type))
    return value_ref(planned);
  if (is_deployment_type(work->goal.type->name))
    return value_unknown();
  g_auto(Builder) attributes = {0};
  for (size_t i = 0; i < declared->length; i++) {
    const Value *name = value_key(declared, i);
    bool is_stable = value_is_true(value_get(value_item(declared, i), "stable"));
    const Value *kept = is_stable ? value_lookup(instance->row.attributes, name) : NULL;
    builder_put(&attributes, name, kept ? value_ref(kept) : value_unknown());
  }
  return builder_map(&attributes);
}

/* Keeps the parts in which two values agree; the rest becomes unknown. */
static Value *common_part(const Value *a, const Value *b) {
  if (!value_has_unknown(a) && value_equal(a, b, LIKENESS_TYPED))
    return value_ref(a);
  if (!value_count(a) || !value_is(b, a->kind) || a->length != b->length)
    return value_unknown();
  g_auto(Builder) parts = {0};
  for (size_t i = 0; i < a->length; i++) {
    const Value *other = a->kind == VALUE_MAP ? value_lookup(b, value_key(a, i)) : value_item(b, i);
    if (!other)
      return value_unknown();
    if (a->kind == VALUE_MAP)
      builder_add(&parts, value_ref(value_key(a, i)));
    builder_add(&parts, common_part(value_item(a, i), other));
  }
  return builder_like(&parts, a);
}

/* The attributes that are known after a previewed create. If the replacement is uncertain, the old
 * instance may be kept instead. */
static Value *attributes_after_create(const Work *work) {
  const Decision *decision = &work->decision;
  const Instance *current = decision->current;
  const Value *planned = planned_attributes(work, NULL);
  if (!planned || decision->diff.step.is_certain || !current || decision->former != current)
    return planned ? value_ref(planned) : value_unknown();
  g_autoptr(Value) if_kept = decision->diff.calls_update || planned_attributes(work, current)
                                 ? attributes_after_update(work, current)
                                 : value_ref(current->row.attributes);
  return common_part(planned, if_kept);
}

void create_in_memory(Work *work) {
  const Type *type = work->goal.type;
  ResourceRow *row = &work->goal.row;
  bool is_real = work->executor->kind->generates && !type_has_effects(type);
  bool ok = true;
  row->physical_id = is_real ? uuid_new() : value_unknown();
  if (type->api.nature == HEARTH_PURE || (is_real && !value_has_unknown(row->properties))) {
    ok = call_type(work, type->api.create, row, NULL);
  } else {
    row->attributes = attributes_after_create(work);
    row->reference = value_unknown();
  }
  if (!ok)
    value_replace(&row->physical_id, NULL);
  work_begin(work, false);
  transition_begin(work->executor->journal, work->instance, VERB_CREATE);
  (ok ? work_succeed : work_fail)(work);
}

void execute_adoption(Work *work) {
  const Type *type = work->goal.type;
  ResourceRow *row = &work->goal.row;
  if (type_has_effects(type))
    row->token = uuid_new();
  bool ok = !type_is_pure(type) || row->external || call_type(work, type->api.create, row, NULL);
  work_begin(work, false);
  transition_begin(work->executor->journal, work->instance, VERB_ADOPT);
  (ok ? work_succeed : work_fail)(work);
}

/* Whether a property has become secret without changing. */
static bool gains_secret(const Value *before, const Value *after) {
  for (size_t i = 0; value_has_secret(after) && i < value_count(after); i++)
    if (value_has_secret(value_item(after, i)) &&
        !value_has_secret(value_lookup(before, value_key(after, i))))
      return true;
  return false;
}

static void take_upgrade(const Work *work, ResourceRow *next) {
  const ProviderPlan *plan = provider_plan_for(work->plans, work->instance);
  if (!plan || !plan->upgraded)
    return;
  value_replace(&next->state, value_ref(plan->upgraded->state));
  value_replace(&next->attributes, value_ref(plan->upgraded->attributes));
  value_replace(&next->reference, value_ref(plan->upgraded->reference));
  value_replace(&next->physical_id, value_ref(plan->upgraded->physical_id));
}

static bool update_attributes(Work *work, ResourceRow *next) {
  const HearthType *api = &work->goal.type->api;
  const Value *old_properties = work->instance->row.properties;
  bool calls_update =
      work->decision.diff.calls_update && api->update && !work->decision.keeps_status;
  if (api->nature == HEARTH_PURE && !next->external)
    return call_type(work, api->create, next, NULL);
  if (calls_update && work->executor->kind->applies)
    return call_type(work, api->update, next, old_properties);
  if (calls_update)
    value_replace(&next->attributes, attributes_after_update(work, work->instance));
  else if (next->attributes && gains_secret(old_properties, next->properties))
    value_replace(&next->attributes, value_with_secrecy(next->attributes, true));
  return true;
}

void update_in_memory(Work *work) {
  Journal *journal = work->executor->journal;
  work_begin(work, false);
  g_auto(ResourceRow) next = work_redefined_row(work);
  take_upgrade(work, &next);
  bool ok = update_attributes(work, &next);
  if (ok)
    work_amend(work, &next);
  if (!ok || (work_step(work)->action != ACTION_SAME && !work->decision.keeps_status))
    transition_begin(journal, work->instance, VERB_UPDATE);
  (ok ? work_succeed : work_fail)(work);
}

void delete_in_memory(Work *work) {
  transition_begin(work->executor->journal, work->instance, VERB_DELETE);
  work_succeed(work);
}
