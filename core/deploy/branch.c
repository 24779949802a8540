/* A nested stack in an engine of its own: the order that it runs on, and the report that it gives.
 */
#include "core/deploy/handoff.h"

#include "base/error.h"
#include "base/json.h"
#include "core/deploy/context.h"
#include "core/deploy/survey.h"
#include "core/state/load.h"

#include <string.h>

/* What a walk finds out about an instance and does not store. The clean-up needs it. */
static const size_t marks[] = {
    offsetof(Instance, is_wanted),     offsetof(Instance, is_visited),
    offsetof(Instance, is_superseded), offsetof(Instance, is_converged),
    offsetof(Instance, is_spare),      offsetof(Instance, has_new_dependencies)};

static bool is_below(const char *path, const char *outer) {
  return g_str_has_prefix(path, outer) && path[strlen(outer)] == '/';
}

static void list_lineage(const Node *node, Builder *lineage) {
  const char *template_path = node->walk->scope.template_path;
  g_auto(Builder) fields = {0};
  if (node->walk->owner)
    list_lineage(node->walk->owner, lineage);
  builder_set(&fields, "id", value_integer(node->instance->row.id));
  builder_set(&fields, "name", value_ref(node->definition->name));
  builder_set(&fields, "registered_as", node->entry ? value_ref(node->definition->type) : NULL);
  builder_set(&fields, "template", template_path ? value_string(template_path) : NULL);
  builder_set(&fields, "lifecycle", value_ref(node->instance->row.lifecycle));
  builder_set(&fields, "deletion_policy", value_ref(node->instance->row.deletion_policy));
  builder_add(lineage, builder_map(&fields));
}

static Value *list_busy_stacks(const Walk *walk) {
  g_auto(Builder) paths = {0};
  GHashTableIter each;
  gpointer path;
  g_hash_table_iter_init(&each, walk->run->request->dispatcher->busy_stacks);
  while (g_hash_table_iter_next(&each, &path, NULL))
    if (is_below(path, walk->path))
      builder_add(&paths, value_string(path));
  return builder_list(&paths);
}

/* Those above count too, since a doubt there allows anything below. */
static Value *list_allowed_steps(const Plan *limit, const char *path) {
  g_autoptr(Plan) part = plan_new();
  for (guint i = 0; i < limit->steps->len; i++) {
    const PlanStep *step = plan_step(limit, i);
    if (is_below(step->path, path) || is_below(path, step->path) || !strcmp(step->path, path))
      plan_add(part, (PlanStep){.path = g_strdup(step->path),
                                .action = step->action,
                                .is_certain = step->is_certain});
  }
  return plan_to_value(part);
}

/* All of them, or those whose id stands somewhere in `text`. */
static Value *list_findable(const Run *run, const GString *text) {
  g_auto(Builder) entries = {0};
  GHashTableIter each;
  gpointer id;
  gpointer attributes;
  for (g_hash_table_iter_init(&each, run->findable);
       g_hash_table_iter_next(&each, &id, &attributes);)
    if (!text || strstr(text->str, value_text(id)))
      builder_put(&entries, id, value_ref(attributes ? attributes : value_null()));
  return builder_map(&entries);
}

static void add_findable(Run *run, const Value *entries) {
  for (size_t i = 0; i < value_count(entries); i++)
    g_hash_table_insert(run->findable, value_ref(value_key(entries, i)),
                        value_ref(value_item(entries, i)));
}

Value *branch_order(const Walk *walk) {
  const Run *run = walk->run;
  g_autoptr(GString) given = g_string_new(NULL);
  g_auto(Builder) lineage = {0};
  g_auto(Builder) fields = {0};
  json_append(given, walk->layout.parameters, JSON_COMPACT);
  json_append(given, instance_metadata(&walk->owner->instance->row), JSON_COMPACT);
  list_lineage(walk->owner, &lineage);
  builder_set(&fields, "deployment", value_integer(run->journal->deployment.id));
  builder_set(&fields, "lineage", builder_list(&lineage));
  builder_set(&fields, "template", value_string(walk->layout.tmpl->path));
  builder_set(&fields, "parameters", value_ref(walk->layout.parameters));
  builder_set(&fields, "providers", value_ref(walk->providers));
  builder_set(&fields, "findable", list_findable(run, given));
  builder_set(&fields, "busy_stacks", list_busy_stacks(walk));
  builder_set(&fields, "limit", run->limit ? list_allowed_steps(run->limit, walk->path) : NULL);
  return builder_map(&fields);
}

