#include "core/plan/diff.h"

#include "base/builder.h"

const ProviderPlan *provider_plan_for(const GArray *plans, const Instance *instance) {
  for (guint i = 0; plans && i < plans->len; i++)
    if (g_array_index(plans, ProviderPlan, i).instance == instance)
      return &g_array_index(plans, ProviderPlan, i);
  return NULL;
}

void diff_raise(Diff *diff, Action action, bool is_certain) {
  Step *step = &diff->step;
  if (action > step->action)
    step->is_certain = is_certain;
  else if (action == step->action)
    step->is_certain |= is_certain;
  step->action = MAX(step->action, action);
}

void diff_status(Diff *diff, const Goal *goal, Status status) {
  if (status.phase == PHASE_COMPLETE)
    return;
  bool retries = goal->container ? status.verb != VERB_CHECK /* which marks it as unhealthy */
                                 : status.verb == VERB_RESUME ||
                                       (status.verb == VERB_UPDATE &&
                                        !type_has(goal->type, HEARTH_TYPE_REPLACE_FAILED));
  diff->calls_update = true;
  diff_raise(diff, retries ? ACTION_UPDATE : ACTION_REPLACE, true);
  step_add_reason(&diff->step, "it was left %s", status_name(status));
}

static Value *change_by_schema(Diff *diff, const Type *type, const Value *property, bool is_known) {
  const Schema *field = type ? schema_field(type->properties, property) : NULL;
  if (field && field->update == UPDATE_NEVER && is_known)
    diff->forbidden = property;
  bool can_update = !type_has_effects(type) || type->api.update;
  UpdateRule rule = !can_update ? UPDATE_REPLACE : field ? field->update : UPDATE_IN_PLACE;
  return value_integer(rule == UPDATE_IN_PLACE      ? HEARTH_CHANGE_UPDATE
                       : rule == UPDATE_DESTRUCTIVE ? HEARTH_CHANGE_DESTRUCTIVE
                                                    : HEARTH_CHANGE_REPLACE);
}

static const Value *property_of(const Value *properties, const Value *name) {
  return value_is(properties, VALUE_UNKNOWN) ? properties : value_lookup(properties, name);
}

static Value *find_edited(Diff *diff, const Type *type, const Value *before, const Value *after) {
  const Value *names = value_is(after, VALUE_UNKNOWN) ? type->properties->names : after;
  g_auto(Builder) edited = {0};
  for (size_t i = 0; i < value_count(names); i++) {
    const Value *name = value_key(names, i);
    const Value *now = property_of(after, name);
    if (value_has_unknown(now) || !value_equal(value_lookup(before, name), now, LIKENESS_TYPED))
      builder_put(&edited, name, change_by_schema(diff, type, name, !value_has_unknown(now)));
  }
  for (size_t i = 0; i < value_count(before); i++)
    if (!value_lookup(names, value_key(before, i)))
      builder_put(&edited, value_key(before, i),
                  change_by_schema(diff, type, value_key(before, i), true));
  return edited.count ? builder_map(&edited) : NULL;
}

/* A whole plan may decide on any name; another only on what was edited. */
static Value *with_decisions(const Value *edited, const Value *decisions, bool is_whole) {
  g_auto(Builder) changed = {0};
  builder_extend(&changed, edited);
  for (size_t i = 0; i < value_count(decisions); i++)
    if (is_whole || value_lookup(edited, value_key(decisions, i)))
      builder_put(&changed, value_key(decisions, i), value_ref(value_item(decisions, i)));
  return changed.count ? builder_map(&changed) : NULL;
}

void diff_properties(Diff *diff, const Goal *goal, const ResourceRow *old,
                     const ProviderPlan *plan) {
  bool is_whole = type_plans_whole(goal->type);
  const Value *decisions = plan ? plan->decisions : NULL;
  g_autoptr(Value) properties = goal_properties_over(goal, old->properties);
  g_autoptr(Value) edited = find_edited(diff, goal->type, old->properties, properties);
  const Value *changed = diff->step.changed = with_decisions(edited, decisions, is_whole);
  for (size_t i = 0; i < value_count(changed); i++) {
    const Value *name = value_key(changed, i);
    int64_t change = value_item(changed, i)->as.integer;
    bool is_known = !value_has_unknown(property_of(properties, name));
    /* A whole plan decides on each edit separately, so an unknown elsewhere does not matter. */
    bool is_firm = !plan || !plan->is_guess ||
                   (is_whole && value_lookup(edited, name) && value_lookup(decisions, name));
    bool wipes = change == HEARTH_CHANGE_DESTRUCTIVE;
    diff->calls_update |= change == HEARTH_CHANGE_UPDATE || wipes;
    diff->step.is_destructive |= wipes;
    diff->surely_wipes |= wipes && is_known && is_firm;
    if (change == HEARTH_CHANGE_REPLACE)
      diff_raise(diff, ACTION_REPLACE, is_known && is_firm);
    else if (change != HEARTH_CHANGE_NONE || !is_known)
      diff_raise(diff, ACTION_UPDATE, is_known && (is_firm || !is_whole));
  }
}

/* These change only the row. */
void diff_settings(Diff *diff, const Goal *goal, const ResourceRow *old) {
  const ResourceRow *wanted = &goal->row;
  const struct {
    const char *name;
    const Value *before, *after;
  } settings[] = {{"metadata", old->metadata, wanted->metadata},
                  {"deletion_policy", old->deletion_policy, wanted->deletion_policy},
                  {"update_policy", old->update_policy, wanted->update_policy},
                  {"lifecycle", old->lifecycle, wanted->lifecycle}};
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
    if (value_equal(settings[i].before, settings[i].after, LIKENESS_TYPED))
      continue;
    diff_raise(diff, ACTION_UPDATE, !value_has_unknown(settings[i].after));
    step_add_reason(&diff->step, "its %s %s", settings[i].name,
                    value_has_unknown(settings[i].after) ? "may change" : "changes");
  }
  if (old->external != wanted->external) {
    diff_raise(diff, ACTION_UPDATE, true);
    step_add_reason(&diff->step,
                    wanted->external ? "it becomes external" : "it is no longer external");
  }
}
