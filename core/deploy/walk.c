/* Opening and closing stacks, and taking their nodes in order. */
#include "core/deploy/walk.h"

#include "core/deploy/selection.h"
#include "core/deploy/teardown.h"
#include "core/eval/constraints.h"
#include "templates/binding.h"

#include <inttypes.h>

static void visit(void *data);

char *node_path_in_tree(const Node *node) {
  return path_join(node->walk->path, node->definition->name);
}

Place node_place(const Node *node) {
  const Definition *definition = node->definition;
  return (Place){node->walk->scope.source,
                 node->walk->layout.made ? definition->node : definition->name};
}

void node_focus(const Node *node) {
  node->walk->reader = node;
  node->walk->scope.subject = node->definition->node;
  node->walk->scope.label = NULL;
}

bool node_report(const Node *node) {
  Run *run = node->walk->run;
  g_autofree char *path = run->problems->items->len ? node_path_in_tree(node) : NULL;
  return run_report(run, path);
}

void node_hold(Node *node, bool is_opaque) {
  const Definition *definition = node->definition;
  Instance *instance = stack_current(node->walk->stack, definition->name);
  if (!instance) {
    ResourceRow row = {.name = value_ref(definition->name)};
    instance = stack_add(node->walk->stack, &row);
  }
  node->is_missing = !is_opaque && !instance->row.physical_id;
  node->instance = instance;
  instance->is_wanted = true;
  instance->is_opaque = is_opaque || node->is_missing;
  instance_offer(node);
}

static void walk_free(Walk *walk) {
  for (size_t i = 0; i < walk->count; i++)
    value_unref(walk->nodes[i].entry);
  scope_clear(&walk->scope);
  registry_clear(&walk->registry);
  g_clear_pointer(&walk->layout.made, template_free);
  value_unref(walk->layout.parameters);
  value_unref(walk->layout.outputs);
  value_unref(walk->old_parameters);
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
  node->is_selected |= walk->is_touched; /* for --target-dependents */
}

static void close_walk(void *data) {
  Walk *walk = data;
  Node *owner = walk->owner;
  for (size_t i = 0; i < walk->layout.spares && i < walk->count; i++)
    if (walk->nodes[i].instance)
      walk->nodes[i].instance->is_wanted = false;
  if (walk->result == NODE_DONE && walk->is_touched)
    walk_settle_outputs(walk);
  if (!run_report(walk->run, walk->path) && run_applies(walk->run))
    walk->result = NODE_FAILED;
  if (owner)
    settle_owner(walk);
  NodeResult result = walk->result;
  walk_free(walk);
  if (owner)
    node_finish(owner, result);
}

void node_finish(Node *node, NodeResult result) {
  Walk *walk = node->walk;
  Scheduler *scheduler = walk->run->scheduler;
  Neighbours dependents = graph_needed_by(walk->graph, node_index(node));
  for (size_t i = 0; i < dependents.count; i++) {
    Node *dependent = &walk->nodes[dependents.nodes[i]];
    dependent->is_blocked |= result != NODE_DONE;
    if (!--dependent->waiting)
      scheduler_defer(scheduler, visit, dependent);
  }
  walk->result = MAX(walk->result, result);
  if (!--walk->unfinished)
    scheduler_defer(scheduler, close_walk, walk);
}

/* The first node that this one needs and for which `has` holds; for `outward`, its owners' too. */
static const Node *find_need(const Node *node, bool (*has)(const Node *), bool outward) {
  for (; node; node = outward ? node->walk->owner : NULL) {
    Neighbours needs = graph_needs(node->walk->graph, node_index(node));
    for (size_t i = 0; i < needs.count; i++)
      if (has(&node->walk->nodes[needs.nodes[i]]))
        return &node->walk->nodes[needs.nodes[i]];
  }
  return NULL;
}

static bool is_selected(const Node *node) { return node->is_selected; }
static bool is_missing(const Node *node) { return node->is_missing; }

/* An import also makes the plain values that it may need, which touches nothing. */
static bool selects(const Node *node, const char *path) {
  const Request *request = node->walk->run->request;
  if (request->command == COMMAND_IMPORT)
    return value_get(request->imports, path) ||
           (node->type && !node->container && node->type->api.nature != HEARTH_EFFECTFUL &&
            !stack_current(node->walk->stack, node->definition->name) &&
            !find_need(node, is_missing, true));
  return selection_includes(&request->choices, path) ||
         (request->choices.target_dependents && !patterns_cover(request->choices.excludes, path) &&
          find_need(node, is_selected, true));
}

