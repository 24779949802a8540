/* A stack's graph: which resources exist, and what each depends on. */
#include "core/walk/definition.h"

#include "base/suggest.h"
#include "base/text.h"
#include "core/guests/guests.h"
#include "core/host/guest_names.h"
#include "core/state/consumers.h"
#include "core/walk/restore.h"

enum { MOST_CYCLES = 10, LONGEST_CYCLE_SHOWN = 12 };

static bool is_resource(void *data, const Value *name) {
  const Walk *walk = data;
  ptrdiff_t index = value_find(walk->layout.tmpl->resource_names, name);
  return index >= 0 && !walk->nodes[index].is_off;
}

/* A nested stack's attributes are looked at only when they are read, as in Heat. */
static bool admit_attribute(const Node *node, HearthCall *call, const Value *attribute) {
  if (!attribute || !node->type || node->container || node_is_placeholder(node) ||
      node_is_placeholder(node->walk->reader) || value_lookup(node->type->attributes, attribute) ||
      value_is_text(attribute, "show") || is_deployment_type(node->type->name))
    return true;
  g_autofree char *shown = text_describe(attribute);
  g_autofree char *guess = suggest_from(
      attribute->kind == VALUE_STRING ? value_text(attribute) : "", node->type->attributes);
  call->blamed = attribute;
  return call_refuse(call, PROBLEM_UNKNOWN_ATTRIBUTE, "\"%s\" (%s) has no attribute %s%s",
                     value_text(node->definition->name), node->type->api.name, shown, guess);
}

/* An alarm that got no URL would never scale anything. A policy from Heat brings its own. */
static bool admit_policy_url(const Walk *walk, const Node *node, HearthCall *call,
                             const Value *attribute) {
  if (!walk->reader || !attribute || !node->type || walk->run->config.heat ||
      !value_is_text(node->type->name, SCALING_POLICY_TYPE))
    return true;
  const Instance *current = node_current(node);
  const char *refusal =
      guest_check_policy_url(&walk->run->executor, current ? &current->row : NULL);
  return !refusal ||
         call_refuse(call, PROBLEM_REFUSED, "it reads a scaling policy's URL, and %s", refusal);
}

static char *describe_absent(const Walk *walk, const Value *name) {
  const Value *names = walk->layout.tmpl->resource_names;
  g_autofree char *shown = text_describe(name);
  g_autofree char *guess = suggest_from(value_text(name), names);
  return value_lookup(names, name)
             ? g_strdup_printf("%s does not exist, because its condition is false", shown)
             : g_strdup_printf("%s is no resource of this template%s", shown, guess);
}

static bool admit(void *data, HearthCall *call, const Value *resource, const Value *attribute) {
  Walk *walk = data;
  if (!is_resource(walk, resource)) {
    g_autofree char *why = describe_absent(walk, resource);
    return call_refuse(call, PROBLEM_UNKNOWN_RESOURCE, "%s", why);
  }
  size_t index = value_find(walk->layout.tmpl->resource_names, resource);
  if (walk->reader && walk->scope.is_checking)
    graph_add_edge(walk->graph, node_index(walk->reader), index);
  else if (walk->reader && walk->readable[index] != node_index(walk->reader) + 1)
    return call_refuse(
        call, PROBLEM_FUNCTION,
        "which resource is meant could not be told before the deployment; name it in depends_on");
  return admit_attribute(&walk->nodes[index], call, attribute) &&
         admit_policy_url(walk, &walk->nodes[index], call, attribute);
}

static const Value *file(void *data, const char *path) {
  Walk *walk = data;
  footprint_add_file(&walk->footprint, path);
  return catalog_text(walk->run->config.catalog, path);
}

static Value *project_id(void *data) {
  Walk *walk = data;
  executor_bind_new_stack(&walk->run->executor, walk->scope.problems);
  return stack_project_id(&walk->run->root->row);
}

/* Outputs can also reach an attribute through a value. */
static void note_read(void *data, const Instance *instance, const Value *attribute,
                      const Value *key) {
  Walk *walk = data;
  const Node *reader = walk->reader;
  const OutputReads *reads = &walk->run->config.output_reads;
  if (reads->note && (!reader || (!reader->container && type_is_pure(reader->type))))
    reads->note(reads->data, instance, attribute);
  if (row_is_stack_reference(&instance->row))
    walk_note_output_read(walk, instance, key);
}

const ScopeHooks walk_hooks = {is_resource, admit, file, project_id, walk_see, note_read};

static void decide_existence(Node *node) {
  Walk *walk = node->walk;
  const Definition *definition = node->definition;
  node_focus(node, walk->problems);
  const Value *exists = scope_test(&walk->scope, definition->condition);
  node->is_condition_unknown = exists->kind == VALUE_UNKNOWN;
  node->is_off = !node->is_condition_unknown && !exists->as.boolean;
  node->is_broken = definition->is_broken || walk->problems->errors;
  if (node->is_off || node->is_broken)
    return;
  Instance *current = node_current(node);
  if (current)
    marks_add(walk->run->marks, current, MARK_WANTED);
  g_autofree char *path = g_hash_table_size(walk->run->vacated) ? node_path_in_tree(node) : NULL;
  if (path && g_hash_table_contains(walk->run->vacated, path))
    diagnostics_error(walk->problems, PROBLEM_REFUSED, node_place(node),
                      "another resource is moved_from this one, which the template still has");
  if (!node->is_condition_unknown)
    node_resolve_type(node, walk->problems);
}

