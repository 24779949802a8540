#include "core/walk/skip.h"

#include "core/host/guest_names.h"

static bool is_in_place(const Visit *visit) {
  const Node *node = visit->node;
  const Node *owner = node->walk->owner;
  const Instance *kept = visit->work.decision.kept;
  return kept && (!owner || owner->is_in_place) &&
         value_equal(kept->row.type, visit->work.goal.row.type, LIKENESS_EXACT) &&
         (!node->tmpl || value_is_text(kept->child->row.template_path, node->tmpl->path));
}

/* A group's members follow from its properties. */
static bool has_same_parameters(const Visit *visit) {
  const Goal *goal = &visit->work.goal;
  const Instance *kept = visit->work.decision.kept;
  return visit->node->tmpl
             ? value_equal(kept->child->row.parameters, goal->parameters, LIKENESS_EXACT)
             : value_equal(kept->row.properties, goal->row.properties, LIKENESS_EXACT);
}

/* A tree that has grown too large is walked, so that the limit is reported. */
static bool fits(const Run *run, const StackRow *row) {
  return run->resource_count + footprint_resources(row) <=
         engine_limits(run->executor.engine)->resources;
}

bool visit_skip_if_unchanged(Visit *visit) {
  Node *node = visit->node;
  Run *run = node->walk->run;
  node->is_in_place = run->may_skip && is_in_place(visit);
  if (!node->is_in_place || visit_step(visit)->action != ACTION_SAME || !has_same_parameters(visit))
    return false;
  const StackRow *row = &visit->work.decision.kept->child->row;
  if (!footprint_is_intact(row, run->config.deferral->changed_files) || !fits(run, row))
    return false;
  run->resource_count += footprint_resources(row);
  execute_enter(&visit->work, true);
  marks_add(run->marks, node->instance, MARK_SKIPPED | MARK_CONVERGED);
  visit_end(visit, RESULT_DONE);
  return true;
}

static bool catch_up(Run *run, Stack *stack, CatchUp extent, Diagnostics *problems) {
  g_autoptr(GError) error = NULL;
  if (stack_catch_up(stack, extent, &error))
    return true;
  scheduler_stop(run->executor.scheduler); /* even a preview, which would misjudge the rest */
  return diagnostics_error(problems, PROBLEM_FAILED, NOWHERE, "%s", error->message);
}

bool visit_catch_up(Visit *visit) {
  const Instance *kept = visit->work.decision.kept;
  return !kept || !kept->child->deferral ||
         catch_up(visit->node->walk->run, kept->child, CATCH_UP_OWN, visit->work.problems);
}

static void mark_as_walked(Instance *instance, void *marks) {
  const Instance *owner = instance->stack->owner;
  if (marks_have(marks, instance, MARK_SKIPPED) ||
      (owner && marks_have(marks, owner, MARK_SKIPPED)))
    marks_add(marks, instance, MARK_SKIPPED | MARK_WANTED | MARK_VISITED | MARK_CONVERGED);
}

bool run_stop_skipping(Run *run, Diagnostics *problems) {
  if (!run->may_skip)
    return true;
  if (!catch_up(run, run->root, CATCH_UP_ALL, problems))
    return false;
  run->may_skip = false;
  stack_foreach(run->root, mark_as_walked, run->marks);
  return true;
}

static bool has_volatile_attribute(const Type *type) {
  for (size_t i = 0; i < value_count(type->attributes); i++)
    if (attribute_is_volatile(value_item(type->attributes, i)))
      return true;
  return false;
}

static bool looks_outside(const Plugin *plugin) {
  return plugin->is_structural || plugin->about.bind || plugin->about.find_type ||
         value_is_text(plugin->name, GUESTS_PLUGIN);
}

/* Whether an unchanged resource of this type needs no visit. A third party's callbacks may look at
 * anything, so it must have none that every visit calls. */
static bool is_inert(const Type *type) {
  bool is_ours = !type->plugin->path || type->plugin->is_bundled;
  return !type_has(type, HEARTH_TYPE_WHOLE_PLAN | HEARTH_TYPE_PROVIDER | HEARTH_TYPE_FINDABLE) &&
         !type->api.provider && !has_volatile_attribute(type) && !looks_outside(type->plugin) &&
         (is_ours || (!type->api.check && !type_is_pure(type)));
}

/* A removal policy is resolved against the members that there are, so it can change by itself. */
static bool follows_from_properties(const Node *node) {
  return node->container != CONTAINER_SCALING && node->container != CONTAINER_DEPLOYMENTS &&
         (node->container != CONTAINER_GROUP ||
          !value_count(value_get(node->instance->row.properties, "removal_policies")));
}

/* A nested stack pauses at these in every deployment, changed or not. */
static bool has_update_hook(const Node *node) {
  const Registry *registry = &node->walk->registry;
  return registry_has_hook(registry, node->definition->name, HOOK_PRE_UPDATE) ||
         registry_has_hook(registry, node->definition->name, HOOK_POST_UPDATE);
}

/* Tells whether the node lets its stack have a footprint. */
static bool add_node(Footprint *footprint, const Node *node) {
  if (node->is_off)
    return true;
  if (!node->instance || node->is_broken)
    return false;
  const Stack *child = node->instance->child;
  if (child) {
    footprint_add_stored(footprint, &child->row);
    return child->row.footprint && !has_update_hook(node);
  }
  footprint->has_effects |= type_has_effects(node->type);
  return node->type && is_inert(node->type);
}

/* A group's members are of the template that holds the group. */
static const char *template_path_of(const Walk *walk) {
  return walk->layout.tmpl->path ? walk->layout.tmpl->path : template_path_of(walk->owner->walk);
}

static Value *footprint_of(Walk *walk) {
  const char *path = template_path_of(walk);
  size_t count = walk->layout.tmpl->resource_names->length;
  if (walk->scope.is_impure || catalog_has_warned(walk->run->config.catalog, path) ||
      !follows_from_properties(walk->owner))
    return NULL;
  for (size_t i = walk->layout.spares; i < count; i++)
    if (!add_node(&walk->footprint, &walk->nodes[i]))
      return NULL;
  footprint_add_file(&walk->footprint, path);
  walk->footprint.resources += count - walk->layout.spares;
  return footprint_pack(&walk->footprint);
}

void walk_settle_footprint(Walk *walk) {
  journal_put_footprint(walk->run->executor.journal, walk->stack, footprint_of(walk));
}
