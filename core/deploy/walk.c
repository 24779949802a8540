/* Opening and closing stacks, and taking their nodes in order. */
#include "core/deploy/walk.h"

#include "core/deploy/constraints.h"
#include "core/deploy/handoff.h"
#include "core/deploy/teardown.h"
#include "templates/binding.h"

#include <inttypes.h>

static void walk_free(Walk *walk) {
  for (size_t i = 0; i < walk->count; i++) {
    value_unref(walk->nodes[i].entry);
    g_free(walk->nodes[i].inner_path);
  }
  scope_clear(&walk->scope);
  registry_clear(&walk->registry);
  g_clear_pointer(&walk->layout.made, template_free);
  value_unref(walk->layout.parameters);
  value_unref(walk->layout.outputs);
  value_unref(walk->old_parameters);
  value_unref(walk->providers);
  g_clear_pointer(&walk->graph, graph_free);
  g_free(walk->readable);
  g_free(walk->nodes);
  g_free(walk->path);
  g_free(walk);
}

static void settle_owner(const Walk *walk) {
  Node *node = walk->owner;
  Instance *instance = node->instance;
  Status status = instance->row.status;
  if (!walk->is_touched && !instance->saving.is_stored) {
    journal_remove(walk->run->journal, instance);
    node_hold(node, false);
  } else if (walk->result == NODE_DONE) {
    walk->run->counts[node->action] += walk->is_touched;
    if (status.phase == PHASE_IN_PROGRESS && walk->is_touched &&
        (node->is_selected || node->action))
      run_set_status(walk->run, instance, status.verb, PHASE_COMPLETE, NULL);
  } else if ((node->is_selected || node->action) &&
             (status.phase == PHASE_IN_PROGRESS || walk->result == NODE_FAILED)) {
    g_autoptr(Value) reason = value_string(
        walk->result == NODE_FAILED ? "a resource in it failed" : "stopped before it was complete");
    run_set_status(walk->run, instance,
                   status.phase == PHASE_IN_PROGRESS ? status.verb : VERB_UPDATE, PHASE_FAILED,
                   reason);
  }
  if (walk->is_touched) /* else its outputs are the stored ones */
    node->lacks = node_lacked(node);
  for (size_t i = 0; walk->is_touched && !node->lacks && i < walk->count; i++)
    node->lacks = walk->nodes[i].lacks;
  node->is_selected |= walk->is_touched; /* for --target-dependents */
}

void walk_leave(Walk *walk) {
  Node *owner = walk->owner;
  if (!run_report(walk->run, walk->path) && run_applies(walk->run))
    walk->result = NODE_FAILED;
  if (owner && owner->walk->is_outline) {
    owner->walk->result = walk->result;
  } else if (owner) {
    settle_owner(walk);
    node_finish(owner, walk->result);
  }
  walk_free(walk);
}

static void close_walk(void *data) {
  Walk *walk = data;
  for (size_t i = 0; walk->layout.made && i < walk->count; i++) {
    Instance *member = walk->nodes[i].instance;
    if (member)
      member->is_wanted = !(member->is_spare = i < walk->layout.spares);
  }
  if (walk->result == NODE_DONE && walk->is_touched)
    walk_settle_outputs(walk);
  walk_leave(walk);
}

void node_finish(Node *node, NodeResult result) {
  Walk *walk = node->walk;
  Scheduler *scheduler = walk->run->scheduler;
  Neighbours dependents = graph_needed_by(walk->graph, node_index(node));
  for (size_t i = 0; i < dependents.count; i++) {
    Node *dependent = &walk->nodes[dependents.nodes[i]];
    dependent->is_blocked |= result != NODE_DONE;
    if (!--dependent->waiting)
      scheduler_defer(scheduler, node_visit, dependent);
  }
  walk->result = MAX(walk->result, result);
  if (!--walk->unfinished)
    scheduler_defer(scheduler, close_walk, walk);
}

/* A nested stack that is left alone still passes its new properties to what is selected in it. */
static void add_needs_of_selected(const Node *owner) {
  ResourceRow *row = &owner->instance->row;
  g_autoptr(Value) needed = node_dependencies(owner);
  g_autoptr(Value) all = dependencies_union(row->dependencies, needed);
  if (value_count(all) == value_count(row->dependencies))
    return;
  value_replace(&row->dependencies, g_steal_pointer(&all));
  journal_save(owner->walk->run->journal, owner->instance);
}

