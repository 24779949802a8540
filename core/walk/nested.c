/* Going into the stack that a node holds. */
#include "core/walk/containers.h"
#include "core/walk/skip.h"
#include "core/walk/walk.h"

void visit_enter(Visit *visit) {
  Node *node = visit->node;
  Run *run = node->walk->run;
  Layout layout = {0};
  if (visit_skip_if_unchanged(visit))
    return;
  if (!visit_catch_up(visit) || !container_is_known(&visit->work.goal) ||
      !container_kind(node->container)->lay_out(&layout, visit)) {
    bool fails = visit_has_errors(visit) && run_applies(run);
    execute_postpone(&visit->work);
    node_hold(node, node->is_selected);
    visit_end(visit, fails ? RESULT_FAILED : RESULT_DONE);
    return;
  }
  if (run->config.heat) /* nothing is made, so there is nothing to pause for */
    layout.batch = 0;
  execute_enter(&visit->work, node->is_selected);
  bool converges = node->is_selected && !value_count(run->config.options->excludes);
  marks_add(run->marks, node->instance, MARK_VISITED | (converges ? MARK_CONVERGED : 0));
  node->visit = visit;
  walk_open(run, node, node->instance->child, &layout);
}