/* An outer stack, as far as a branch needs one: for paths, the registry and protection. None of it
 * comes from the database, or goes there. */
typedef struct {
  Walk walk;
  Node node;
  Definition definition;
} Outline;

typedef struct {
  Operation operation; /* its root holds nothing but the way to the branch */
  Input *input;
  Outline *outlines;
  size_t depth;
} Branch;

static void branch_clear(Branch *branch) {
  for (size_t i = 0; i < branch->depth; i++) {
    Outline *outline = &branch->outlines[i];
    registry_clear(&outline->walk.registry);
    graph_free(outline->walk.graph);
    value_unref(outline->node.entry);
    g_free(outline->node.inner_path);
    g_free(outline->walk.path);
  }
  g_free(branch->outlines);
  operation_clear(&branch->operation);
  g_clear_pointer(&branch->input, input_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Branch, branch_clear)

static bool is_no_type(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const Value *name) { return false; }

/* The registry knows an entry by its address, so it has to be looked up again. */
static Value *find_entry(const Walk *walk, const Value *level) {
  const Value *type = value_get(level, "registered_as");
  TypeQuery query = {.resource = value_get(level, "name"), .is_type = is_no_type};
  return value_is_absent(type) ? NULL : registry_resolve(&walk->registry, type, &query);
}

static Node *draw_outline(Outline *outline, Run *run, Node *owner, const Value *level) {
  const Value *template_path = value_get(level, "template");
  Walk *walk = &outline->walk;
  *walk = (Walk){.run = run,
                 .owner = owner,
                 .nodes = &outline->node,
                 .graph = graph_new(1),
                 .is_touched = true,
                 .is_outline = true};
  walk->scope.template_path = value_is_absent(template_path) ? NULL : value_text(template_path);
  if (owner) {
    instance_adopt(owner->instance, stack_new(&(StackRow){0}));
    walk->path = node_path_in_tree(owner);
    walk->depth = owner->walk->depth + 1;
  }
  walk->stack = owner ? owner->instance->child : run->root;
  walk->registry =
      owner ? registry_nested(&owner->walk->registry, owner->definition->name, owner->entry)
            : registry_root(catalog_environment(run->catalog));
  outline->definition.name = value_get(level, "name");
  ResourceRow row = {.id = value_get(level, "id")->as.integer,
                     .name = value_ref(outline->definition.name),
                     .implementation = value_ref(run->template_implementation),
                     .status.phase = PHASE_IN_PROGRESS,
                     .deletion_policy = value_ref(value_get(level, "deletion_policy")),
                     .lifecycle = value_ref(value_get(level, "lifecycle"))};
  outline->node = (Node){.walk = walk,
                         .definition = &outline->definition,
                         .entry = find_entry(walk, level),
                         .instance = stack_add(walk->stack, &row),
                         .is_selected = true};
  return &outline->node;
}

/* Gives the node that owns the branch. */
static Node *draw_outlines(Branch *branch, Run *run, const Value *lineage) {
  Node *owner = NULL;
  branch->outlines = g_new0(Outline, lineage->length);
  for (; branch->depth < lineage->length; branch->depth++)
    owner = draw_outline(&branch->outlines[branch->depth], run, owner,
                         value_item(lineage, branch->depth));
  return owner;
}

static void list_marks(Instance *instance, void *entries) {
  int64_t bits = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
    bits |= *(const bool *)((char *)instance + marks[i]) << i;
  builder_add(entries, value_string_take(g_strdup_printf("%" G_GINT64_FORMAT, instance->row.id)));
  builder_add(entries, value_integer(bits));
}

static void restore_marks(Instance *instance, void *entries) {
  g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, instance->row.id);
  const Value *bits = value_get(entries, id);
  for (size_t i = 0; bits && i < G_N_ELEMENTS(marks); i++)
    *(bool *)((char *)instance + marks[i]) = bits->as.integer >> i & 1;
}

