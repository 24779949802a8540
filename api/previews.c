/* Plans, as Heat's previews. */
#include "api/handlers.h"

#include "api/shapes.h"
#include "api/submission.h"
#include "core/eval/attributes.h"
#include "templates/sent.h"

#include <string.h>

static Value *planned_properties(const Step *step) {
  g_auto(Builder) properties = {0};
  for (size_t i = 0; i < value_count(step->changes); i++) {
    const Value *change = value_item(step->changes, i);
    builder_put(&properties, value_get(change, "property"),
                without_unknowns(value_get(change, "after")));
  }
  return builder_map(&properties);
}

static Value *identity_of(const StackRow *stack, const char *path) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "tenant", value_string(PROJECT_ID));
  builder_set(&fields, "stack_name", value_ref(stack->name));
  builder_set(&fields, "stack_id", value_ref(stack->uuid));
  builder_set(&fields, "path", value_string(path));
  return builder_map(&fields);
}

/* In a preview, and only there, Heat says where a resource is in this way, and splits its status.
 */
static void set_whereabouts(Builder *fields, const StackRow *stack, const char *name,
                            const char *status) {
  g_autofree char *path = g_strconcat("/resources/", name, NULL);
  size_t action = strcspn(status, "_");
  builder_set(fields, "resource_identity", identity_of(stack, path));
  builder_set(fields, "stack_identity", identity_of(stack, ""));
  builder_set(fields, "stack_name", value_ref(stack->name));
  builder_set(fields, "resource_action", value_string_sized(status, action));
  builder_set(fields, "resource_status", value_string(status + action + 1));
}

/* `stack` is the root, which stands for a nested stack too, since that may not exist yet. */
static Value *describe_step(const Step *step, const StackRow *stack) {
  g_auto(GStrv) names = g_strsplit(step->path, "/", -1);
  guint count = g_strv_length(names);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "resource_name", value_string(names[count - 1]));
  builder_set(&fields, "resource_type", value_ref(step->type));
  builder_set(&fields, "physical_resource_id", value_string(""));
  set_whereabouts(&fields, stack, names[count - 1], "INIT_COMPLETE");
  builder_set(&fields, "resource_status_reason", value_string(""));
  builder_set(&fields, "creation_time", NULL);
  builder_set(&fields, "updated_time", NULL);
  builder_set(&fields, "properties", planned_properties(step));
  if (count > 1)
    builder_set(&fields, "parent_resource", value_string(names[count - 2]));
  return builder_map(&fields);
}

/* `below` maps a path to its steps (GPtrArray). A nested stack is the list of what it holds. */
static Value *list_level(GHashTable *below, const StackRow *root, const char *path) {
  const GPtrArray *steps = g_hash_table_lookup(below, path);
  g_auto(Builder) list = {0};
  for (guint i = 0; steps && i < steps->len; i++) {
    const Step *step = steps->pdata[i];
    builder_add(&list, g_hash_table_contains(below, step->path)
                           ? list_level(below, root, step->path)
                           : describe_step(step, root));
  }
  return builder_list(&list);
}

static char *path_above(const char *path) {
  const char *slash = strrchr(path, '/');
  return g_strndup(path, slash ? slash - path : 0);
}

static Value *list_planned(const Plan *plan, const StackRow *root) {
  g_autoptr(GHashTable) below =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < plan->steps->len; i++) {
    g_autofree char *above = path_above(plan_step(plan, i)->path);
    if (!g_hash_table_contains(below, above))
      g_hash_table_insert(below, g_strdup(above), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(below, above), (gpointer)plan_step(plan, i));
  }
  return list_level(below, root, "");
}