static void select_node(Node *node) {
  Run *run = node->walk->run;
  node->is_selected = !run_is_partial(run);
  if (node->is_selected)
    return;
  g_autofree char *path = node_path_in_tree(node);
  node->is_selected = selects(node, path);
  const Node *lacked = node->is_selected && run->request->command != COMMAND_IMPORT
                           ? find_need(node, is_missing, true)
                           : NULL;
  if (!lacked)
    return;
  g_autofree char *lacked_path = node_path_in_tree(lacked);
  node->is_selected = false;
  if (patterns_cover(run->request->choices.targets, path))
    diagnostics_error(run->problems, PROBLEM_REFUSED, node_place(node),
                      "it needs %s, which has not been deployed; add --target %s", lacked_path,
                      lacked_path);
  else
    diagnostics_warn(run->problems, PROBLEM_NOTICE, node_place(node),
                     "it is left out too, because it needs %s, which has not been deployed",
                     lacked_path);
}

void node_give_up(Node *node) {
  Run *run = node->walk->run;
  g_autoptr(Value) reason = run_first_error(run);
  g_autofree char *path = node_path_in_tree(node);
  bool exists = stack_current(node->walk->stack, node->definition->name);
  run_report(run, path);
  if (run_applies(run))
    journal_event(run->journal, path, (Status){exists ? VERB_UPDATE : VERB_CREATE, PHASE_FAILED},
                  reason);
  else
    node_hold(node, true);
  node_finish(node, run_applies(run) ? NODE_FAILED : NODE_DONE);
}

static bool must_delete_first(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  return run_applies(node->walk->run) && step->action == ACTION_REPLACE && !step->kept &&
         step->current && step->current->row.physical_id &&
         (value_is_true(value_get(goal->row.lifecycle, "delete_before_replace")) ||
          (node->type && (node->type->api.flags & HEARTH_TYPE_DELETE_FIRST)));
}

/* Whether the old instance was deleted first. */
static bool completes_replacement(const Node *node, const Step *step) {
  Run *run = node->walk->run;
  g_autofree char *path =
      run->has_parked && step->action == ACTION_CREATE ? node_path_in_tree(node) : NULL;
  return path && plan_has(run->preview, path, ACTION_REPLACE);
}

static void take_step(Goal *goal) {
  Node *node = goal->node;
  Run *run = node->walk->run;
  g_auto(Step) step = {0};
  step_generate(&step, goal);
  bool adopts = step.action == ACTION_IMPORT; /* then only reading the object settles the step */
  if (node->is_selected && !adopts)
    step_guard(&step, goal);
  if (run->problems->errors && (run_applies(run) || !node->tmpl)) {
    node_give_up(node);
    return;
  }
  node_report(node);
  if (node->is_selected)
    walk_touch(node->walk);
  node->action = completes_replacement(node, &step) ? ACTION_REPLACE : step.action;
  if (must_delete_first(&step, goal)) {
    doom_for_replacement(run, step.current);
    g_ptr_array_add(run->parked, node);
    return;
  }
  if (node->is_selected && !adopts)
    step_record(&step, goal);
  (adopts ? step_adopt : node->container ? step_enter : step_execute)(&step, goal);
}

static void visit_doubtful(Node *node) {
  g_auto(Goal) goal = {.node = node};
  g_auto(Step) step = {.action = stack_current(node->walk->stack, node->definition->name)
                                     ? ACTION_UPDATE
                                     : ACTION_CREATE};
  step_add_reason(&step, "whether it exists hangs on a condition that is not known yet");
  if (node->is_selected)
    step_record(&step, &goal);
  if (node->is_selected && run_applies(node->walk->run)) {
    diagnostics_error(node->walk->run->problems, PROBLEM_CONDITION, node_place(node),
                      "its condition depends on a resource that has not been deployed");
    node_give_up(node);
    return;
  }
  node_hold(node, node->is_selected);
  node_finish(node, NODE_DONE);
}

