#include "core/plan/plan.h"

#include "base/builder.h"
#include "base/text.h"

#include <string.h>

/* `by_path` holds a bit for each action, since old instances can share a path with a new one. */
enum { UNCERTAIN = 1 << ACTION_COUNT, GUARDED = UNCERTAIN << 1 };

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
  unsigned bits = GPOINTER_TO_UINT(g_hash_table_lookup(plan->by_path, step->path));
  bits |=
      1U << step->action | (step->is_certain ? 0 : UNCERTAIN) | (step->is_guarded ? GUARDED : 0);
  g_hash_table_insert(plan->by_path, step->path, GUINT_TO_POINTER(bits));
}

void plan_add(Plan *plan, Step step) {
  g_array_append_val(plan->steps, step);
  plan->counts[step.action]++;
  if (plan->by_path)
    index_step(plan, &step);
}

static unsigned bits_at(Plan *plan, const char *path) {
  if (!plan->by_path) {
    plan->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < plan->steps->len; i++)
      index_step(plan, plan_step(plan, i));
  }
  return GPOINTER_TO_UINT(g_hash_table_lookup(plan->by_path, path));
}

bool plan_has(Plan *plan, const char *path, Action action) {
  return bits_at(plan, path) & 1U << action;
}

bool plan_guards(Plan *plan, const char *path) { return bits_at(plan, path) & GUARDED; }

bool plan_doubts(Plan *plan, const char *path) {
  g_autofree char *above = g_strdup(path);
  for (char *end = above + strlen(above); end; end = strrchr(above, '/')) {
    *end = '\0';
    if (bits_at(plan, above) & UNCERTAIN)
      return true;
  }
  return false;
}

bool plan_allows(Plan *plan, const char *path, Action action) {
  bool is_half_a_replacement = action == ACTION_CREATE || action == ACTION_DELETE;
  return plan_has(plan, path, action) ||
         (is_half_a_replacement && plan_has(plan, path, ACTION_REPLACE)) || plan_doubts(plan, path);
}

Value *plan_to_value(const Plan *plan) {
  g_auto(Builder) steps = {0};
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    g_auto(Builder) fields = {0};
    builder_set(&fields, "path", value_string(step->path));
    builder_set(&fields, "type", value_ref(step->type));
    builder_set(&fields, "action", value_string(action_names[step->action]));
    builder_set(&fields, "certain", value_boolean(step->is_certain));
    builder_set(&fields, "reasons", step->reasons ? value_ref(step->reasons) : value_empty_list());
    builder_set(&fields, "changes", step->changes ? value_ref(step->changes) : value_empty_list());
    builder_add(&steps, builder_map(&fields));
  }
  return builder_list(&steps);
}

Plan *plan_from_value(const Value *steps) {
  g_autoptr(Plan) plan = plan_new();
  for (size_t i = 0; i < value_count(steps); i++) {
    const Value *step = value_item(steps, i);
    const Value *path = value_get(step, "path");
    int action = text_index(action_names, value_get(step, "action"));
    if (action < 0 || !value_is(path, VALUE_STRING))
      return NULL;
    plan_add(plan, (Step){.path = g_strdup(value_text(path)),
                          .action = action,
                          .is_certain = value_is_true(value_get(step, "certain"))});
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
