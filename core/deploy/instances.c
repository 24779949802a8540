/* What steps do to the rows of instances, whatever their type. */
#include "core/deploy/walk.h"

static void retire(Run *run, Instance *instance) {
  if (!instance)
    return;
  instance->is_wanted = false;
  instance->is_superseded = true;
  if (!instance->row.physical_id) {
    journal_remove(run->journal, instance);
    return;
  }
  instance->row.retired = true;
  value_replace(&instance->row.lifecycle, NULL); /* the guard has allowed its deletion */
  journal_save(run->journal, instance);
}

Instance *instance_start(const Step *step, const Goal *goal) {
  Walk *walk = goal->node->walk;
  retire(walk->run, step->current);
  if (step->former && step->former->stack != walk->stack)
    step->former->is_superseded = true;
  ResourceRow row = goal->row;
  row_retain(TABLE_RESOURCES, &row);
  row.id = journal_new_id(walk->run->journal);
  row.stack_id = walk->stack->row.id;
  row.created_at = now_milliseconds();
  Instance *instance = goal->node->instance = stack_add(walk->stack, &row);
  instance->is_wanted = true;
  return instance;
}

void instance_keep(const Step *step, const Goal *goal) {
  Instance *instance = goal->node->instance = step->kept;
  instance->is_wanted = true;
  if (instance == step->current)
    return;
  retire(goal->node->walk->run, step->current);
  instance->row.retired = false;
  journal_save(goal->node->walk->run->journal, instance);
}

void instance_set_dependencies(Instance *instance, ResourceRow *row, const Value *ids) {
  if (value_equal(row->dependencies, ids, LIKENESS_TYPED))
    return;
  instance->has_new_dependencies = true;
  value_replace(&row->former_dependencies,
                dependencies_union(row->former_dependencies, row->dependencies));
  value_replace(&row->dependencies, value_ref(ids));
}

void instance_redefine(Instance *instance, const ResourceRow *wanted, ResourceRow *next) {
  *next = instance->row;
  row_retain(TABLE_RESOURCES, next);
  if (!value_equal(next->metadata, wanted->metadata, LIKENESS_TYPED)) {
    instance->drops_override = true;
    value_replace(&next->metadata_override, NULL);
  }
  next->external = wanted->external;
  value_replace(&next->type, value_ref(wanted->type));
  if (!wanted->external)
    value_replace(&next->properties, value_ref(wanted->properties));
  value_replace(&next->metadata, value_ref(wanted->metadata));
  value_replace(&next->deletion_policy, value_ref(wanted->deletion_policy));
  value_replace(&next->update_policy, value_ref(wanted->update_policy));
  value_replace(&next->lifecycle, value_ref(wanted->lifecycle));
  instance_set_dependencies(instance, next, wanted->dependencies);
}

void instance_offer(const Node *node) {
  const ResourceRow *row = &node->instance->row;
  if (node->type && (node->type->api.flags & HEARTH_TYPE_FINDABLE) &&
      value_is(row->physical_id, VALUE_STRING))
    g_hash_table_insert(node->walk->run->findable, value_ref(row->physical_id),
                        value_ref(row->attributes));
}

void instance_settle(Node *node, Verb verb) {
  Run *run = node->walk->run;
  Instance *instance = node->instance;
  instance->is_visited = instance->is_converged = true;
  run->counts[node->action]++;
  if (node->action != ACTION_SAME)
    run_set_status(run, instance, verb, PHASE_COMPLETE, NULL);
  instance_offer(node);
  node_finish(node, NODE_DONE);
}
