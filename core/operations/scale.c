/* scale: a scaling policy's signal, carried out as a deployment of the stored input to one
 * group. */
#include "core/operations/commands.h"

#include "base/error.h"
#include "core/eval/attributes.h"
#include "core/operations/phases.h"
#include "core/state/transitions.h"

#include <math.h>

#define COOLDOWN_END "cooldown_end" /* in the group's `guest` */

static double number_in(const Instance *instance, const char *property, double fallback) {
  const Value *number = value_get(instance->row.properties, property);
  return value_is_number(number) ? value_to_double(number) : fallback;
}

/* A percentage changes the size by at least one, and is otherwise rounded towards no change. */
static double percent_change(const Instance *policy, double size) {
  double exact = size * number_in(policy, "scaling_adjustment", 0) / 100;
  double step = MAX(MAX(trunc(fabs(exact)), number_in(policy, "min_adjustment_step", 0)), 1);
  return exact == 0 ? 0 : copysign(step, exact);
}

static size_t new_size(const Instance *policy, const Instance *group, size_t size) {
  const Value *kind = value_get(policy->row.properties, "adjustment_type");
  double adjustment = number_in(policy, "scaling_adjustment", 0);
  double wanted = value_is_text(kind, "exact_capacity") ? adjustment
                  : value_is_text(kind, "change_in_capacity")
                      ? (double)size + adjustment
                      : (double)size + percent_change(policy, (double)size);
  return (size_t)CLAMP(wanted, number_in(group, "min_size", 0), number_in(group, "max_size", 0));
}

static int64_t after_cooldown(int64_t time, double seconds) {
  const double longest = 1e9;
  return time + (int64_t)(CLAMP(seconds, 0, longest) * 1000);
}

/* As in Heat, the first cooldown starts when the group is created. */
static int64_t cooldown_end(const Instance *group) {
  const Value *stored = value_get(group->row.guest, COOLDOWN_END);
  return value_is(stored, VALUE_INTEGER)
             ? stored->as.integer
             : after_cooldown(group->row.created_at, number_in(group, "cooldown", 0));
}

typedef struct {
  Scaling scaling; /* first, so that the pass can find the rest */
  Instance *group;
  double cooldown;
} Resizing;

static bool scale_pass(Run *run) {
  const Resizing *resizing = (const Resizing *)run->config.scaling;
  if (!run_build(run) || !run_clean_up(run, false))
    return false;
  if (run_applies(run)) {
    g_auto(ResourceRow) next = instance_draft(resizing->group);
    value_replace(
        &next.guest,
        value_map_of(COOLDOWN_END,
                     value_integer(after_cooldown(now_milliseconds(), resizing->cooldown)), NULL));
    transition_amend(run->executor.journal, resizing->group, &next);
  }
  return true;
}

typedef struct {
  const Value *id;
  Instance *found;
} Search;

static void note_group(Instance *instance, void *data) {
  Search *search = data;
  if (instance->child && !instance->row.retired &&
      container_of(instance->row.implementation) == CONTAINER_SCALING &&
      (value_equal(instance->row.physical_id, search->id, LIKENESS_TYPED) ||
       value_equal(instance->row.reference, search->id, LIKENESS_TYPED)))
    search->found = instance;
}

/* Otherwise an alarm would roll out, without batches, a change that a deployment failed to
 * finish. */
static bool changes_only_size(const Operation *operation, GError **error) {
  const size_t *counts = operation->outcome->plan->counts;
  return !operation->is_unsettled || !(counts[ACTION_UPDATE] + counts[ACTION_REPLACE]) ||
         fail(error, ERROR_REFUSED,
              "the last deployment of %s did not complete, and scaling would carry out part of it; "
              "deploy first",
              operation->request->stack);
}

static bool resize(Operation *operation, const Resizing *resizing, const char *path,
                   const char *message, GError **error) {
  const Request *given = operation->request;
  g_autoptr(Value) targets = value_map_of(path, NULL, NULL);
  Request request = *given;
  request.options.targets = targets;
  request.by.message = message;
  operation->request = &request;
  operation->scaling = &resizing->scaling;
  operation->pass = scale_pass;
  bool ok = phase_recover(operation, error) && phase_preview(operation, &previewing, error) &&
            changes_only_size(operation, error) && phase_apply(operation, VERB_UPDATE, error);
  operation->request = given;
  operation->scaling = NULL;
  return ok;
}

bool operation_scale(Operation *operation, GError **error) {
  const Request *request = operation->request;
  g_autoptr(GHashTable) by_id = stack_index(operation->root);
  const Instance *policy = g_hash_table_lookup(by_id, &request->policy_id);
  if (!policy)
    return fail(error, ERROR_NOT_FOUND, "the scaling policy has just been deleted");
  Search search = {value_get(policy->row.properties, "auto_scaling_group_id"), NULL};
  stack_foreach(operation->root, note_group, &search);
  Instance *group = search.found;
  if (!group)
    return fail(error, ERROR_INVALID,
                "its auto_scaling_group_id is that of no AutoScalingGroup in %s", request->stack);
  if (!operation_need_awake(operation, error))
    return false;

  g_autofree char *path = instance_path(group);
  size_t size = value_count(value_get(group->child->row.outputs, GROUP_MEMBERS));
  Resizing resizing = {{search.id, group->row.id, new_size(policy, group, size)},
                       group,
                       number_in(policy, "cooldown", number_in(group, "cooldown", 0))};
  bool is_cooling = request->signalled_at < cooldown_end(group);
  if (is_cooling || (resizing.scaling.size == size && group->row.status.phase == PHASE_COMPLETE)) {
    observer_notify(&request->observer, "%s keeps its %zu members: %s.", path, size,
                    is_cooling ? "it is cooling down"
                               : "the policy, within min_size and max_size, asks for no change");
    return true;
  }
  g_autofree char *message =
      g_strdup_printf("%s scales %s from %zu to %zu%s%s", value_text(policy->row.name), path, size,
                      resizing.scaling.size, request->by.message ? ": " : "",
                      request->by.message ? request->by.message : "");
  return resize(operation, &resizing, path, message, error);
}
