/* The visit of one node, from its goal to the end of its step. Private to core/walk.
 *
 *   targets.c   decides whether it is selected
 *   evaluate.c  gives its goal; in a rollback, restore.c does
 *   decide.c    gathers the prior state, has the type asked, and calls the planner
 *   verify.c    reads an instance that the state cannot vouch for
 *   visit.c     takes the step through the gate, and notes what the executor does with it
 *   preview.c   or keeps it for the preview
 *   adopt.c     first reads an object that exists already
 *   take_over.c gives it what it has in Heat
 *   nested.c    opens the walk of a nested stack */
#pragma once

#include "core/execute/execute.h"
#include "core/walk/node.h"

G_BEGIN_DECLS

typedef struct Visit {
  Work work; /* first, so that its callbacks can find the visit */
  Node *node;
  Prior prior;
  bool has_planned_create; /* of a replacement */
  /* See verify.c: */
  GSList *read;                 /* Instance */
  const Instance *gone, *whole; /* as in a Prior */
  void (*after_read)(struct Visit *visit);
} Visit;

/* visit.c */
Visit *visit_new(Node *node);
static inline Step *visit_step(Visit *visit) { return work_step(&visit->work); }
static inline bool visit_has_errors(const Visit *visit) { return visit->work.problems->errors; }
/* What Heat has at the step's path, if the run takes a stack over; else NULL. */
static inline HeatResource *visit_in_heat(Visit *visit) {
  const HeatStack *heat = visit->node->walk->run->config.heat;
  return heat ? heat_resource(heat, visit_step(visit)->path) : NULL;
}
/* Gives the step its path and type, once there is a decision. */
void visit_name_step(Visit *visit);
static inline Proposal visit_proposal(Visit *visit) {
  const Work *work = &visit->work;
  return (Proposal){.step = visit_step(visit),
                    .instance = work->decision.current,
                    .goal = &work->goal,
                    .stack = work->stack,
                    .registry = &visit->node->walk->registry,
                    .forbidden = work->decision.diff.forbidden,
                    .surely_wipes = work->decision.diff.surely_wipes,
                    .is_instance_gone = work->decision.is_current_gone,
                    .place = work->place};
}
/* Adds the gate's objections to the work's problems. */
void visit_ask_gate(Visit *visit);
/* For a step that is going to be taken: adds it to a preview, or makes it ready to be stored. */
void visit_record(Visit *visit);
/* Stops early deletes of the instances that the step uses, until the visit is closed. */
void visit_mark_in_step(const Visit *visit, bool is_in_step);

/* Each reports the problems, and frees the visit. All but the first also finish the node. */
void visit_close(Visit *visit);
void visit_end(Visit *visit, Result result);
/* After an error: a deployment stops here, and a preview goes on with unknowns to find the rest. */
void visit_give_up(Visit *visit);

/* decide.c: the traversal's callback. */
void walk_visit(void *data, size_t index, bool is_blocked);
/* adopt.c: import and external_id. */
void visit_adopt(Visit *visit);
/* take_over.c: in place of a decision. False if the visit is to go on, into a nested stack. */
bool visit_take_over(Visit *visit);
/* nested.c */
void visit_enter(Visit *visit);
/* explain.c: a list of sentences. */
Value *visit_explain(Visit *visit);

/* targets.c */
void node_select(Node *node, Diagnostics *problems);
/* The undeployed instance that this node or an enclosing stack needs, or NULL. */
const Instance *node_missing_dependency(const Node *node);

/* verify.c. Tells whether the decision must wait for a read, after which `then` is called. */
bool visit_verify(Visit *visit, void (*then)(Visit *visit));
/* impact.c: in place of a step. False if the visit is to go on, into a nested stack. */
bool visit_trace_impact(Visit *visit);
/* preview.c */
void visit_add_to_preview(Visit *visit);
/* batches.c: a node without a definition. */
void barrier_visit(Node *barrier);

/* causes.c. Those of the unknowns that would force a replacement; 0 if there are none. */
Cause visit_forcing_causes(Visit *visit);
/* Sets those of the node's own unknown attributes. */
void visit_note_causes(Visit *visit);
/* Adds those of a nested stack's nodes to its owner's. */
void walk_pass_causes(const Walk *walk);

G_END_DECLS
