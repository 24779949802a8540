/* The stacks above a remote stack, as far as it needs them: for paths, the registry and protection.
 * None of these stubs comes from the database, or goes there. */
#include "core/walk/remote.h"

#include "core/state/load.h"
#include "core/walk/remote_order.h"
#include "core/walk/walk.h"

typedef struct {
  Walk walk;
  Node node;
  Definition definition;
} Stub;

struct Ancestors {
  Node *owner; /* of the remote stack */
  size_t count;
  Stub stubs[];
};

void ancestors_free(Ancestors *ancestors) {
  for (size_t i = 0; i < ancestors->count; i++) {
    Stub *stub = &ancestors->stubs[i];
    registry_clear(&stub->walk.registry);
    graph_free(stub->walk.graph);
    value_unref(stub->node.entry);
    g_free(stub->node.inner_path);
    g_free(stub->walk.path);
  }
  g_free(ancestors);
}

static bool is_no_type(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const Value *name) { return false; }

/* The registry knows an entry by its address, so it has to be looked up again. */
static Value *find_entry(const Walk *walk, const Value *level) {
  const Value *type = value_get(level, "registered_as");
  TypeQuery query = {.resource = value_get(level, "name"), .is_type = is_no_type};
  return value_is_absent(type) ? NULL : registry_resolve(&walk->registry, type, &query);
}

/* `outer` is the stub above it, or NULL. */
static Instance *add_stub_instance(Run *run, Instance *outer, const Value *level) {
  if (outer)
    instance_adopt(outer, stack_new(&(StackRow){0}));
  ResourceRow row = {.id = value_get(level, "id")->as.integer,
                     .name = value_ref(value_get(level, "name")),
                     .implementation = value_ref(run->template_implementation),
                     .status.phase = PHASE_IN_PROGRESS,
                     .deletion_policy = value_ref(value_get(level, "deletion_policy")),
                     .lifecycle = value_ref(value_get(level, "lifecycle"))};
  return stack_add(outer ? outer->child : run->root, &row);
}

static Node *make_stub(Stub *stub, Run *run, Node *owner, const Value *level) {
  const Value *template_path = value_get(level, "template");
  Instance *instance = add_stub_instance(run, owner ? owner->instance : NULL, level);
  Walk *walk = &stub->walk;
  *walk = (Walk){.run = run,
                 .owner = owner,
                 .nodes = &stub->node,
                 .graph = graph_new(1),
                 .traversal.result = RESULT_SKIPPED,
                 .is_touched = true,
                 .is_stub = true};
  walk->scope.template_path = value_is_absent(template_path) ? NULL : value_text(template_path);
  if (owner) {
    walk->path = node_path_in_tree(owner);
    walk->depth = owner->walk->depth + 1;
  }
  walk->stack = instance->stack;
  walk->registry =
      owner ? registry_nested(&owner->walk->registry, owner->definition->name, owner->entry)
            : registry_root(catalog_environment(run->config.catalog));
  stub->definition.name = value_get(level, "name");
  stub->node = (Node){.walk = walk,
                      .definition = &stub->definition,
                      .container = CONTAINER_TEMPLATE,
                      .entry = find_entry(walk, level),
                      .instance = instance,
                      .is_selected = true};
  return &stub->node;
}

Ancestors *ancestors_new(Run *run, const Value *order, GError **error) {
  const Value *lineage = value_get(order, "lineage");
  g_assert(lineage->length > 0);
  g_autoptr(Ancestors) ancestors = g_malloc0(sizeof(Ancestors) + lineage->length * sizeof(Stub));
  for (size_t i = 0; i < lineage->length; i++, ancestors->count++)
    ancestors->owner =
        make_stub(&ancestors->stubs[i], run, ancestors->owner, value_item(lineage, i));
  return instance_reload_child(run->executor.engine, ancestors->owner->instance, error)
             ? g_steal_pointer(&ancestors)
             : NULL;
}

void ancestors_walk(Ancestors *ancestors, const Value *order) {
  Node *owner = ancestors->owner;
  Run *run = owner->walk->run;
  const Value *providers = value_get(order, "providers");
  const Template *tmpl =
      catalog_template(run->config.catalog, value_text(value_get(order, "template")));
  if (!tmpl || run->executor.engine->diagnostics->errors) {
    g_autoptr(Diagnostics) problems = diagnostics_new();
    diagnostics_error(problems, PROBLEM_TEMPLATE, NOWHERE,
                      "its template has errors on the worker that took it");
    node_report(owner, problems);
  } else {
    Layout layout = {.tmpl = tmpl, .parameters = value_ref(value_get(order, "parameters"))};
    owner->walk->providers = value_is_absent(providers) ? NULL : (Value *)providers;
    remote_add_findable(run, order);
    walk_open(run, owner, owner->instance->child, &layout);
  }
  walk_finish(run);
}

Value *ancestors_report(const Ancestors *ancestors) { return remote_report(ancestors->owner); }

bool remote_order_empties(const Value *order) { return value_is_true(value_get(order, "empties")); }

Value *ancestors_empty_stack(Run *run, const Value *order, GError **error) {
  const Value *lineage = value_get(order, "lineage");
  Instance *owner = NULL;
  for (size_t i = 0; i < lineage->length; i++)
    owner = add_stub_instance(run, owner, value_item(lineage, i));
  g_assert(owner);
  if (!instance_reload_child(run->executor.engine, owner, error))
    return NULL;
  return remote_report_emptied(run, run_empty_stack(run, owner->child));
}
