/* Where a preview's unknown values come from. A cause is one replacement, or a union of causes. A
 * graph stays small, whereas sets of replacements would grow along every chain. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef guint Cause; /* 0 is none */
typedef struct CauseGraph CauseGraph;

CauseGraph *cause_graph_new(void);
void cause_graph_free(CauseGraph *graph);

Cause cause_new(CauseGraph *graph);
/* `parts` is an array of Cause, which may have repeats and zeros. */
Cause cause_join(CauseGraph *graph, const GArray *parts);
/* Adds `cause`, and every one that it is a part of, to a set of GUINT_TO_POINTER(). */
void cause_spread(const CauseGraph *graph, Cause cause, GHashTable *reached);

G_END_DECLS
