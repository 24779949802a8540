#include "core/walk/remote_order.h"

#include "base/json.h"
#include "base/text.h"

#include <string.h>

static bool is_below(const char *path, const char *outer) {
  return g_str_has_prefix(path, outer) && path[strlen(outer)] == '/';
}

/* From the root down to `instance`. `node` is the one that it stands for; NULL in a destroy. */
static void list_lineage(const Instance *instance, const Node *node, Builder *lineage) {
  const char *template_path = node ? node->walk->scope.template_path : NULL;
  g_auto(Builder) fields = {0};
  if (instance->stack->owner)
    list_lineage(instance->stack->owner, node ? node->walk->owner : NULL, lineage);
  builder_set(&fields, "id", value_integer(instance->row.id));
  builder_set(&fields, "name", value_ref(instance->row.name));
  builder_set(&fields, "registered_as",
              node && node->entry ? value_ref(node->definition->type) : NULL);
  builder_set(&fields, "template", template_path ? value_string(template_path) : NULL);
  builder_set(&fields, "lifecycle", value_ref(instance->row.lifecycle));
  builder_set(&fields, "deletion_policy", value_ref(instance->row.deletion_policy));
  builder_add(lineage, builder_map(&fields));
}

static Value *list_busy_stacks(const Walk *walk, GHashTable *busy_stacks) {
  g_auto(Builder) paths = {0};
  GHashTableIter each;
  gpointer path;
  g_hash_table_iter_init(&each, busy_stacks);
  while (g_hash_table_iter_next(&each, &path, NULL))
    if (is_below(path, walk->path))
      builder_add(&paths, value_string(path));
  return builder_list(&paths);
}

/* Those above count too, since an uncertain one there allows steps below. */
static Value *list_steps_near(const Plan *plan, const char *path, bool only_destructive) {
  g_autoptr(Plan) part = plan_new();
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    if ((!only_destructive || step_destroys(step)) &&
        (is_below(step->path, path) || is_below(path, step->path) || !strcmp(step->path, path)))
      plan_add(part,
               (Step){.path = g_strdup(step->path),
                      .action = step->action,
                      .is_certain = step->is_certain,
                      .is_destructive = step->is_destructive,
                      .new_properties = only_destructive ? NULL : value_ref(step->new_properties)});
  }
  return plan_pack(part);
}

/* All of them, or those whose id stands somewhere in `text`. */
static Value *list_findable(const Run *run, const GString *text) {
  g_auto(Builder) entries = {0};
  GHashTableIter each;
  gpointer id;
  gpointer attributes;
  for (g_hash_table_iter_init(&each, run->executor.findable);
       g_hash_table_iter_next(&each, &id, &attributes);)
    if (!text || strstr(text->str, value_text(id)))
      builder_put(&entries, id, value_ref(attributes ? attributes : value_null()));
  return builder_map(&entries);
}

void remote_add_findable(Run *run, const Value *message) {
  const Value *entries = value_get(message, "findable");
  for (size_t i = 0; i < value_count(entries); i++)
    g_hash_table_insert(run->executor.findable, value_ref(value_key(entries, i)),
                        value_ref(value_item(entries, i)));
}

/* What every order has. */
static void begin_order(Builder *fields, const Run *run, const Instance *owner, const Node *node) {
  g_autofree char *path = instance_path(owner);
  g_auto(Builder) lineage = {0};
  list_lineage(owner, node, &lineage);
  builder_set(fields, "deployment", value_integer(run->executor.journal->deployment.id));
  builder_set(fields, "lineage", builder_list(&lineage));
  builder_set(fields, "limit",
              run->gate.approved ? list_steps_near(run->gate.approved, path, false) : NULL);
  builder_set(fields, "previewed", list_steps_near(run->gate.previewed, path, true));
}

Value *remote_order(const Walk *walk, GHashTable *busy_stacks) {
  const Run *run = walk->run;
  g_autoptr(GString) given = g_string_new(NULL);
  g_auto(Builder) fields = {0};
  json_append(given, walk->layout.parameters, JSON_COMPACT);
  json_append(given, instance_metadata(&walk->owner->instance->row), JSON_COMPACT);
  begin_order(&fields, run, walk->owner->instance, walk->owner);
  builder_set(&fields, "template", value_string(walk->layout.tmpl->path));
  builder_set(&fields, "parameters", value_ref(walk->layout.parameters));
  builder_set(&fields, "providers", value_ref(walk->providers));
  builder_set(&fields, "findable", list_findable(run, given));
  builder_set(&fields, "busy_stacks", list_busy_stacks(walk, busy_stacks));
  return builder_map(&fields);
}

