/* Whether a node is selected, by --target, --exclude or an import. */
#include "core/walk/visit.h"

#include "base/text.h"
#include "core/plan/selection.h"

static bool is_selected(const Node *node) { return node->is_selected; }

static bool is_missing(const Node *node) { return node->missing; }

const Instance *node_missing_dependency(const Node *node) {
  const Node *found =
      run_is_partial(node->walk->run) ? node_find_dependency(node, is_missing, true) : NULL;
  return found ? found->missing : NULL;
}

/* An import also makes the plain values that it may need, which touches nothing. */
static bool is_imported(const Node *node, const char *path) {
  return value_get(node->walk->run->config.imports, path) ||
         (node->type && !node->container && !type_has_effects(node->type) &&
          !type_takes_given_value(node->type) && !node_current(node) &&
          !node_missing_dependency(node));
}

static bool is_targeted(const Node *node, const char *path, Diagnostics *problems) {
  const RunOptions *options = node->walk->run->config.options;
  bool follows = options->target_dependents && node_find_dependency(node, is_selected, true);
  if (!selection_includes(options, path, follows))
    return false;
  const Instance *missing = node_missing_dependency(node);
  if (!missing)
    return true;
  g_autofree char *needed = instance_path(missing);
  g_autofree char *word = text_for_shell(needed);
  if (!patterns_cover(options->targets, path) || value_count(options->excludes))
    diagnostics_warn(problems, PROBLEM_NOTICE, node_place(node),
                     "it is left out too, because it needs %s, which has not been deployed",
                     needed);
  else
    diagnostics_error(problems, PROBLEM_REFUSED, node_place(node),
                      "it needs %s, which has not been deployed; add --target %s", needed, word);
  return false;
}

static void check_replaceable(const Node *node, Diagnostics *problems) {
  const Value *patterns = node->walk->run->config.options->replaces;
  if (!value_count(patterns) || (node->is_selected && !node->definition->external_id))
    return;
  g_autofree char *path = node_path_in_tree(node);
  if (patterns_list(patterns, path)) /* a glob skips what cannot be replaced */
    diagnostics_error(problems, PROBLEM_REFUSED, node_place(node), "--replace names it, but %s",
                      node->is_selected ? "it is external" : "--target or --exclude leaves it out");
}

void node_select(Node *node, Diagnostics *problems) {
  const RunConfig *config = &node->walk->run->config;
  node->is_selected = !config->imports && !selection_is_partial(config->options);
  if (!node->is_selected) {
    g_autofree char *path = node_path_in_tree(node);
    node->is_selected =
        config->imports ? is_imported(node, path) : is_targeted(node, path, problems);
  }
  check_replaceable(node, problems);
}
