/* A stack's outputs. As in Heat, one that fails to evaluate is null, and fails only what uses
 * it. */
#include "core/walk/definition.h"

static void focus(Walk *walk, const Output *output, const char *label) {
  walk->reader = NULL;
  walk->scope.problems = walk->problems;
  walk->scope.subject = output->node;
  walk->scope.label = label;
}

static char *label_of(const Output *output) {
  return g_strconcat("outputs.", value_text(output->name), NULL);
}

void walk_check_outputs(Walk *walk) {
  const Template *tmpl = walk->layout.tmpl;
  walk->scope.is_checking_output = true;
  for (size_t i = 0; i < tmpl->output_names->length; i++) {
    g_autofree char *label = label_of(&tmpl->outputs[i]);
    focus(walk, &tmpl->outputs[i], label);
    if (value_is_true(scope_test(&walk->scope, tmpl->outputs[i].condition)))
      scope_check(&walk->scope, tmpl->outputs[i].value);
  }
  walk->scope.is_checking_output = false;
  walk->scope.label = NULL;
}

/* Turns errors into warnings, except for an exceeded limit. */
static void soften(Diagnostics *problems) {
  problems->errors = 0;
  for (guint i = 0; i < problems->items->len; i++) {
    Diagnostic *diagnostic = problems->items->pdata[i];
    if (!diagnostic->is_warning && diagnostic->problem != PROBLEM_LIMIT) {
      diagnostic->is_warning = true;
      diagnostic->problem = PROBLEM_OUTPUT;
    }
    problems->errors += !diagnostic->is_warning;
  }
}

/* The check may have reported the same already. */
static bool repeats_an_error(const Walk *walk) {
  const Run *run = walk->run;
  const Diagnostic *found = walk->problems->items->pdata[0];
  const GPtrArray *reported = run->executor.engine->diagnostics->items;
  for (guint i = 0; run->executor.failure && i < reported->len; i++) {
    const Diagnostic *other = reported->pdata[i];
    if (!other->is_warning && other->source == found->source &&
        other->mark.line == found->mark.line)
      return true;
  }
  return false;
}

/* NULL if its condition is false. */
static Value *value_of(Walk *walk, const Output *output) {
  g_autofree char *label = label_of(output);
  focus(walk, output, label);
  const Value *is_on = scope_test(&walk->scope, output->condition);
  Value *value = value_is_true(is_on)           ? scope_evaluate(&walk->scope, output->value)
                 : is_on->kind == VALUE_UNKNOWN ? value_unknown()
                                                : NULL;
  walk->scope.label = NULL;
  return value;
}

/* Sets `*failure` if there is no value. */
static Value *evaluate_output(Walk *walk, const Output *output, Value **failure) {
  Run *run = walk->run;
  g_autoptr(Value) value = value_of(walk, output);
  *failure = executor_first_error(&run->executor, walk->problems);
  soften(walk->problems);
  if (*failure && !run_applies(run) && !walk->problems->errors && repeats_an_error(walk)) {
    diagnostics_clear(walk->problems);
    value_replace(failure, NULL);
    return value_unknown();
  }
  if (!walk_report(walk) && run_applies(run))
    walk->traversal.result = RESULT_FAILED;
  return value && !*failure ? g_steal_pointer(&value) : value_null();
}

/* For `hearth eval`. One that nothing has used may have an error, which Heat never sees. */
static Value *evaluate_conditions(Walk *walk) {
  const Value *names = walk->layout.tmpl->condition_names;
  g_auto(Builder) results = {0};
  walk->scope.problems = walk->problems;
  for (size_t i = 0; i < names->length; i++) {
    const Value *result = scope_condition(&walk->scope, value_key(names, i), NULL);
    if (result->kind == VALUE_BOOLEAN)
      builder_put(&results, value_key(names, i), value_ref(result));
  }
  diagnostics_clear(walk->problems);
  return results.count ? builder_map(&results) : NULL;
}

static Value *salvage_output(Walk *walk, const Output *output, Value **failure) {
  const StackRow *row = &walk->stack->row;
  g_autoptr(Value) value = value_of(walk, output);
  bool is_sound = !walk->problems->errors && !value_has_unknown(value);
  diagnostics_clear(walk->problems);
  if (is_sound)
    return value ? g_steal_pointer(&value) : value_null();
  const Value *earlier = row->never_complete ? NULL : value_lookup(row->outputs, output->name);
  *failure = earlier ? value_ref(value_lookup(row->output_errors, output->name))
                     : value_string("it needs a resource that has not been deployed");
  return earlier ? value_ref(earlier) : value_null();
}

static void store_outputs(Walk *walk, Value *(*evaluate)(Walk *, const Output *, Value **failure),
                          bool never_complete) {
  const Template *tmpl = walk->layout.tmpl;
  g_auto(Builder) outputs = {0};
  g_auto(Builder) failures = {0};
  for (size_t i = 0; i < tmpl->output_names->length; i++) {
    Value *failure = NULL;
    builder_put(&outputs, tmpl->outputs[i].name, evaluate(walk, &tmpl->outputs[i], &failure));
    if (failure)
      builder_put(&failures, tmpl->outputs[i].name, failure);
  }
  g_auto(StackRow) next = walk->stack->row;
  row_retain(TABLE_STACKS, &next);
  value_replace(&next.outputs, builder_map(&outputs));
  value_replace(&next.output_errors, failures.count ? builder_map(&failures) : NULL);
  value_replace(&next.conditions, evaluate_conditions(walk));
  next.never_complete = never_complete;
  journal_put_stack(walk->run->executor.journal, walk->stack, &next);
}

void walk_settle_outputs(Walk *walk) { store_outputs(walk, evaluate_output, false); }

static bool has_outputs_to_read(const Instance *instance) {
  return instance_was_made(instance) && (!instance->child || instance->child->row.outputs);
}

void walk_salvage_outputs(Walk *walk) {
  const StackRow *row = &walk->stack->row;
  walk_report(walk);
  for (size_t i = 0; i < walk->layout.tmpl->resource_names->length; i++) {
    const Instance *current = node_current(&walk->nodes[i]);
    if (current && !has_outputs_to_read(current))
      marks_add(walk->run->marks, current, MARK_OUTPUTS_UNKNOWN);
    else if (!current && !walk->nodes[i].is_off)
      node_hold(&walk->nodes[i], true);
  }
  store_outputs(walk, salvage_output, !row->outputs || row->never_complete);
}