Value *remote_order_to_empty(const Run *run, const Instance *owner) {
  g_auto(Builder) fields = {0};
  begin_order(&fields, run, owner, NULL);
  builder_set(&fields, "empties", value_boolean(true));
  return builder_map(&fields);
}

/* What a walk finds out about instances and does not store. The clean-up needs it. */
typedef struct {
  Marks *marks;
  Builder *listed;
  const Value *reported;
} MarkList;

static char *key_of(const Instance *instance) {
  return g_strdup_printf("%" G_GINT64_FORMAT, instance->row.id);
}

static void list_marks(Instance *instance, void *data) {
  const MarkList *list = data;
  builder_add(list->listed, value_string_take(key_of(instance)));
  builder_add(list->listed, value_integer(marks_of(list->marks, instance)));
}

static void restore_marks(Instance *instance, void *data) {
  const MarkList *list = data;
  g_autofree char *key = key_of(instance);
  const Value *bits = value_get(list->reported, key);
  if (bits)
    marks_add(list->marks, instance, bits->as.integer);
}

static void begin_report(Builder *fields, const Executor *executor, bool is_complete) {
  builder_set(fields, "complete", value_boolean(is_complete));
  builder_set(fields, "failure",
              executor->failure ? executor_reason(executor, executor->failure) : NULL);
  builder_set(fields, "counts", counts_to_value(executor->counts));
}

Value *remote_report_emptied(const Run *run, bool is_complete) {
  g_auto(Builder) fields = {0};
  begin_report(&fields, &run->executor, is_complete);
  return builder_map(&fields);
}

Value *remote_report(const Node *owner) {
  const Run *run = owner->walk->run;
  g_auto(Builder) marked = {0};
  g_auto(Builder) fields = {0};
  stack_foreach(owner->instance->child, list_marks, &(MarkList){run->marks, .listed = &marked});
  begin_report(&fields, &run->executor, owner->walk->traversal.result == RESULT_DONE);
  builder_set(&fields, "changed", owner->inner_path ? value_string(owner->inner_path) : NULL);
  builder_set(&fields, "changed_by", value_string(action_names[owner->inner_action]));
  builder_set(&fields, "marks", builder_map(&marked));
  builder_set(&fields, "findable", list_findable(run, NULL));
  return builder_map(&fields);
}

static void absorb_change(const Walk *walk, const Value *report) {
  const Value *changed = value_get(report, "changed");
  int action = text_index(action_names, value_get(report, "changed_by"));
  for (Node *owner = walk->owner; !value_is_absent(changed) && owner && !owner->inner_path;
       owner = owner->walk->owner) {
    owner->inner_path = g_strdup(value_text(changed));
    owner->inner_action = action < 0 ? ACTION_UPDATE : action;
  }
}

Result remote_absorb_outcome(Executor *executor, const Value *report, Place place,
                             Diagnostics *problems) {
  const Value *error = value_get(report, "error");
  const Value *failure = value_get(report, "failure");
  counts_add_value(executor->counts, value_get(report, "counts"));
  if (error)
    diagnostics_error(problems, PROBLEM_FAILED, place, "%s", value_text(error));
  if (!value_is_absent(failure) && !executor->failure)
    executor->failure = g_strdup(value_text(failure));
  Result result = error || !value_is_absent(failure)             ? RESULT_FAILED
                  : value_is_true(value_get(report, "complete")) ? RESULT_DONE
                                                                 : RESULT_SKIPPED;
  if (result == RESULT_SKIPPED || (result == RESULT_FAILED && !executor->config.continues_on_error))
    scheduler_stop(executor->scheduler);
  return result;
}

void remote_absorb(Walk *walk, const Value *report) {
  Run *run = walk->run;
  stack_foreach(walk->stack, restore_marks,
                &(MarkList){run->marks, .reported = value_get(report, "marks")});
  remote_add_findable(run, report);
  absorb_change(walk, report);
  walk->traversal.result =
      remote_absorb_outcome(&run->executor, report, node_place(walk->owner), walk->problems);
}