static void add_stated_dependency(const Node *node, const Value *name) {
  Walk *walk = node->walk;
  ptrdiff_t index = value_find(walk->layout.tmpl->resource_names, name);
  g_autofree char *why = index < 0 ? describe_absent(walk, name) : NULL;
  if (index < 0)
    diagnostics_error(walk->problems, PROBLEM_UNKNOWN_RESOURCE, (Place){walk->scope.source, name},
                      "depends_on: %s", why);
  else if (!walk->nodes[index].is_off)
    graph_add_edge(walk->graph, node_index(node), index);
}

static void find_dependencies(const Node *node) {
  const Definition *definition = node->definition;
  const Value *stated = definition->depends_on;
  const Expr *parts[] = {definition->properties,      definition->metadata,
                         definition->deletion_policy, definition->update_policy,
                         definition->lifecycle,       definition->external_id,
                         definition->for_each};
  node_focus(node, node->walk->problems);
  if (value_is(stated, VALUE_STRING))
    add_stated_dependency(node, stated);
  for (size_t i = 0; i < value_count(stated); i++)
    add_stated_dependency(node, value_item(stated, i));
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
    scope_check(&node->walk->scope, parts[i]);
}

static size_t count_ahead(const Layout *layout) { return layout->spares + layout->newcomers; }

static size_t count_barriers(const Layout *layout) {
  size_t ahead = count_ahead(layout);
  size_t members = layout->tmpl->resource_names->length - ahead;
  return layout->batch && members ? (members - 1) / layout->batch + (ahead > 0) : 0;
}

/* Each batch needs the barrier before it, which needs the batch before that. */
static void add_barriers(Walk *walk) {
  const Layout *layout = &walk->layout;
  size_t first_barrier = layout->tmpl->resource_names->length;
  size_t count = count_barriers(layout), ahead = count_ahead(layout);
  for (size_t i = 0; count && i < first_barrier; i++) {
    size_t batch = i < ahead ? 0 : (i - ahead) / layout->batch + (ahead > 0);
    if (batch)
      graph_add_edge(walk->graph, i, first_barrier + batch - 1);
    if (batch < count)
      graph_add_edge(walk->graph, first_barrier + batch, i);
  }
}

static void report_cycle(Walk *walk, const GArray *cycle) {
  const Node *first = &walk->nodes[g_array_index(cycle, uint32_t, 0)];
  g_autoptr(GString) names = g_string_new(NULL);
  for (guint i = 0; i < MIN(cycle->len, LONGEST_CYCLE_SHOWN); i++)
    g_string_append_printf(
        names, "%s -> ",
        value_text(walk->nodes[g_array_index(cycle, uint32_t, i)].definition->name));
  diagnostics_error(walk->problems, PROBLEM_CYCLE, node_place(first),
                    "each of these needs the next: %s%s%s", names->str,
                    cycle->len > LONGEST_CYCLE_SHOWN ? "... -> " : "",
                    value_text(first->definition->name));
  node_report(first, walk->problems);
}

/* Breaks each, so that the walk can go on to find other problems. */
static bool check_cycles(Walk *walk) {
  for (int found = 0; found < MOST_CYCLES; found++) {
    g_autoptr(GArray) cycle = graph_find_cycle(walk->graph);
    if (!cycle)
      return !found;
    uint32_t first = g_array_index(cycle, uint32_t, 0);
    report_cycle(walk, cycle);
    walk->nodes[first].is_broken = true;
    graph_remove_edge(walk->graph, first, g_array_index(cycle, uint32_t, 1 % cycle->len));
  }
  graph_free(walk->graph);
  walk->graph = graph_new(walk->count);
  for (size_t i = 0; i < walk->count; i++)
    walk->nodes[i].is_broken = true;
  return false;
}

static void make_nodes(Walk *walk) {
  const Template *tmpl = walk->layout.tmpl;
  size_t resources = tmpl->resource_names->length;
  size_t first_leftover = resources + count_barriers(&walk->layout);
  restore_find_leftovers(walk);
  walk->count = first_leftover + (walk->leftovers ? walk->leftovers->len : 0);
  walk->nodes = g_new0(Node, walk->count);
  walk->readable = g_new0(uint32_t, walk->count);
  walk->graph = graph_new(walk->count);
  for (size_t i = 0; i < walk->count; i++) {
    Node *node = &walk->nodes[i];
    *node = (Node){.walk = walk, .definition = i < resources ? &tmpl->resources[i] : NULL};
    if (i >= first_leftover) {
      node->definition = &g_array_index(walk->leftovers, Definition, i - first_leftover);
      restore_node(node);
    }
  }
}

/* A rollback takes its goals from stored rows, so faults in the template do not stop it. */
static bool report(Walk *walk, const Node *node) {
  if (walk->run->gate.undo)
    diagnostics_clear(walk->problems);
  return node ? node_report(node, walk->problems) : walk_report(walk);
}

bool walk_order(Walk *walk) {
  const Template *tmpl = walk->layout.tmpl;
  size_t resources = tmpl->resource_names->length;
  make_nodes(walk);
  walk->scope.subject = tmpl->condition_names;
  walk->scope.label = "conditions";
  for (size_t i = 0; i < tmpl->condition_names->length; i++)
    scope_check(&walk->scope, tmpl->conditions[i]);
  bool ok = report(walk, NULL);
  for (size_t i = 0; i < resources; i++) {
    decide_existence(&walk->nodes[i]);
    restore_node(&walk->nodes[i]);
    ok &= report(walk, &walk->nodes[i]);
  }
  for (size_t i = 0; i < resources; i++) {
    const Node *node = &walk->nodes[i];
    if (!node->is_off && !node->is_condition_unknown)
      find_dependencies(node);
    ok &= report(walk, node);
  }
  add_barriers(walk);
  restore_order_leftovers(walk);
  walk_add_implicit_dependencies(walk);
  walk_check_outputs(walk);
  ok &= report(walk, NULL);
  return check_cycles(walk) && ok;
}
