/* Visiting one node, once all that it needs has finished. */
#include "core/deploy/walk.h"

#include "core/deploy/policy.h"
#include "core/deploy/teardown.h"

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
  node->lacks = is_opaque || instance->row.physical_id ? NULL : instance;
  node->instance = instance;
  instance->is_wanted = true;
  instance->is_opaque = is_opaque || node->lacks;
  instance_offer(node);
}

const Node *node_find_need(const Node *node, bool (*has)(const Node *), bool outward) {
  for (; node; node = outward ? node->walk->owner : NULL) {
    Neighbours needs = graph_needs(node->walk->graph, node_index(node));
    for (size_t i = 0; i < needs.count; i++)
      if (has(&node->walk->nodes[needs.nodes[i]]))
        return &node->walk->nodes[needs.nodes[i]];
  }
  return NULL;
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

/* A delete that was begun is finished first, or it might take the new object with it. */
Instance *step_obstacle(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  if (!step->former || step->former->saving.is_removed)
    return NULL;
  for (Instance *old = stack_newest(step->former->stack, goal->row.name); old; old = old->previous)
    if (old->row.status.verb == VERB_DELETE && !old->child)
      return old;
  const Value *chosen = value_get(goal->row.lifecycle, "delete_before_replace");
  bool deletes_first = chosen ? value_is_true(chosen)
                              : node->type && (node->type->api.flags & HEARTH_TYPE_DELETE_FIRST);
  return deletes_first ? step->former : NULL;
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
  Instance *obstacle = run_applies(run) ? step_obstacle(&step, goal) : NULL;
  if (obstacle) {
    doom_for_replacement(run, obstacle);
    node->awaited = obstacle;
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

/* A nested stack that is not selected may still hold something that is. */
static bool passes_through(const Goal *goal) {
  const Instance *current = stack_current(goal->node->walk->stack, goal->row.name);
  return !move_is_put_off(goal) && goal->node->container &&
         (!current ||
          value_equal(current->row.implementation, goal->row.implementation, LIKENESS_TYPED));
}

static void visit_resource(Node *node) {
  Run *run = node->walk->run;
  node_select(node);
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
  if (!node->is_selected && !node->container && run_applies(run))
    diagnostics_clear(run->problems); /* it has been validated, and is not being deployed */
  if (run->problems->errors && (run_applies(run) || !node->tmpl)) {
    node_give_up(node);
  } else if (node->is_selected || passes_through(&goal)) {
    if (node_plans_whole(node)) /* other nodes will have their turn meanwhile */
      node_report(node);
    goal_await_forecast(&goal, take_step);
  } else {
    node_report(node);
    node_hold(node, false);
    policies_note_kept(run, node->instance);
    node_finish(node, NODE_DONE);
  }
}

bool node_has_changed(const Node *node) { return node->action != ACTION_SAME || node->inner_path; }

static bool changes_world(const Node *node) {
  return node_has_changed(node) &&
         (!node->type || node->container || node->type->api.nature == HEARTH_EFFECTFUL ||
          node_find_need(node, node_has_changed, false));
}

bool node_is_premature(const Node *node) {
  return node->walk->run->mode == MODE_PREVIEW && node_find_need(node, changes_world, true);
}

static void open_gate(void *gate) { node_finish(gate, NODE_DONE); }

/* Whether its step may act, wait, or be refused for what only a preview shows. */
static bool needs_preview(const Node *node) {
  const Definition *definition = node->definition;
  return !definition ||
         (!node->is_off && (definition->lifecycle || definition->external_id ||
                            (node->type && (node->type->api.nature == HEARTH_EFFECTFUL ||
                                            (node->type->api.flags & HEARTH_TYPE_DELETE_FIRST)))));
}

void node_visit(void *data) {
  Node *node = data;
  Run *run = node->walk->run;
  if (run->tentative && needs_preview(node))
    scheduler_stop(run->scheduler);
  if (node->is_blocked || scheduler_is_stopping(run->scheduler))
    node_finish(node, NODE_SKIPPED);
  else if (!node->definition)
    scheduler_pause(run->scheduler,
                    run_applies(run) && node_find_need(node, node_has_changed, false)
                        ? node->walk->layout.pause
                        : 0,
                    open_gate, node);
  else if (node->is_off)
    node_finish(node, NODE_DONE);
  else
    visit_resource(node);
}
