/* Opening and closing stacks. */
#include "core/walk/walk.h"

#include "core/state/transitions.h"
#include "core/walk/child_runner.h"
#include "core/walk/constraints.h"
#include "core/walk/containers.h"
#include "core/walk/definition.h"
#include "core/walk/delete_first.h"
#include "core/walk/restore.h"
#include "core/walk/skip.h"
#include "core/walk/stack_rows.h"
#include "templates/binding.h"

#include <inttypes.h>

enum { RESOURCE_BYTES = 1024 }; /* of its rows, node and steps, apart from their values */

static void walk_free(Walk *walk) {
  for (size_t i = 0; i < walk->count; i++) {
    value_unref(walk->nodes[i].entry);
    value_unref(walk->nodes[i].traces);
    value_unref(walk->nodes[i].items);
    value_unref(walk->nodes[i].outputs_read);
    value_unref(walk->nodes[i].property_causes);
    g_clear_pointer(&walk->nodes[i].past, past_free);
    g_free(walk->nodes[i].inner_path);
  }
  scope_clear(&walk->scope);
  footprint_clear(&walk->footprint);
  diagnostics_free(walk->problems);
  registry_clear(&walk->registry);
  g_clear_pointer(&walk->layout.made, template_free);
  value_unref(walk->layout.parameters);
  value_unref(walk->layout.outputs);
  value_unref(walk->old_parameters);
  value_unref(walk->providers);
  g_clear_pointer(&walk->leftovers, g_array_unref);
  g_clear_pointer(&walk->graph, graph_free);
  g_free(walk->readable);
  g_free(walk->nodes);
  g_free(walk->path);
  g_free(walk);
}

static void settle_owner(const Walk *walk) {
  Node *owner = walk->owner;
  Executor *executor = &walk->run->executor;
  Result result = walk->traversal.result;
  if (!walk->is_touched && !owner->instance->saving.is_stored) {
    transition_forget(executor->journal, owner->instance);
    node_hold(owner, false);
    return;
  }
  executor->counts[owner->action] += result == RESULT_DONE && walk->is_touched;
  if ((owner->is_selected || owner->action) && (result != RESULT_DONE || walk->is_touched))
    execute_leave(executor, owner->instance, visit_step(owner->visit), result);
  /* A template that is left alone has its stored outputs. */
  const StackRow *row = &walk->stack->row;
  if (!walk->is_touched && !walk->layout.made && !row->never_complete &&
      !value_has_unknown(row->outputs))
    return;
  owner->missing = node_missing_dependency(owner);
  for (size_t i = 0; !owner->missing && i < walk->count; i++)
    owner->missing = walk->nodes[i].missing;
  owner->is_selected |= walk->is_touched; /* for --target-dependents */
}

void walk_leave(Walk *walk) {
  Node *owner = walk->owner;
  if (!walk_report(walk) && run_applies(walk->run))
    walk->traversal.result = RESULT_FAILED;
  if (owner && owner->walk->is_stub) {
    owner->walk->traversal.result = walk->traversal.result;
  } else if (owner) {
    walk_pass_causes(walk);
    settle_owner(walk);
    visit_end(owner->visit, walk->traversal.result);
  }
  walk_free(walk);
}

static void mark_spares(const Walk *walk) {
  for (size_t i = 0; i < walk->layout.tmpl->resource_names->length; i++)
    if (walk->nodes[i].instance)
      marks_change(walk->run->marks, walk->nodes[i].instance,
                   i < walk->layout.spares ? MARK_SPARE : MARK_WANTED, MARK_SPARE | MARK_WANTED);
}

static void close_walk(void *data) {
  Walk *walk = data;
  const Run *run = walk->run;
  const StackRow *row = &walk->stack->row;
  /* A rollback completes no root that has never been complete. */
  bool is_complete = walk->traversal.result == RESULT_DONE &&
                     (!run->gate.undo || walk->owner || (row->outputs && !row->never_complete));
  if (walk->layout.made && walk->nodes)
    mark_spares(walk);
  if (!walk->layout.made && walk->is_touched && is_complete)
    walk_settle_outputs(walk);
  else if (!walk->layout.made && walk->is_touched && run->executor.kind == &applying)
    walk_salvage_outputs(walk);
  if (is_complete && !run->gate.undo && !run_is_partial(run))
    walk_settle_references(walk);
  if (is_complete && walk->owner && run->config.keeps_footprints)
    walk_settle_footprint(walk);
  walk_leave(walk);
}

/* A stack that has never been complete must accept a corrected value. */
static void check_immutable(const Walk *walk) {
  const Template *tmpl = walk->layout.tmpl;
  if (!walk->stack->row.outputs || walk->stack->row.never_complete || walk->run->gate.undo)
    return;
  for (size_t i = 0; i < tmpl->parameter_names->length; i++) {
    const Parameter *parameter = &tmpl->parameters[i];
    const Value *old =
        parameter->immutable ? value_lookup(walk->old_parameters, parameter->name) : NULL;
    const Value *now = value_item(walk->layout.parameters, i);
    if (old && !value_has_unknown(old) && !value_has_unknown(now) &&
        !value_equal(old, now, LIKENESS_LOOSE))
      diagnostics_error(walk->problems, PROBLEM_REFUSED, (Place){tmpl->source, parameter->name},
                        "the parameter \"%s\" is immutable, and its value would change",
                        value_text(parameter->name));
  }
}

