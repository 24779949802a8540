/* The step executor, for resources that hold a stack: templates, groups and chains. */
#include "core/deploy/walk.h"

#include "base/uuid.h"

/* As Heat names it: after its parent and its resource, and unique. */
static Value *name_of_child(const Stack *parent, const Value *resource, const Value *uuid) {
  const size_t last_group = 24;
  if (value_has_unknown(uuid) || value_has_unknown(parent->row.name))
    return value_unknown();
  return value_string_take(g_strdup_printf("%s-%s-%s", value_text(parent->row.name),
                                           value_text(resource), value_text(uuid) + last_group));
}

static void start_stack(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  Instance *instance = instance_start(step, goal);
  instance->row.physical_id = run_generates(run) ? uuid_new() : value_unknown();
  StackRow row = {.id = journal_new_id(run->journal),
                  .root_id = run->root->row.id,
                  .owner_id = instance->row.id,
                  .name =
                      name_of_child(node->walk->stack, goal->row.name, instance->row.physical_id),
                  .uuid = value_ref(instance->row.physical_id)};
  instance_adopt(instance, stack_new(&row));
  if (node->is_selected) /* else it is saved if something inside it is selected */
    run_set_status(run, instance, VERB_CREATE, PHASE_IN_PROGRESS, NULL);
}

static void keep_stack(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  Instance *instance = step->kept;
  instance_keep(step, goal);
  if (!node->is_selected)
    return;
  g_auto(ResourceRow) next;
  instance_redefine(instance, &goal->row, &next);
  journal_put(run->journal, instance, &next);
  if (step->action != ACTION_SAME)
    run_set_status(run, instance, VERB_UPDATE, PHASE_IN_PROGRESS, NULL);
}

void step_enter(const Step *step, Goal *goal) {
  Node *node = goal->node;
  Run *run = node->walk->run;
  Layout layout = {.tmpl = node->tmpl, .parameters = g_steal_pointer(&goal->parameters)};
  if (!node->tmpl && !(group_is_known(goal) && group_lay_out(&layout, goal, step))) {
    bool ok = node_report(node);
    node_hold(node, node->is_selected);
    node_finish(node, ok || !run_applies(run) ? NODE_DONE : NODE_FAILED);
    return;
  }
  (step->kept ? keep_stack : start_stack)(step, goal);
  node->instance->is_visited = true;
  node->instance->is_converged = node->is_selected && !value_count(run->request->options.excludes);
  walk_open(run, node, node->instance->child, &layout, step);
}
