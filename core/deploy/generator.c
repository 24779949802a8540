/* The step generator: compares a goal with the instances that there are, and decides. */
#include "core/deploy/walk.h"

#include "core/deploy/dispatcher.h"
#include "core/deploy/selection.h"

#include <string.h>

void step_clear(Step *step) {
  value_replace(&step->changed, NULL);
  value_replace(&step->reasons, NULL);
}

void step_add_reason(Step *step, const char *format, ...) {
  g_auto(Builder) reasons = {0};
  builder_extend(&reasons, step->reasons);
  va_list arguments;
  va_start(arguments, format);
  builder_add(&reasons, value_string_take(g_strdup_vprintf(format, arguments)));
  va_end(arguments);
  value_replace(&step->reasons, builder_list(&reasons));
}

/* `map` with what `old` has at a path such as "tags.owner". A key may itself contain dots. */
static Value *keep_old_at(const Value *map, const Value *old, const char *path) {
  const char *dot = value_get(map, path) || value_get(old, path) ? NULL : strchr(path, '.');
  g_autoptr(Value) key = value_string_sized(path, dot ? (size_t)(dot - path) : strlen(path));
  const Value *before = value_lookup(old, key);
  const Value *after = value_lookup(map, key);
  if (map->kind != VALUE_MAP || (dot && !after))
    return value_ref(map);
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < map->length; i++)
    if (before || dot || !value_string_equal(value_key(map, i), key))
      builder_put(&entries, value_key(map, i), value_ref(value_item(map, i)));
  if (before || dot)
    builder_put(&entries, key, dot ? keep_old_at(after, before, dot + 1) : value_ref(before));
  return builder_like(&entries, map);
}

Value *goal_without_ignored(const Goal *goal, const Value *map, const Value *old) {
  const Value *ignored = value_get(goal->row.lifecycle, "ignore_changes");
  Value *result = value_ref(map);
  for (size_t i = 0; map && old && i < value_count(ignored); i++) {
    const Value *path = value_item(ignored, i);
    value_replace(&result, value_is_text(path, "*") ? value_ref(old)
                                                    : keep_old_at(result, old, value_text(path)));
  }
  return result;
}

static int default_change(const Node *node, const Value *property, Step *step, bool is_known) {
  const Schema *field = node->type ? schema_field(node->type->properties, property) : NULL;
  if (field && field->update == UPDATE_NEVER && is_known)
    step->forbidden = property;
  bool can_update =
      !node->type || node->type->api.update || node->type->api.nature != HEARTH_EFFECTFUL;
  return can_update && (!field || field->update == UPDATE_IN_PLACE) ? HEARTH_CHANGE_UPDATE
                                                                    : HEARTH_CHANGE_REPLACE;
}

static const Value *property_of(const Value *properties, const Value *name) {
  return value_is(properties, VALUE_UNKNOWN) ? properties : value_lookup(properties, name);
}

static Value *find_changed(const Node *node, const Value *before, const Value *after, Step *step) {
  const Value *names = value_is(after, VALUE_UNKNOWN) ? node->type->properties->names : after;
  g_auto(Builder) changed = {0};
  for (size_t i = 0; i < value_count(names); i++) {
    const Value *name = value_key(names, i);
    const Value *now = property_of(after, name);
    if (value_has_unknown(now) || !value_equal(value_lookup(before, name), now, LIKENESS_TYPED))
      builder_put(&changed, name,
                  value_integer(default_change(node, name, step, !value_has_unknown(now))));
  }
  for (size_t i = 0; i < value_count(before); i++)
    if (!value_lookup(names, value_key(before, i)))
      builder_put(&changed, value_key(before, i),
                  value_integer(default_change(node, value_key(before, i), step, true)));
  return changed.count ? builder_map(&changed) : NULL;
}

/* Tells whether the type's decisions hang on an unknown. */
static bool ask_type(const Goal *goal, const Instance *instance, const Value *properties,
                     Step *step) {
  const Node *node = goal->node;
  bool is_whole = node_plans_whole(node);
  if ((!step->changed && !is_whole) || !node->type || !node->type->api.plan ||
      properties->kind != VALUE_MAP)
    return false;
  g_auto(Forecast) fresh = {0};
  const Forecast *forecast = instance == goal->planned ? &goal->forecast : &fresh;
  if (forecast == &fresh)
    forecast_now(&fresh, goal, instance, properties);
  for (size_t i = 0; i < value_count(forecast->decisions); i++) {
    const Value *name = value_key(forecast->decisions, i);
    if (is_whole || value_lookup(step->changed, name))
      value_replace(&step->changed, value_map_with(step->changed, name,
                                                   value_ref(value_item(forecast->decisions, i))));
  }
  return forecast->is_guess;
}

/* Takes the graver of two actions. It is certain if any cause of it is. */
static void raise_to(Step *step, Action action, bool is_certain) {
  if (action > step->action)
    step->is_certain = is_certain;
  else if (action == step->action)
    step->is_certain |= is_certain;
  step->action = MAX(step->action, action);
}

