/* What a step may not do. One that is certain is refused in the preview, before any change; one
 * that hangs on an unknown is refused when its turn comes. */
#include "core/deploy/walk.h"

#include "core/deploy/dispatcher.h"
#include "core/deploy/policy.h"
#include "core/deploy/survey.h"

/* The template's word counts for the resource itself, so one deployment can unprotect and replace.
 */
static void check_protection(const Step *step, const Goal *goal) {
  const Instance *current = step->current;
  Diagnostics *problems = goal->node->walk->run->problems;
  if (!current || !instance_was_made(current) || goal->node->walk->run->rollback_from)
    return;
  const Instance *inside = stack_find_protected(current->child);
  g_autofree char *path = inside ? instance_path(inside) : NULL;
  if (value_is_true(value_get(goal->row.lifecycle, "protect")) ||
      stack_is_protected(current->stack))
    diagnostics_error(problems, PROBLEM_REFUSED, node_place(goal->node),
                      "it would be replaced, but is protected; remove lifecycle.protect from it, "
                      "or from what holds it, to allow that");
  else if (inside)
    diagnostics_error(problems, PROBLEM_REFUSED, node_place(goal->node),
                      "it would be replaced, but holds %s, which is protected; deploy without its "
                      "lifecycle.protect first",
                      path);
}

static bool has_unknown(const ResourceRow *row) {
  return value_has_unknown(row->properties) || value_has_unknown(row->metadata) ||
         value_has_unknown(row->physical_id) || value_has_unknown(row->update_policy) ||
         value_has_unknown(row->deletion_policy);
}

/* No plan can have foreseen what an earlier attempt of the same operation left half done. */
static bool finishes_own_work(const Step *step, const Run *run) {
  const Dispatcher *dispatcher = run->request->dispatcher;
  const Instance *current = step->current;
  return dispatcher && current && current->row.status.phase != PHASE_COMPLETE &&
         (current->row.id > dispatcher->first_id ||
          (current->child && step->action == ACTION_UPDATE));
}

void step_guard(const Step *step, const Goal *goal) {
  const Node *node = goal->node;
  Run *run = node->walk->run;
  Action action = step->action;
  Place place = node_place(node);
  if (run_applies(run) && has_unknown(&goal->row))
    diagnostics_error(run->problems, PROBLEM_REFUSED, place,
                      "it needs a value from a resource that has not been deployed");
  survey_has_settled(run, step->current);
  if (step->forbidden)
    diagnostics_error(run->problems, PROBLEM_REFUSED, place, "properties.%s cannot be changed",
                      value_text(step->forbidden));
  if (step->is_certain && action == ACTION_REPLACE)
    check_protection(step, goal);
  if (step->is_certain && !run->rollback_from &&
      (action == ACTION_UPDATE || action == ACTION_REPLACE) &&
      registry_restricts(&node->walk->registry, goal->row.name, action_names[action]))
    diagnostics_error(run->problems, PROBLEM_REFUSED, place,
                      "this needs a step (%s) that restricted_actions forbids",
                      action_names[action]);
  if (!run->limit && !run->policies)
    return;
  g_autofree char *path = node_path_in_tree(node);
  if (action != ACTION_SAME && !finishes_own_work(step, run))
    run_check_limit(run, path, action, place);
  if (!run->problems->errors)
    policies_ask_resource(run, path, action, &goal->row, place);
}
