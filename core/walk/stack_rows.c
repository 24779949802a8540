#include "core/walk/stack_rows.h"

#include "core/state/dependencies.h"
#include "core/state/transitions.h"
#include "core/walk/visit.h"

/* A nested stack that is left alone still passes its new properties to what is selected in it. */
static void add_dependencies(const Node *owner) {
  g_auto(ResourceRow) next = instance_draft(owner->instance);
  value_replace(&next.dependencies,
                dependencies_union(next.dependencies, owner->visit->work.goal.row.dependencies));
  transition_amend(owner->walk->run->executor.journal, owner->instance, &next);
}

static void touch_unselected_owner(const Node *owner) {
  Visit *visit = owner->visit;
  if (!owner->instance->saving.is_stored) {
    step_add_reason(visit_step(visit), "it holds a resource that is selected");
    visit_record(visit);
    execute_mark_busy(visit->work.executor, owner->instance, VERB_CREATE, visit_step(visit));
  }
  add_dependencies(owner);
}

void walk_touch(Walk *walk) {
  if (walk->is_touched)
    return;
  walk->is_touched = true;
  const Node *owner = walk->owner;
  if (owner)
    walk_touch(owner->walk);
  if (owner && !owner->is_selected)
    touch_unselected_owner(owner);
  if (walk->layout.keeps_row)
    return;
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
  journal_put_stack(walk->run->executor.journal, walk->stack, &next);
}