static Value *make_report(const Run *run, const Node *owner) {
  g_auto(Builder) marked = {0};
  g_auto(Builder) fields = {0};
  stack_foreach(owner->instance->child, list_marks, &marked);
  builder_set(&fields, "complete", value_boolean(owner->walk->result == NODE_DONE));
  builder_set(&fields, "failure", run->failure ? run_reason(run, run->failure) : NULL);
  builder_set(&fields, "changed", owner->inner_path ? value_string(owner->inner_path) : NULL);
  builder_set(&fields, "counts", counts_to_value(run->counts));
  builder_set(&fields, "marks", builder_map(&marked));
  builder_set(&fields, "findable", list_findable(run, NULL));
  return builder_map(&fields);
}

void branch_absorb(Walk *walk, const Value *report) {
  Run *run = walk->run;
  const Value *error = value_get(report, "error");
  const Value *failure = value_get(report, "failure");
  const Value *changed = value_get(report, "changed");
  stack_foreach(walk->stack, restore_marks, (void *)value_get(report, "marks"));
  add_findable(run, value_get(report, "findable"));
  counts_add_value(run->counts, value_get(report, "counts"));
  for (Node *owner = walk->owner; !value_is_absent(changed) && owner && !owner->inner_path;
       owner = owner->walk->owner)
    owner->inner_path = g_strdup(value_text(changed));
  if (error)
    diagnostics_error(run->problems, PROBLEM_FAILED, node_place(walk->owner), "%s",
                      value_text(error));
  if (!value_is_absent(failure) && !run->failure)
    run->failure = g_strdup(value_text(failure));
  walk->result = error || !value_is_absent(failure)             ? NODE_FAILED
                 : value_is_true(value_get(report, "complete")) ? NODE_DONE
                                                                : NODE_SKIPPED;
  if (walk->result == NODE_SKIPPED || (walk->result && !run->request->continue_on_error))
    scheduler_stop(run->scheduler);
}

/* An earlier attempt may have left creates to settle. */
static void walk_branch(Run *run, Node *owner, const Value *order) {
  const Value *busy_stacks = value_get(order, "busy_stacks");
  const Template *tmpl = catalog_template(run->catalog, value_text(value_get(order, "template")));
  for (size_t i = 0; i < busy_stacks->length; i++)
    g_hash_table_add(run->request->dispatcher->busy_stacks,
                     g_strdup(value_text(value_item(busy_stacks, i))));
  add_findable(run, value_get(order, "findable"));
  handoffs_start(run);
  if (!value_is_absent(value_get(order, "providers")))
    owner->walk->providers = (Value *)value_get(order, "providers");
  owner->walk->result = NODE_SKIPPED;
  if (!tmpl || run->engine->diagnostics->errors) {
    diagnostics_error(run->problems, PROBLEM_TEMPLATE, NOWHERE,
                      "its template has errors on the worker that took it");
    node_report(owner);
  } else if (survey_interrupted(run)) {
    Layout layout = {.tmpl = tmpl, .parameters = value_ref(value_get(order, "parameters"))};
    walk_open(run, owner, owner->instance->child, &layout, &(Step){0});
  }
  walk_finish(run);
}

Value *branch_run(Engine *engine, const Request *request, const Value *order, GError **error) {
  g_auto(Branch) branch = {.operation = {.engine = engine, .request = request}};
  Operation *operation = &branch.operation;
  Journal *journal = &operation->journal;
  if (!operation_join(operation, value_get(order, "deployment")->as.integer, &branch.input, error))
    return NULL;
  g_autoptr(Plan) preview = plan_new();
  g_autoptr(Plan) limit = plan_from_value(value_get(order, "limit"));
  g_auto(Run) run = {.engine = engine,
                     .request = request,
                     .mode = MODE_APPLY,
                     .root = operation->root,
                     .journal = journal,
                     .input = operation->input,
                     .catalog = operation->catalog,
                     .preview = preview,
                     .limit = limit};
  run_start(&run);
  Node *owner = draw_outlines(&branch, &run, value_get(order, "lineage"));
  if (!instance_reload_child(engine, owner->instance, error))
    return NULL;
  walk_branch(&run, owner, order);
  if (journal_commit(journal))
    return make_report(&run, owner);
  strays_delete(&run);
  return fail_null(error, ERROR_DATABASE, "%s", journal->error->message);
}