void walk_touch(Walk *walk) {
  if (walk->is_touched)
    return;
  walk->is_touched = true;
  Node *owner = walk->owner;
  Journal *journal = walk->run->journal;
  if (owner)
    walk_touch(owner->walk);
  if (owner && !owner->is_selected && !owner->instance->saving.is_stored) {
    g_auto(Step) step = {.action = ACTION_CREATE, .is_certain = true};
    step_add_reason(&step, "it holds a resource that is selected");
    step_record(&step, &(Goal){.node = owner});
    run_set_status(walk->run, owner->instance, VERB_CREATE, PHASE_IN_PROGRESS, NULL);
  }
  if (owner && !owner->is_selected)
    add_needs_of_selected(owner);
  const Template *tmpl = walk->layout.tmpl;
  g_auto(StackRow) next = walk->stack->row;
  row_retain(TABLE_STACKS, &next);
  value_replace(&next.template_path, tmpl->path ? value_string(tmpl->path) : NULL);
  value_replace(&next.version, value_string(tmpl->dialect.version));
  value_replace(&next.plugins, value_ref(tmpl->dialect.plugins));
  value_replace(&next.mappings, tmpl->mappings->length ? value_ref(tmpl->mappings) : NULL);
  value_replace(&next.parameters, value_ref(walk->layout.parameters));
  if (walk->layout.outputs)
    value_replace(&next.outputs, value_ref(walk->layout.outputs));
  journal_put_stack(journal, walk->stack, &next);
}

void walk_mark_busy(Walk *walk) {
  Node *owner = walk->owner;
  if (!owner || owner->instance->row.status.phase == PHASE_IN_PROGRESS || !owner->is_selected)
    return;
  walk_mark_busy(owner->walk);
  run_set_status(walk->run, owner->instance, VERB_UPDATE, PHASE_IN_PROGRESS, NULL);
}

/* A stack that never came to be complete has nothing to protect, and must take a correction. */
static void check_immutable(const Walk *walk) {
  const Template *tmpl = walk->layout.tmpl;
  for (size_t i = 0;
       walk->stack->row.outputs && !walk->run->rollback_from && i < tmpl->parameter_names->length;
       i++) {
    const Parameter *parameter = &tmpl->parameters[i];
    const Value *old =
        parameter->immutable ? value_lookup(walk->old_parameters, parameter->name) : NULL;
    const Value *now = value_item(walk->layout.parameters, i);
    if (old && !value_has_unknown(old) && !value_has_unknown(now) &&
        !value_equal(old, now, LIKENESS_LOOSE))
      diagnostics_error(walk->run->problems, PROBLEM_REFUSED,
                        (Place){tmpl->source, parameter->name},
                        "the parameter \"%s\" is immutable, and its value would change",
                        value_text(parameter->name));
  }
}

static bool within_limits(const Walk *walk) {
  Run *run = walk->run;
  const Limits *limits = engine_limits(run->engine);
  Place place = walk->owner ? node_place(walk->owner) : (Place){walk->scope.source, NULL};
  run->resource_count += walk->layout.tmpl->resource_names->length;
  if (walk->depth <= limits->stack_depth && run->resource_count <= limits->resources)
    return true;
  scheduler_stop(run->scheduler); /* a tree that is too large could take for ever to finish */
  if (walk->depth > limits->stack_depth)
    return diagnostics_error(run->problems, PROBLEM_LIMIT, place,
                             "stacks are nested deeper than the limit of %" PRIu64
                             " levels; --max-stack-depth raises it",
                             limits->stack_depth);
  return diagnostics_error(run->problems, PROBLEM_LIMIT, place, TOO_MANY_RESOURCES,
                           limits->resources);
}

static Parent *proxy_for(const Node *owner) {
  Store *store = owner->walk->run->journal->store;
  return owner->walk->is_outline ? parent_new_stored(owner->instance->row.id, store)
                                 : parent_new(owner->instance, store);
}