static bool within_limits(const Walk *walk) {
  Run *run = walk->run;
  const Limits *limits = engine_limits(run->executor.engine);
  Place place = walk->owner ? node_place(walk->owner) : (Place){walk->scope.source, NULL};
  run->resource_count += walk->layout.tmpl->resource_names->length;
  g_autofree char *excess = budget_spend(limits->budget, 0, run->resource_count * RESOURCE_BYTES);
  if (walk->depth <= limits->stack_depth && run->resource_count <= limits->resources && !excess)
    return true;
  scheduler_stop(run->executor.scheduler); /* a tree that is too large could take for ever */
  if (excess && walk->depth <= limits->stack_depth && run->resource_count <= limits->resources)
    return diagnostics_error(walk->problems, PROBLEM_LIMIT, place, "%s", excess);
  if (walk->depth > limits->stack_depth)
    return diagnostics_error(walk->problems, PROBLEM_LIMIT, place,
                             "stacks are nested deeper than the limit of %" PRIu64
                             " levels; --max-stack-depth raises it",
                             limits->stack_depth);
  return diagnostics_error(walk->problems, PROBLEM_LIMIT, place, TOO_MANY_RESOURCES,
                           limits->resources);
}

static Parent *proxy_for(const Node *owner) {
  Store *store = owner->walk->run->executor.journal->store;
  return owner->walk->is_stub ? parent_new_stored(owner->instance->row.id, store)
                              : parent_new(owner->instance, owner->walk->scope.parent, store);
}

static void inherit(Walk *walk, const Node *owner) {
  const Walk *outer = owner->walk;
  const Decision *decision = owner->visit ? &owner->visit->work.decision : NULL;
  const Instance *former = decision ? decision->former : NULL;
  walk->path = node_path_in_tree(owner);
  walk->depth = outer->depth + 1;
  walk->providers = node_providers(owner);
  walk->registry = registry_nested(&outer->registry, owner->definition->name, owner->entry);
  walk->former = former ? former->child : NULL;
  walk->is_uncertain = outer->is_uncertain || (former && !decision->diff.step.is_certain);
  walk->scope.parent = proxy_for(owner);
  if (!walk->layout.tmpl->path) /* a group's members are of the template that holds the group */
    walk->scope.dialect = outer->scope.dialect;
}

static Walk *walk_new(Run *run, Node *owner, Stack *stack, Layout *layout) {
  Walk *walk = g_new(Walk, 1);
  const Template *tmpl = layout->tmpl;
  *walk = (Walk){.run = run,
                 .owner = owner,
                 .stack = stack,
                 .layout = *layout,
                 .old_parameters = value_ref(stack->row.parameters),
                 .problems = diagnostics_new(),
                 .traversal = {.scheduler = run->executor.scheduler,
                               .visit = walk_visit,
                               .close = close_walk,
                               .data = walk}};
  *layout = (Layout){0};
  walk->scope = (Scope){.engine = run->executor.engine,
                        .problems = walk->problems,
                        .hooks = &walk_hooks,
                        .data = walk,
                        .stack = stack,
                        .dialect = &tmpl->dialect,
                        .source = tmpl->source,
                        .template_path = tmpl->path,
                        .parameters = walk->layout.parameters,
                        .mappings = tmpl->mappings,
                        .tmpl = tmpl};
  if (owner)
    inherit(walk, owner);
  else
    walk->registry = registry_root(catalog_environment(run->config.catalog));
  if (!owner && run->config.parent)
    walk->scope.parent = parent_new_stand_in(run->config.parent);
  return walk;
}

void walk_open(Run *run, Node *owner, Stack *stack, Layout *layout) {
  Walk *walk = walk_new(run, owner, stack, layout);
  if (!within_limits(walk)) {
    walk->traversal.result = RESULT_FAILED;
    close_walk(walk);
    return;
  }
  if (run->children && run->children->take(run->children, walk))
    return;
  check_immutable(walk);
  bool is_sound = walk_report(walk);
  is_sound &= walk_order(walk);
  if (!is_sound && run_applies(run))
    walk->traversal.result = RESULT_FAILED;
  else if (!owner || owner->is_selected)
    walk_touch(walk);
  if (owner && owner->is_selected && !stack->saving.is_stored)
    journal_save_stack(run->executor.journal, stack);
  walk->traversal.graph = walk->graph;
  walk->traversal.count = walk->count;
  traversal_start(&walk->traversal);
}

bool walk_finish(Run *run) {
  bool ok = executor_finish(&run->executor);
  for (; run->parked->len; ok = executor_finish(&run->executor))
    parked_release(run);
  return ok;
}

/* A stand-in parent's properties are parameters, as a real one's would be. */
static Value *given_parameters(const Run *run, const Template *tmpl) {
  const Value *properties = value_get(run->config.parent, "properties");
  g_auto(Builder) given = {0};
  for (size_t i = 0; i < value_count(properties); i++)
    if (value_lookup(tmpl->parameter_names, value_key(properties, i)))
      builder_put(&given, value_key(properties, i), value_ref(value_item(properties, i)));
  builder_extend(&given, run->config.input->parameters);
  return builder_map(&given);
}

bool run_build(Run *run) {
  const Input *input = run->config.input;
  Layout layout = {.tmpl = catalog_template(run->config.catalog, value_text(input->template_path))};
  const Environment *environment = catalog_environment(run->config.catalog);
  if (!layout.tmpl || !environment)
    return false;
  g_autoptr(Diagnostics) problems = diagnostics_new();
  ConstraintHost constraints = {run, &layout.tmpl->dialect, NULL, problems};
  Checker checker = constraint_checker(&constraints, problems);
  g_autoptr(Value) given = given_parameters(run, layout.tmpl);
  layout.parameters = bind_root(&(Binding){layout.tmpl, environment, &checker}, given,
                                run->executor.kind == &validating);
  executor_report(&run->executor, problems, NULL);
  walk_open(run, NULL, run->root, &layout);
  return walk_finish(run);
}
