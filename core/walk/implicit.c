/* What a resource needs without the template saying so: earlier types, and its provider. */
#include "core/walk/definition.h"

#include "core/walk/contents.h"

static bool comes_after(const HearthType *type, const Type *earlier) {
  return !g_strcmp0(type->provider, earlier->api.name) ||
         (type->after && g_strv_contains(type->after, earlier->api.name));
}

/* Anything in a nested stack may use a provider. */
static bool waits_for(const Node *node, const Node *earlier) {
  return node->container ? node_is_provider(earlier)
                         : node->type && comes_after(&node->type->api, earlier->type);
}

static bool may_wait(const Node *node, const Node *earlier) {
  return node != earlier && node->definition && !node->definition->external_id;
}

/* An implicit dependency is dropped if it would close a cycle. */
static bool *find_needed(Walk *walk, const Node *node) {
  g_autofree bool *start = g_new0(bool, walk->count);
  start[node_index(node)] = true;
  return graph_reach(walk->graph, start, graph_needs);
}

static void add_waiters(Walk *walk, const Node *earlier) {
  g_autofree bool *is_needed = find_needed(walk, earlier);
  for (size_t i = 0; i < walk->count; i++)
    if (!is_needed[i] && may_wait(&walk->nodes[i], earlier) && waits_for(&walk->nodes[i], earlier))
      graph_add_edge(walk->graph, i, node_index(earlier));
}

static void order_resources(Walk *walk) {
  g_autoptr(GHashTable) awaited = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < walk->count; i++) {
    const Type *type = walk->nodes[i].type;
    for (const char *const *name = type ? type->api.after : NULL; name && *name; name++)
      g_hash_table_add(awaited, (gpointer)*name);
  }
  for (size_t i = 0; i < walk->count; i++) {
    const Node *node = &walk->nodes[i];
    if (node_is_provider(node) || (node->type && g_hash_table_size(awaited) &&
                                   g_hash_table_contains(awaited, node->type->api.name)))
      add_waiters(walk, node);
  }
}

static bool holds_type(const GPtrArray *types, const char *name) {
  for (guint i = 0; i < types->len; i++)
    if (g_str_equal(((const Type *)types->pdata[i])->api.name, name))
      return true;
  return false;
}

typedef struct {
  const Node *node;
  GPtrArray *types; /* its own, or those inside it */
} Holder;

static void holder_clear(gpointer holder) { g_ptr_array_unref(((Holder *)holder)->types); }

static GArray *list_holders(const Walk *walk) {
  GArray *holders = g_array_new(false, false, sizeof(Holder));
  g_array_set_clear_func(holders, holder_clear);
  for (size_t i = 0; i < walk->layout.tmpl->resource_names->length; i++) {
    const Node *node = &walk->nodes[i];
    if (!node->container && !type_has_effects(node->type))
      continue;
    Holder holder = {node, node->container ? node_contents(node) : g_ptr_array_new()};
    if (!node->container)
      g_ptr_array_add(holder.types, (gpointer)node->type);
    g_array_append_val(holders, holder);
  }
  return holders;
}

/* A table of the names of types to the nodes that wait for them. A nested stack with such a
 * resource of its own waits for no other; else sibling networks would be made one by one. */
static GHashTable *index_waiters(const GArray *holders) {
  GHashTable *waiters =
      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < holders->len; i++) {
    const Holder *holder = &g_array_index(holders, Holder, i);
    for (guint j = 0; j < holder->types->len; j++) {
      const Type *type = holder->types->pdata[j];
      for (const char *const *name = type->api.after; name && *name; name++) {
        if (!g_hash_table_contains(waiters, *name))
          g_hash_table_insert(waiters, (gpointer)*name, g_ptr_array_new());
        if (!holds_type(holder->types, *name))
          g_ptr_array_add(g_hash_table_lookup(waiters, *name), (gpointer)holder->node);
      }
    }
  }
  return waiters;
}

static void add_nested_waiters(Walk *walk, const Node *earlier, const GPtrArray *waiters) {
  g_autofree bool *is_needed = NULL;
  for (guint i = 0; waiters && i < waiters->len; i++) {
    const Node *node = waiters->pdata[i];
    if (!(node->container || earlier->container) || !may_wait(node, earlier))
      continue;
    if (!is_needed)
      is_needed = find_needed(walk, earlier);
    if (!is_needed[node_index(node)])
      graph_add_edge(walk->graph, node_index(node), node_index(earlier));
  }
}

/* A nested stack waits, and is waited for, on behalf of what it holds. */
static void order_nested_stacks(Walk *walk) {
  g_autoptr(GArray) holders = list_holders(walk);
  g_autoptr(GHashTable) waiters = index_waiters(holders);
  for (guint i = 0; g_hash_table_size(waiters) && i < holders->len; i++) {
    const Holder *holder = &g_array_index(holders, Holder, i);
    for (guint j = 0; j < holder->types->len; j++) {
      const Type *type = holder->types->pdata[j];
      add_nested_waiters(walk, holder->node, g_hash_table_lookup(waiters, type->api.name));
    }
  }
}

void walk_add_implicit_dependencies(Walk *walk) {
  bool has_container = false;
  order_resources(walk);
  for (size_t i = 0; i < walk->count; i++)
    has_container |= walk->nodes[i].container != CONTAINER_NONE;
  if (has_container && !walk->layout.made) /* the members of a group have an order of their own */
    order_nested_stacks(walk);
}
