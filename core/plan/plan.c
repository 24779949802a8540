#include "core/plan/plan.h"

#include "base/builder.h"
#include "base/text.h"

#include <string.h>

/* What `by_path` holds. Old instances can share a path with a new one, so it may cover many steps.
 */
typedef struct {
  unsigned actions; /* a bit for each */
  bool is_uncertain, is_destructive;
  bool is_at_risk; /* an uncertain step may destroy whatever is here or below */
  const Value *properties;
} PathSummary;

Plan *plan_new(void) {
  Plan *plan = g_new0(Plan, 1);
  plan->steps = steps_new();
  return plan;
}

void plan_free(Plan *plan) {
  g_clear_pointer(&plan->by_path, g_hash_table_unref);
  g_array_unref(plan->steps);
  g_free(plan);
}

static void index_step(Plan *plan, const Step *step) {
  PathSummary *summary = g_hash_table_lookup(plan->by_path, step->path);
  if (!summary)
    g_hash_table_insert(plan->by_path, step->path, summary = g_new0(PathSummary, 1));
  summary->actions |= 1U << step->action;
  summary->is_uncertain |= !step->is_certain;
  summary->is_destructive |= step->is_destructive && step->action == ACTION_UPDATE;
  summary->is_at_risk |= !step->is_certain && step_destroys(step) && step->action != ACTION_DELETE;
  summary->properties = step->new_properties ? step->new_properties : summary->properties;
}

void plan_add(Plan *plan, Step step) {
  g_array_append_val(plan->steps, step);
  plan->counts[step.action]++;
  plan->destroys |= step_destroys(&step);
  if (plan->by_path)
    index_step(plan, &step);
}

void plan_make_certain(Plan *plan, size_t index) {
  g_array_index(plan->steps, Step, index).is_certain = true;
  g_clear_pointer(&plan->by_path, g_hash_table_unref);
}

static const PathSummary *summary_at(Plan *plan, const char *path) {
  static const PathSummary nothing;
  if (!plan->by_path) {
    plan->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < plan->steps->len; i++)
      index_step(plan, plan_step(plan, i));
  }
  const PathSummary *summary = g_hash_table_lookup(plan->by_path, path);
  return summary ? summary : &nothing;
}

bool plan_has(Plan *plan, const char *path, Action action) {
  return summary_at(plan, path)->actions & 1U << action;
}

const Value *plan_properties(Plan *plan, const char *path) {
  return summary_at(plan, path)->properties;
}

static bool is_uncertain_above(Plan *plan, const char *path, bool must_destroy) {
  g_autofree char *above = g_strdup(path);
  for (char *end = above + strlen(above); end; end = strrchr(above, '/')) {
    *end = '\0';
    const PathSummary *summary = summary_at(plan, above);
    if (must_destroy ? summary->is_at_risk : summary->is_uncertain)
      return true;
  }
  return false;
}

bool plan_doubts(Plan *plan, const char *path) { return is_uncertain_above(plan, path, false); }

bool plan_allows(Plan *plan, const Step *step) {
  const char *path = step->path;
  bool is_shown = step->action == ACTION_UPDATE && step->is_destructive
                      ? summary_at(plan, path)->is_destructive
                      : plan_has(plan, path, step->action);
  bool is_within_replacement = step->action == ACTION_CREATE || step_destroys(step);
  return is_shown || (is_within_replacement && plan_has(plan, path, ACTION_REPLACE)) ||
         is_uncertain_above(plan, path, step_destroys(step));
}

static Value *list_steps(const Plan *plan, bool has_properties) {
  g_auto(Builder) steps = {0};
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    g_auto(Builder) fields = {0};
    builder_set(&fields, "path", value_string(step->path));
    builder_set(&fields, "type", value_ref(step->type));
    builder_set(&fields, "action", value_string(action_names[step->action]));
    builder_set(&fields, "certain", value_boolean(step->is_certain));
    builder_set(&fields, "destructive", value_boolean(step_destroys(step)));
    builder_set(&fields, "reasons", step->reasons ? value_ref(step->reasons) : value_empty_list());
    builder_set(&fields, "changes", step->changes ? value_ref(step->changes) : value_empty_list());
    if (has_properties && step->new_properties)
      builder_set(&fields, "properties", value_ref(step->new_properties));
    builder_add(&steps, builder_map(&fields));
  }
  return builder_list(&steps);
}

Value *plan_to_value(const Plan *plan) { return list_steps(plan, false); }

Value *plan_pack(const Plan *plan) { return list_steps(plan, true); }

/* A plan from an older hearth has only the values that it showed. */
static Value *properties_of(const Value *step) {
  const Value *changes = value_get(step, "changes");
  if (value_get(step, "properties"))
    return value_ref(value_get(step, "properties"));
  g_auto(Builder) shown = {0};
  for (size_t i = 0; i < value_count(changes); i++) {
    const Value *name = value_get(value_item(changes, i), "property");
    const Value *after = value_get(value_item(changes, i), "after");
    if (value_is(name, VALUE_STRING) && after)
      builder_put(&shown, name, value_ref(after));
  }
  return shown.count ? builder_map(&shown) : NULL;
}

Plan *plan_from_value(const Value *steps) {
  g_autoptr(Plan) plan = plan_new();
  for (size_t i = 0; i < value_count(steps); i++) {
    const Value *step = value_item(steps, i);
    const Value *path = value_get(step, "path");
    const Value *destructive = value_get(step, "destructive"); /* older ones allowed any update */
    int action = text_index(action_names, value_get(step, "action"));
    if (action < 0 || !value_is(path, VALUE_STRING))
      return NULL;
    plan_add(plan, (Step){.path = g_strdup(value_text(path)),
                          .type = value_ref(value_get(step, "type")),
                          .reasons = value_ref(value_get(step, "reasons")),
                          .changes = value_ref(value_get(step, "changes")),
                          .action = action,
                          .is_certain = value_is_true(value_get(step, "certain")),
                          .is_destructive = action == ACTION_UPDATE &&
                                            (!destructive || value_is_true(destructive)),
                          .new_properties = properties_of(step)});
  }
  return value_is(steps, VALUE_LIST) ? g_steal_pointer(&plan) : NULL;
}

size_t counts_total(const size_t *counts) {
  size_t sum = 0;
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    sum += counts[action];
  return sum;
}

Value *counts_to_value(const size_t *counts) {
  g_auto(Builder) entries = {0};
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    builder_set(&entries, action_names[action], value_integer((int64_t)counts[action]));
  return builder_map(&entries);
}

void counts_add_value(size_t *counts, const Value *map) {
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++) {
    const Value *count = value_get(map, action_names[action]);
    counts[action] += value_is(count, VALUE_INTEGER) ? count->as.integer : 0;
  }
}