static void check_replaceable(const Node *node) {
  Run *run = node->walk->run;
  const Value *patterns = run->request->choices.replaces;
  if (!value_count(patterns) || (node->is_selected && !node->definition->external_id))
    return;
  g_autofree char *path = node_path_in_tree(node);
  for (size_t i = 0; i < patterns->length; i++)
    if (value_is_text(value_item(patterns, i), path)) /* a glob takes what it can */
      diagnostics_error(
          run->problems, PROBLEM_REFUSED, node_place(node), "--replace names it, but %s",
          node->is_selected ? "it is external" : "--target or --exclude leaves it out");
}

static void visit_resource(Node *node) {
  Run *run = node->walk->run;
  select_node(node);
  check_replaceable(node);
  if (node->is_broken || run->problems->errors) {
    node_give_up(node);
    return;
  }
  node_report(node);
  if (node->is_doubtful) {
    visit_doubtful(node);
    return;
  }
  g_auto(Goal) goal = {0};
  goal_evaluate(&goal, node);
  const Instance *current = stack_current(node->walk->stack, node->definition->name);
  /* A nested stack that is not selected may still hold something that is. */
  bool passes_through =
      node->container && (!current || value_equal(current->row.implementation,
                                                  goal.row.implementation, LIKENESS_TYPED));
  if (run->problems->errors && (run_applies(run) || !node->tmpl)) {
    node_give_up(node);
  } else if (node->is_selected || passes_through) {
    take_step(&goal);
  } else {
    node_report(node);
    node_hold(node, false);
    node_finish(node, NODE_DONE);
  }
}

static bool has_changed(const Node *node) {
  return node->action != ACTION_SAME || node->holds_changes;
}

static void open_gate(void *gate) { node_finish(gate, NODE_DONE); }

static void visit(void *data) {
  Node *node = data;
  Run *run = node->walk->run;
  if (node->is_blocked || scheduler_is_stopping(run->scheduler))
    node_finish(node, NODE_SKIPPED);
  else if (!node->definition)
    scheduler_pause(
        run->scheduler,
        run_applies(run) && find_need(node, has_changed, false) ? node->walk->layout.pause : 0,
        open_gate, node);
  else if (node->is_off)
    node_finish(node, NODE_DONE);
  else
    visit_resource(node);
}

/* With --target, a parameter may be unknown even at deployment. */
static Value *known_parameters(const Walk *walk) {
  const Value *parameters = walk->layout.parameters;
  if (!run_applies(walk->run) || !value_has_unknown(parameters))
    return value_ref(parameters);
  g_auto(Builder) known = {0};
  for (size_t i = 0; i < parameters->length; i++) {
    const Value *name = value_key(parameters, i);
    const Value *value = value_item(parameters, i);
    if (value_has_unknown(value))
      value = value_lookup(walk->old_parameters, name);
    if (value)
      builder_put(&known, name, value_ref(value));
  }
  return builder_map(&known);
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
  value_replace(&next.parameters, known_parameters(walk));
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
    if (old && !value_has_unknown(now) && !value_equal(old, now, LIKENESS_LOOSE))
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
  walk->registry = outer ? registry_nested(&outer->registry, owner->definition->name, owner->entry)
                         : registry_root(catalog_environment(run->catalog));
  walk->scope = (Scope){.engine = run->engine,
                        .problems = run->problems,
                        .hooks = &walk_hooks,
                        .data = walk,
                        .stack = stack,
                        .parent = owner ? parent_new(owner->instance, run->journal->store) : NULL,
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
      scheduler_defer(run->scheduler, visit, node);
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
    node->was_parked = true;
    if (stack_current(node->walk->stack, node->definition->name))
      node_finish(node, run->failure ? NODE_FAILED : NODE_SKIPPED);
    else
      scheduler_defer(run->scheduler, visit, node);
  }
}

bool walk_tree(Run *run) {
  Layout layout = {.tmpl = catalog_template(run->catalog, value_text(run->input->template_path))};
  const Environment *environment = catalog_environment(run->catalog);
  if (!layout.tmpl || !environment)
    return false;
  ConstraintHost constraints = {run->engine, &layout.tmpl->dialect};
  Checker checker = constraint_checker(&constraints, run->problems);
  layout.parameters = bind_root(&(Binding){layout.tmpl, environment, &checker},
                                run->input->parameters, run->mode == MODE_VALIDATE);
  run_report(run, NULL);
  walk_open(run, NULL, run->root, &layout, NULL);
  for (scheduler_drain(run->scheduler); run->parked->len; scheduler_drain(run->scheduler))
    resume_parked(run);
  return !run->failure && !scheduler_is_stopping(run->scheduler);
}