static void compare_properties(const Goal *goal, const Instance *instance, Step *step) {
  g_autoptr(Value) properties =
      goal_without_ignored(goal, goal->row.properties, instance->row.properties);
  step->changed = find_changed(goal->node, instance->row.properties, properties, step);
  g_autoptr(Value) edited = value_ref(step->changed);
  bool is_guess = ask_type(goal, instance, properties, step);
  for (size_t i = 0; i < value_count(step->changed); i++) {
    int64_t change = value_item(step->changed, i)->as.integer;
    bool is_known = !value_has_unknown(property_of(properties, value_key(step->changed, i)));
    /* A whole plan gives each name its own verdict, which an unknown elsewhere does not shake. */
    bool is_firm = instance == goal->planned && value_lookup(edited, value_key(step->changed, i)) &&
                   value_lookup(goal->forecast.decisions, value_key(step->changed, i));
    step->calls_update |= change == HEARTH_CHANGE_UPDATE;
    if (change == HEARTH_CHANGE_REPLACE)
      raise_to(step, ACTION_REPLACE, is_known && (is_firm || !is_guess));
    else if (change != HEARTH_CHANGE_NONE || !is_known)
      raise_to(step, ACTION_UPDATE,
               is_known && (is_firm || !is_guess || !node_plans_whole(goal->node)));
  }
}

/* These change only the row. */
static void compare_settings(const ResourceRow *old, const ResourceRow *wanted, Step *step) {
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
    raise_to(step, ACTION_UPDATE, !value_has_unknown(settings[i].after));
    step_add_reason(step, "its %s %s", settings[i].name,
                    value_has_unknown(settings[i].after) ? "may change" : "changes");
  }
  if (old->external != wanted->external) {
    raise_to(step, ACTION_UPDATE, true);
    step_add_reason(step, wanted->external ? "it becomes external" : "it is no longer external");
  }
}

static void compare_status(const Node *node, const Instance *instance, Step *step) {
  Status status = instance->row.status;
  const Type *type = node->container ? NULL : node->type;
  if (status.phase == PHASE_COMPLETE) {
    /* Another instance may have written to the same object since. */
    step->calls_update |=
        instance->row.retired && type && (type->api.flags & HEARTH_TYPE_SHARED_IDS);
    return;
  }
  bool retries = type
                     ? status.verb == VERB_UPDATE && !(type->api.flags & HEARTH_TYPE_REPLACE_FAILED)
                     : status.verb != VERB_CHECK; /* which marks it as unhealthy */
  step->calls_update = true;
  raise_to(step, retries ? ACTION_UPDATE : ACTION_REPLACE, true);
  step_add_reason(step, "it was left %s", status_name(status));
}

/* What it would take to turn `instance` into the goal. */
static void assess(const Goal *goal, const Instance *instance, Step *step) {
  const ResourceRow *old = &instance->row;
  step->is_certain = true;
  if (!value_equal(old->implementation, goal->row.implementation, LIKENESS_TYPED)) {
    raise_to(step, ACTION_REPLACE, true);
    step_add_reason(step, "its type changes from %s to %s", value_text(old->type),
                    value_text(goal->row.type));
    return;
  }
  compare_status(goal->node, instance, step);
  if (!goal->row.external)
    compare_properties(goal, instance, step);
  compare_settings(old, &goal->row, step);
}

void step_generate_for_same(Step *step, const Goal *goal) {
  step->action = step->reasons ? ACTION_UPDATE : ACTION_SAME; /* it was moved here */
  step->kept = step->current;
  compare_settings(&step->current->row, &goal->row, step);
}

/* An old instance that was never deleted is better than a new one; and if it matches as it is,
 * better than an update. */
static void consider_revival(const Goal *goal, Step *step) {
  Instance *old = stack_newest(goal->node->walk->stack, goal->row.name);
  int64_t rollback_from = goal->node->walk->run->rollback_from;
  bool undoes = rollback_from && step->current && step->current->row.id >= rollback_from;
  for (; old && (step->action != ACTION_SAME || undoes); old = old->previous) {
    if (!old->row.retired || old->row.external ||
        (old->row.status.phase != PHASE_COMPLETE && !old->child))
      continue;
    g_auto(Step) revival = {.current = step->current};
    assess(goal, old, &revival);
    step->is_certain &= revival.is_certain || step->action != ACTION_UPDATE;
    if (revival.action == ACTION_REPLACE || revival.forbidden || !revival.is_certain ||
        (revival.action == ACTION_UPDATE && step->action == ACTION_UPDATE && !undoes))
      continue;
    step->kept = old;
    step->calls_update = revival.calls_update;
    step->action = step->current ? ACTION_REPLACE : ACTION_CREATE;
    step_add_reason(step, "an earlier instance that was never deleted is used again");
    return;
  }
}