static Walk *walk_new(Run *run, Node *owner, Stack *stack, Layout *layout) {
  Walk *walk = g_new0(Walk, 1);
  const Walk *outer = owner ? owner->walk : NULL;
  const Template *tmpl = layout->tmpl;
  walk->run = run;
  walk->owner = owner;
  walk->stack = stack;
  walk->path = owner ? node_path_in_tree(owner) : NULL;
  walk->depth = outer ? outer->depth + 1 : 0;
  walk->layout = *layout;
  *layout = (Layout){0};
  walk->old_parameters = value_ref(stack->row.parameters);
  walk->providers = owner ? node_providers(owner) : NULL;
  walk->registry = outer ? registry_nested(&outer->registry, owner->definition->name, owner->entry)
                         : registry_root(catalog_environment(run->catalog));
  walk->scope = (Scope){.engine = run->engine,
                        .problems = run->problems,
                        .hooks = &walk_hooks,
                        .data = walk,
                        .stack = stack,
                        .parent = owner ? proxy_for(owner) : NULL,
                        /* A group's members are of the template that holds the group. */
                        .dialect = outer && !tmpl->path ? outer->scope.dialect : &tmpl->dialect,
                        .source = tmpl->source,
                        .template_path = tmpl->path,
                        .parameters = walk->layout.parameters,
                        .mappings = tmpl->mappings,
                        .tmpl = tmpl};
  return walk;
}

void walk_open(Run *run, Node *owner, Stack *stack, Layout *layout, const Step *step) {
  Walk *walk = walk_new(run, owner, stack, layout);
  if (owner) {
    walk->former = step->former ? step->former->child : NULL;
    walk->is_doubtful = owner->walk->is_doubtful || (step->former && !step->is_certain);
  }
  if (!within_limits(walk)) {
    walk->result = NODE_FAILED;
    close_walk(walk);
    return;
  }
  if (run->branches && handoff_takes(walk))
    return;
  check_immutable(walk);
  bool is_sound = run_report(run, walk->path);
  is_sound &= walk_order(walk);
  if (!is_sound && run_applies(run))
    walk->result = NODE_FAILED;
  else if (!owner || owner->is_selected)
    walk_touch(walk);
  if (owner && owner->is_selected && !stack->saving.is_stored)
    journal_save_stack(run->journal, stack);

  walk->unfinished = walk->count;
  for (size_t i = 0; i < walk->count; i++) {
    Node *node = &walk->nodes[i];
    node->is_blocked = walk->result != NODE_DONE;
    if (!(node->waiting = graph_needs(walk->graph, i).count))
      scheduler_defer(run->scheduler, node_visit, node);
  }
  if (!walk->count)
    scheduler_defer(run->scheduler, close_walk, walk);
}

/* Deleting before replacing waits until all else is idle, so that no step is using what goes. */
static void resume_parked(Run *run) {
  g_autoptr(GPtrArray) parked = g_steal_pointer(&run->parked);
  run->parked = g_ptr_array_new();
  run->has_parked = true;
  teardown_run(run);
  for (guint i = 0; i < parked->len; i++) {
    Node *node = parked->pdata[i];
    if (!node->awaited->saving.is_removed)
      node_finish(node, run->failure ? NODE_FAILED : NODE_SKIPPED);
    else
      scheduler_defer(run->scheduler, node_visit, node);
  }
}

bool walk_finish(Run *run) {
  for (scheduler_drain(run->scheduler); run->parked->len; scheduler_drain(run->scheduler))
    resume_parked(run);
  return !run->failure && !scheduler_is_stopping(run->scheduler);
}

bool walk_tree(Run *run) {
  Layout layout = {.tmpl = catalog_template(run->catalog, value_text(run->input->template_path))};
  const Environment *environment = catalog_environment(run->catalog);
  if (!layout.tmpl || !environment)
    return false;
  ConstraintHost constraints = {run, &layout.tmpl->dialect, NULL};
  Checker checker = constraint_checker(&constraints, run->problems);
  layout.parameters = bind_root(&(Binding){layout.tmpl, environment, &checker},
                                run->input->parameters, run->mode == MODE_VALIDATE);
  run_report(run, NULL);
  walk_open(run, NULL, run->root, &layout, NULL);
  return walk_finish(run);
}
