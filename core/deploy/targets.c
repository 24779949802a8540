/* Whether a node is selected, by --target, --exclude or an import. */
#include "core/deploy/walk.h"

#include "core/deploy/dispatcher.h"
#include "core/deploy/selection.h"

static bool is_selected(const Node *node) { return node->is_selected; }

static bool lacks(const Node *node) { return node->lacks; }

const Instance *node_lacked(const Node *node) {
  const Node *need = run_is_partial(node->walk->run) ? node_find_need(node, lacks, true) : NULL;
  return need ? need->lacks : NULL;
}

/* Whatever else differs from the last good input was made so by a later run with --target. */
static bool was_touched(const Node *node, const char *path) {
  Run *run = node->walk->run;
  const Instance *current = stack_current(node->walk->stack, node->definition->name);
  const Value *ids = current ? current->row.dependencies : NULL;
  if (run->request->dispatcher && run->request->dispatcher->is_resumed)
    return true; /* the plans of earlier attempts are lost */
  for (Action action = ACTION_CREATE; action < ACTION_COUNT; action++)
    if (plan_allows(run->undone, path, action))
      return true;
  return (current && current->child) || node_find_need(node, node_has_changed, false) ||
         (ids && value_item(ids, ids->length - 1)->as.integer >= run->rollback_from);
}

/* An import also makes the plain values that it may need, which touches nothing. */
static bool selects(const Node *node, const char *path) {
  const Request *request = node->walk->run->request;
  if (node->walk->run->undone)
    return was_touched(node, path);
  if (request->command == COMMAND_IMPORT)
    return value_get(request->imports, path) ||
           (node->type && !node->container && node->type->api.nature != HEARTH_EFFECTFUL &&
            !stack_current(node->walk->stack, node->definition->name) && !node_lacked(node));
  return selection_includes(&request->options, path) ||
         (request->options.target_dependents && !patterns_cover(request->options.excludes, path) &&
          node_find_need(node, is_selected, true));
}

static void check_lacked(Node *node, const char *path) {
  Run *run = node->walk->run;
  const RunOptions *options = &run->request->options;
  const Instance *lacked =
      node->is_selected && run->request->command != COMMAND_IMPORT ? node_lacked(node) : NULL;
  if (!lacked)
    return;
  g_autofree char *lacked_path = instance_path(lacked);
  node->is_selected = false;
  if (!patterns_cover(options->targets, path) || value_count(options->excludes) || run->undone)
    diagnostics_warn(run->problems, PROBLEM_NOTICE, node_place(node),
                     "it is left out too, because it needs %s, which has not been deployed",
                     lacked_path);
  else
    diagnostics_error(run->problems, PROBLEM_REFUSED, node_place(node),
                      "it needs %s, which has not been deployed; add --target %s", lacked_path,
                      lacked_path);
}

static void check_replaceable(const Node *node) {
  Run *run = node->walk->run;
  const Value *patterns = run->request->options.replaces;
  if (!value_count(patterns) || run->undone ||
      (node->is_selected && !node->definition->external_id))
    return;
  g_autofree char *path = node_path_in_tree(node);
  for (size_t i = 0; i < patterns->length; i++)
    if (value_is_text(value_item(patterns, i), path)) /* a glob takes what it can */
      diagnostics_error(
          run->problems, PROBLEM_REFUSED, node_place(node), "--replace names it, but %s",
          node->is_selected ? "it is external" : "--target or --exclude leaves it out");
}

void node_select(Node *node) {
  node->is_selected = !run_is_partial(node->walk->run);
  if (!node->is_selected) {
    g_autofree char *path = node_path_in_tree(node);
    node->is_selected = selects(node, path);
    check_lacked(node, path);
  }
  check_replaceable(node);
}