/* A delete that fails would fail for ever, unless the template could correct how it is done. */
static void correct_failed_deletes(const Goal *goal) {
  Walk *walk = goal->node->walk;
  for (Instance *old = stack_newest(walk->stack, goal->row.name); old; old = old->previous) {
    if (old->row.status.verb != VERB_DELETE || old->child || old->row.external ||
        !value_equal(old->row.implementation, goal->row.implementation, LIKENESS_TYPED))
      continue;
    g_auto(Step) difference = {0};
    g_auto(ResourceRow) next = old->row;
    row_retain(TABLE_RESOURCES, &next);
    compare_properties(goal, old, &difference);
    for (size_t i = 0; i < value_count(difference.changed); i++) {
      const Value *name = value_key(difference.changed, i);
      if (value_item(difference.changed, i)->as.integer == HEARTH_CHANGE_STORE)
        value_replace(&next.properties,
                      keep_old_at(next.properties, goal->row.properties, value_text(name)));
    }
    if (goal->row.deletion_policy)
      value_replace(&next.deletion_policy, value_ref(goal->row.deletion_policy));
    journal_put(walk->run->journal, old, &next);
  }
}

static Instance *find_former(const Goal *goal) {
  const Walk *walk = goal->node->walk;
  for (Instance *old = stack_newest(walk->stack, goal->row.name); old; old = old->previous)
    if (old->row.physical_id)
      return old;
  return walk->former ? stack_current(walk->former, goal->row.name) : NULL;
}

static bool is_named(const Goal *goal, const Value *patterns) {
  g_autofree char *path = value_count(patterns) ? node_path_in_tree(goal->node) : NULL;
  return path && patterns_name(patterns, path);
}

/* An external id as written may differ from the physical id that the type made of it. */
static bool needs_adopting(const Goal *goal, const Instance *current) {
  return is_named(goal, goal->node->walk->run->request->imports) ||
         (goal->row.external &&
          !(current && current->row.external &&
            value_equal(current->row.physical_id, goal->row.physical_id, LIKENESS_TYPED) &&
            value_equal(current->row.implementation, goal->row.implementation, LIKENESS_TYPED)));
}

static void decide_on_new(const Goal *goal, Step *step) {
  const Walk *walk = goal->node->walk;
  bool inherits = walk->former && stack_current(walk->former, goal->row.name);
  step->action = inherits ? ACTION_REPLACE : ACTION_CREATE;
  step->is_certain = !walk->is_doubtful;
  if (inherits)
    step_add_reason(step, "the nested stack that holds it is replaced");
}

static bool is_forced(const Goal *goal, const Step *step) {
  const Run *run = goal->node->walk->run;
  const Dispatcher *dispatcher = run->request->dispatcher;
  return step->current && !goal->row.external && !run->rollback_from &&
         !(dispatcher && step->current->row.id > dispatcher->first_id) &&
         is_named(goal, run->request->options.replaces);
}

static void choose_instance(const Goal *goal, Step *step) {
  if (is_forced(goal, step)) {
    raise_to(step, step->current->row.physical_id ? ACTION_REPLACE : ACTION_CREATE, true);
    step_add_reason(step, "--replace names it");
  } else if (!goal->node->awaited) {
    consider_revival(goal, step);
  }
  if (step->action == ACTION_SAME || step->action == ACTION_UPDATE)
    step->kept = step->current;
  step->former = step->kept ? NULL : find_former(goal);
}

static void doubt_members(const Goal *goal, Step *step) {
  if (!goal->node->container || goal->node->tmpl || group_is_known(goal))
    return;
  if (step->action == ACTION_SAME)
    step->action = ACTION_UPDATE;
  step->is_certain = false;
  step_add_reason(step, "its members cannot be known yet");
}

static void keep_ignored(Goal *goal, const Instance *kept) {
  value_replace(&goal->row.properties,
                goal_without_ignored(goal, goal->row.properties, kept->row.properties));
  if (goal->parameters)
    value_replace(&goal->parameters,
                  goal_without_ignored(goal, goal->parameters, kept->child->row.parameters));
}

void step_generate(Step *step, Goal *goal) {
  const Node *node = goal->node;
  bool moves = node->is_selected && move_here(goal, step);
  Instance *current = step->current = stack_current(node->walk->stack, goal->row.name);
  if (!node->is_selected) { /* a nested stack, on the way to what is */
    step->action = current ? ACTION_SAME : ACTION_CREATE;
    step->is_certain = true;
    step->kept = current;
    return;
  }
  if (needs_adopting(goal, current)) {
    step->action = ACTION_IMPORT;
    step->is_certain = !value_has_unknown(goal->row.physical_id);
    return;
  }
  correct_failed_deletes(goal);
  if (current && current->row.physical_id)
    assess(goal, current, step);
  else
    decide_on_new(goal, step);
  if (moves)
    raise_to(step, ACTION_UPDATE, true);
  choose_instance(goal, step);
  doubt_members(goal, step);
  if (step->kept)
    keep_ignored(goal, step->kept);
}
