/* A visit under `import --from-heat`: each resource becomes what it is in Heat. */
#include "core/walk/visit.h"

#include "core/takeover/inherit.h"
#include "core/walk/stack_rows.h"

/* A deployment names a config, and a multipart message several. */
static bool names_secret_config(const Executor *executor, const Value *value) {
  if (value_is(value, VALUE_STRING))
    return value_has_secret(g_hash_table_lookup(executor->findable, value));
  for (size_t i = 0; i < value_count(value); i++)
    if (names_secret_config(executor, value_item(value, i)))
      return true;
  return false;
}

static bool inherit(Visit *visit, HeatResource *resource) {
  Work *work = &visit->work;
  Goal *goal = &work->goal;
  g_autoptr(GError) error = NULL;
  if (!resource)
    return diagnostics_error(
        work->problems, PROBLEM_REFUSED, work->place,
        "the template has it, but Heat does not; update the stack in Heat first");
  resource->is_claimed = true;
  if (goal->row.external)
    return true;
  if (!goal->container && work->executor->failure && value_has_unknown(goal->row.properties))
    return false; /* a dependency has failed, and that has been reported */
  return heat_inherit(visit->node->walk->run->config.heat, resource, goal,
                      names_secret_config(work->executor, goal->row.properties), &error) ||
         diagnostics_error(work->problems, PROBLEM_REFUSED, work->place, "%s", error->message);
}

bool visit_take_over(Visit *visit) {
  Work *work = &visit->work;
  Goal *goal = &work->goal;
  work->decision = (Decision){.diff.step = {.action = ACTION_IMPORT, .is_certain = true}};
  visit_name_step(visit);
  HeatResource *resource = visit_in_heat(visit);
  if (!inherit(visit, resource)) {
    visit_give_up(visit);
    return true;
  }
  node_report(visit->node, work->problems);
  walk_touch(visit->node->walk);
  visit->node->action = ACTION_IMPORT;
  if (goal->row.external || (type_has_effects(goal->type) && goal->type->api.read)) {
    visit_adopt(visit);
    return true;
  }
  step_add_reason(visit_step(visit), goal->container ? "it keeps its nested stack's name and id"
                                     : type_is_pure(goal->type)
                                         ? "it follows from its properties"
                                         : "it keeps what Heat has for it, and does not run again");
  visit_step(visit)->changes = value_empty_list();
  visit_record(visit);
  work->child_name = value_get(resource->child, "name");
  if (goal->container)
    return false;
  execute_adoption(work);
  return true;
}
