#include "core/plan/cause_graph.h"

struct CauseGraph {
  GPtrArray *wholes; /* for each cause, a GSList of those that it is a direct part of */
};

CauseGraph *cause_graph_new(void) {
  CauseGraph *graph = g_new(CauseGraph, 1);
  graph->wholes = g_ptr_array_new_with_free_func((GDestroyNotify)g_slist_free);
  g_ptr_array_add(graph->wholes, NULL);
  return graph;
}

void cause_graph_free(CauseGraph *graph) {
  g_ptr_array_unref(graph->wholes);
  g_free(graph);
}

Cause cause_new(CauseGraph *graph) {
  g_ptr_array_add(graph->wholes, NULL);
  return graph->wholes->len - 1;
}

static void add_part(CauseGraph *graph, Cause whole, Cause part) {
  GSList *wholes = graph->wholes->pdata[part];
  if (part && !(wholes && GPOINTER_TO_UINT(wholes->data) == whole))
    graph->wholes->pdata[part] = g_slist_prepend(wholes, GUINT_TO_POINTER(whole));
}

Cause cause_join(CauseGraph *graph, const GArray *parts) {
  Cause only = 0;
  guint i = 0;
  for (; i < parts->len; i++) {
    Cause part = g_array_index(parts, Cause, i);
    if (part && only && part != only)
      break;
    only = part ? part : only;
  }
  if (i == parts->len)
    return only;
  Cause whole = cause_new(graph);
  for (i = 0; i < parts->len; i++)
    add_part(graph, whole, g_array_index(parts, Cause, i));
  return whole;
}

void cause_spread(const CauseGraph *graph, Cause cause, GHashTable *reached) {
  GQueue pending = G_QUEUE_INIT;
  for (; cause; cause = GPOINTER_TO_UINT(g_queue_pop_head(&pending)))
    if (g_hash_table_add(reached, GUINT_TO_POINTER(cause)))
      for (const GSList *whole = graph->wholes->pdata[cause]; whole; whole = whole->next)
        g_queue_push_tail(&pending, whole->data);
}