bool preview_stack(Exchange *exchange, GError **error) {
  g_auto(Submission) submission = {.request.explains = true};
  if (!submission_read(&submission, exchange, SUBMIT_CREATE, error) ||
      !submission_run(&submission, exchange, COMMAND_PREVIEW, error))
    return false;
  const Input *input = submission.input;
  g_auto(StackRow) root = {.name = value_string(submission.request.stack),
                           .uuid = value_string("None"), /* as in Heat */
                           .template_path = value_ref(input->template_path),
                           .outputs = value_ref(submission.outcome.outputs)};
  g_autoptr(Value) document =
      input_document(input, value_text(input->template_path), engine_limits(exchange->engine));
  StackFacts facts = {.name = root.name,
                      .uuid = root.uuid,
                      .options = input->options,
                      .parameters = submission.outcome.parameters,
                      .document = document,
                      .created_at = now_milliseconds()};
  g_auto(Builder) fields = {0};
  shape_stack(&fields, exchange, &facts);
  shape_stack_details(&fields, &facts);
  builder_set(&fields, "outputs", shape_outputs(&root, document, true));
  builder_set(&fields, "resources", list_planned(submission.outcome.plan, &root));
  return reply_with(exchange, "stack", builder_map(&fields));
}

typedef struct {
  const Exchange *exchange;
  GHashTable *actions; /* by path */
  Builder lists[ACTION_DELETE + 1];
} Changes;

static Action action_at(const Changes *changes, const char *path) {
  return GPOINTER_TO_INT(g_hash_table_lookup(changes->actions, path));
}

/* A nested stack is updated if anything in it changes. */
static void note_step(Changes *changes, const Step *step) {
  Action action = step->action == ACTION_IMPORT ? ACTION_REPLACE : step->action;
  /* An old instance that goes has the path of the current one, which stays. */
  if (action == ACTION_DELETE && action_at(changes, step->path) > ACTION_CREATE)
    return;
  g_hash_table_insert(changes->actions, g_strdup(step->path), GINT_TO_POINTER(action));
  g_autofree char *above = path_above(step->path);
  for (char *end = above + strlen(above); *above && end; end = strrchr(above, '/')) {
    *end = '\0';
    if (action_at(changes, above) == ACTION_SAME)
      g_hash_table_insert(changes->actions, g_strdup(above), GINT_TO_POINTER(ACTION_UPDATE));
  }
}

static void add_existing(Changes *changes, const Stack *stack) {
  g_autoptr(Value) dependents = dependents_in(stack);
  for (guint i = 0; i < dependents->length; i++) {
    const Instance *instance = stack_instance(stack, i);
    if (instance->row.retired)
      continue;
    g_autofree char *path = instance_path(instance);
    Action action = action_at(changes, path);
    g_auto(Builder) fields = {0};
    shape_resource(&fields, changes->exchange, instance, value_item(dependents, i));
    set_whereabouts(&fields, &stack->row, value_text(instance->row.name),
                    status_name(instance_health(&changes->exchange->view, instance).status));
    builder_add(&changes->lists[action == ACTION_CREATE ? ACTION_REPLACE : action],
                builder_map(&fields));
    if (instance->child)
      add_existing(changes, instance->child);
  }
}

static Value *describe_changes(const Exchange *exchange, const Plan *plan, bool has_nested) {
  static const char *const names[] = {[ACTION_SAME] = "unchanged",
                                      [ACTION_CREATE] = "added",
                                      [ACTION_UPDATE] = "updated",
                                      [ACTION_REPLACE] = "replaced",
                                      [ACTION_DELETE] = "deleted"};
  g_autoptr(GHashTable) actions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  Changes changes = {.exchange = exchange, .actions = actions};
  for (guint i = 0; i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    note_step(&changes, step);
    if (step->action != ACTION_DELETE && (has_nested || !strchr(step->path, '/')) &&
        !stack_descend(exchange->view.root, step->path))
      builder_add(&changes.lists[ACTION_CREATE], describe_step(step, &exchange->view.root->row));
  }
  add_existing(&changes, exchange->view.root);
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    builder_set(&fields, names[i], builder_list(&changes.lists[i]));
  return builder_map(&fields);
}

bool preview_update(Exchange *exchange, GError **error) {
  g_auto(Submission) submission = {.request.explains = true};
  bool has_nested = false;
  if (!query_flag(exchange, "show_nested", &has_nested, error) ||
      !submission_read(&submission, exchange, SUBMIT_UPDATE, error) ||
      !stack_view_read(&exchange->view, has_nested ? UINT64_MAX : 0, error) ||
      !submission_run(&submission, exchange, COMMAND_PREVIEW, error))
    return false;
  return reply_with(exchange, "resource_changes",
                    describe_changes(exchange, submission.outcome.plan, has_nested));
}
