/* The visit of one node, from its goal to the end of its step. Private to core/walk.
 *
 *   targets.c   decides whether it is selected
 *   evaluate.c  gives its goal; in a rollback, restore.c does
 *   decide.c    gathers the prior state, has the type asked, and calls the planner
 *   visit.c     takes the step through the gate, and notes what the executor does with it
 *   adopt.c     first reads an object that exists already
 *   nested.c    opens the walk of a nested stack */
#pragma once

#include "core/execute/execute.h"
#include "core/walk/node.h"

G_BEGIN_DECLS

typedef struct Visit {
  Work work; /* first, so that its callbacks can find the visit */
  Node *node;
  Prior prior;
} Visit;

/* visit.c */
Visit *visit_new(Node *node);
static inline Step *visit_step(Visit *visit) { return work_step(&visit->work); }
static inline bool visit_has_errors(const Visit *visit) { return visit->work.problems->errors; }
/* Gives the step its path and type, once there is a decision. */
void visit_name_step(Visit *visit);
/* Adds the gate's objections to the work's problems. */
void visit_ask_gate(Visit *visit);
/* For a step that is going to be taken: adds it to a preview, or makes it ready to be stored. */
void visit_record(Visit *visit);

/* Each reports the problems, and frees the visit. All but the first also finish the node. */
void visit_close(Visit *visit);
void visit_end(Visit *visit, Result result);
/* After an error: a deployment stops here, and a preview goes on with unknowns to find the rest. */
void visit_give_up(Visit *visit);

/* decide.c: the traversal's callback. */
void walk_visit(void *data, size_t index, bool is_blocked);
/* adopt.c: import and external_id. */
void visit_adopt(Visit *visit);
/* nested.c */
void visit_enter(Visit *visit);
/* explain.c: a list of sentences. */
Value *visit_explain(Visit *visit);

/* targets.c */
void node_select(Node *node, Diagnostics *problems);
/* What this node, or a stack around it, needs and cannot have; NULL if nothing. */
const Instance *node_missing_dependency(const Node *node);

/* moves.c: the instance that the goal's moved_from gives it, or NULL. `problems` is nullable. */
Instance *find_move_source(const Node *node, const Goal *goal, Diagnostics *problems);

G_END_DECLS
