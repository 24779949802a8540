/* The members of an AutoScalingGroup. Its stack's outputs list them, oldest first, and that list is
 * its size from one run to the next. */
#include "core/walk/containers.h"

#include "core/eval/attributes.h"

#define NAMES_GIVEN "names_given" /* an output: how many members it has ever had */

static size_t size_in(const Value *map, const char *key) {
  const Value *number = value_get(map, key);
  return value_is(number, VALUE_INTEGER) ? (size_t)number->as.integer : 0;
}

/* It looks random, as in Heat, but a preview and its deployment arrive at the same one. */
static Value *name_member(const Node *node, size_t number) {
  const size_t length = 12;
  g_autofree char *path = node_path_in_tree(node);
  g_autofree char *seed = g_strdup_printf("%s/%zu", path, number);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, seed, -1);
  return value_string_sized(digest, length);
}

/* As in Heat, desired_capacity counts only when it changes. */
static size_t choose_size(const Visit *visit, size_t present) {
  const Scaling *scaling = visit->node->walk->run->config.scaling;
  const Instance *kept = visit->work.decision.kept;
  const Value *properties = visit->work.goal.row.properties;
  const Value *desired = value_get(properties, "desired_capacity");
  size_t size = present;
  if (kept && scaling && scaling->instance_id == kept->row.id)
    size = scaling->size;
  else if (!value_is_absent(desired) &&
           !(kept && (visit->node->past ||
                      value_equal(desired, value_get(kept->row.properties, "desired_capacity"),
                                  LIKENESS_TYPED))))
    size = size_in(properties, "desired_capacity");
  return CLAMP(size, size_in(properties, "min_size"), size_in(properties, "max_size"));
}

static bool is_healthy(const Stack *stack, const Value *name) {
  const Instance *member = stack_current(stack, name);
  return member && member->row.status.phase == PHASE_COMPLETE;
}

/* Members that have failed go first, and then the oldest. */
static void keep_members(Builder *names, const Value *present, const Stack *stack, size_t size) {
  size_t count = value_count(present), failed = 0;
  for (size_t i = 0; i < count; i++)
    failed += !is_healthy(stack, value_item(present, i));
  size_t excess = count - MIN(count, size);
  size_t to_drop[] = {MIN(failed, excess), excess - MIN(failed, excess)}; /* by health */
  for (size_t i = 0; i < count; i++) {
    size_t *left = &to_drop[is_healthy(stack, value_item(present, i))];
    if (*left)
      (*left)--;
    else
      builder_add(names, value_ref(value_item(present, i)));
  }
}

static void plan_batches(Layout *layout, const Visit *visit, size_t staying, size_t size) {
  const Instance *kept = visit->work.decision.kept;
  const Value *policy = value_get(visit->work.goal.row.properties, "rolling_updates");
  if (!staying || !value_count(policy) || visit->node->walk->run->config.scaling ||
      (kept->row.status.verb == VERB_CREATE && kept->row.status.phase != PHASE_COMPLETE))
    return;
  layout->batch = MIN(size_in(policy, "max_batch_size"), staying);
  layout->pause = value_to_double(value_get(policy, "pause_time"));
  layout->newcomers = size - staying;
  layout_spares(layout, visit, "resource", policy, size);
}

static bool check_sizes(Visit *visit) {
  Work *work = &visit->work;
  const Value *properties = work->goal.row.properties;
  size_t least = size_in(properties, "min_size"), most = size_in(properties, "max_size");
  size_t desired = value_is_absent(value_get(properties, "desired_capacity"))
                       ? least
                       : size_in(properties, "desired_capacity");
  if (!value_is(value_get(value_get(properties, "resource"), "type"), VALUE_STRING) ||
      !is_sound_rolling(
          value_get(properties, "rolling_updates"))) /* a rollback's goal is a stored row */
    return diagnostics_error(work->problems, PROBLEM_FAILED, work->place, DAMAGED_ROW);
  if (least > most)
    return diagnostics_error(work->problems, PROBLEM_PROPERTY, work->properties_place,
                             "min_size is more than max_size");
  return (desired >= least && desired <= most) ||
         diagnostics_error(work->problems, PROBLEM_PROPERTY, work->properties_place,
                           "desired_capacity must be between min_size and max_size");
}

/* A rollback goes back to those that there were before the failed run. */
static Value *present_members(const Visit *visit) {
  const Instance *kept = visit->work.decision.kept;
  if (!kept || !visit->node->past)
    return kept ? value_ref(value_get(kept->child->row.outputs, GROUP_MEMBERS)) : NULL;
  g_autoptr(GPtrArray) rows =
      undo_rows_before(visit->node->walk->run->gate.undo, kept->row.id, kept->child);
  g_auto(Builder) names = {0};
  for (guint i = 0; i < rows->len; i++)
    builder_add(&names, value_ref(((const ResourceRow *)rows->pdata[i])->name));
  return builder_list(&names);
}

static bool lay_out(Layout *layout, Visit *visit) {
  const Instance *kept = visit->work.decision.kept;
  const Stack *old = kept ? kept->child : NULL;
  g_autoptr(Value) present = present_members(visit);
  const HeatResource *in_heat = visit_in_heat(visit);
  size_t size = !check_sizes(visit) ? 0
                : in_heat           ? in_heat->members->length
                                    : choose_size(visit, value_count(present));
  if (visit_has_errors(visit) || !visit_has_room_for(visit, size))
    return false;
  g_auto(Builder) names = {0};
  if (in_heat)
    builder_extend(&names, in_heat->members);
  if (old) {
    keep_members(&names, present, old, size);
    mark_old_spares(visit->node->walk->run->marks, old);
  }
  size_t staying = names.count, given = old ? size_in(old->row.outputs, NAMES_GIVEN) : 0;
  if (old)
    plan_batches(layout, visit, staying, size);
  while (names.count < size)
    builder_add(&names, name_member(visit->node, given++));

  const Value *resource = value_get(visit->work.goal.row.properties, "resource");
  g_autoptr(Value) member = member_definition(value_get(resource, "type"),
                                              member_properties(value_get(resource, "properties")),
                                              value_get(resource, "metadata"), NULL);
  g_auto(Builder) members = {0};
  g_auto(Builder) outputs = {0};
  for (size_t i = 0; i < layout->spares; i++) { /* they borrow the names that come next */
    g_autoptr(Value) name = name_member(visit->node, given + i);
    builder_put(&members, name, value_ref(member));
  }
  for (size_t i = 0; i < size; i++) /* the new ones first */
    builder_put(&members, builder_parts(&names)[(i + staying) % size], value_ref(member));
  builder_set(&outputs, GROUP_MEMBERS, builder_list(&names));
  builder_set(&outputs, NAMES_GIVEN, value_integer((int64_t)given));
  layout_members(layout, visit->node, &members, &outputs);
  return true;
}

const ContainerKind scaling_kind = {
    (const char *const[]){"min_size", "max_size", "desired_capacity", "rolling_updates", NULL},
    "resource", lay_out};
