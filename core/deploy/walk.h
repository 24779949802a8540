/* The one walk behind validate, render, preview and deploy. Private to core/deploy.
 *
 *   walk_open()   binds a stack's parameters, and order.c builds its graph
 *   a node        is visited once all that it needs has finished:
 *     goal.c        evaluates its definition
 *     generator.c   decides the step, and has no effects
 *     guard.c       refuses what may not be done
 *     executor.c    acts, or in a preview pretends to; a nested stack opens a walk of its own
 *   the last node closes the walk, which evaluates the outputs and finishes the owning node
 *
 * Every node finishes, as skipped if need be, so there is no separate way to abort. */
#pragma once

#include "base/graph.h"
#include "core/deploy/run.h"
#include "core/eval/scope.h"
#include "core/host/containers.h"
#include "core/state/dependencies.h"
#include "templates/registry.h"

G_BEGIN_DECLS

#define TOO_MANY_RESOURCES                                                                         \
  "the tree has more than the limit of %" PRIu64 " resources; --max-resources raises it"

#define PROVIDER_PROPERTY "provider"

typedef struct Walk Walk;

typedef enum { NODE_DONE, NODE_SKIPPED, NODE_FAILED } NodeResult;

/* A resource of the template; or, without a definition, the gate between two batches. */
typedef struct Node {
  Walk *walk;
  const Definition *definition;
  Container container;
  const Type *type;     /* NULL for a template */
  const Template *tmpl; /* NULL for a type */
  Value *entry;         /* of the registry, if that led to the template */
  Instance *instance;   /* what stands for it in the end; NULL until it is visited */
  /* What was left out and has never been deployed, if its attributes may hang on such a thing. */
  const Instance *lacks;
  const Instance *awaited; /* whose deletion it has been parked for */
  uint32_t waiting;
  Action action;
  bool is_off;      /* its condition is false */
  bool is_doubtful; /* its condition is unknown */
  bool is_broken;   /* it has an error that was reported */
  bool is_blocked;  /* something that it needs has not succeeded */
  bool is_selected;

  /* The first change in its nested stack; a replacement, if there is one. */
  char *inner_path;
  Action inner_action;
} Node;

/* What a type's plan has said. */
typedef struct {
  Value *decisions;  /* a map of names to HEARTH_CHANGE_*; nullable */
  Value *attributes; /* as the step will leave them; nullable */
  bool is_guess;     /* it hangs on an unknown */
} Forecast;

void forecast_clear(Forecast *forecast);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Forecast, forecast_clear)

/* A resource's definition, evaluated. */
typedef struct {
  Node *node;
  ResourceRow row;   /* what the instance should hold */
  Value *parameters; /* of a nested template */
  Value *moved_from;
  const Instance *planned; /* whose whole plan `forecast` is; NULL for a create */
  Forecast forecast;
} Goal;

void goal_clear(Goal *goal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Goal, goal_clear)

typedef struct {
  Action action;
  bool is_certain;
  Instance *current; /* nullable */
  Instance *kept;    /* the one that carries on: `current`, an old one revived, or NULL */
  Instance *former;  /* the one that a new one takes over from; nullable */
  bool calls_update;
  Value *changed;         /* a map of properties to HEARTH_CHANGE_*; nullable */
  const Value *forbidden; /* a changed property that may never change */
  Value *reasons;         /* a list of sentences; nullable */
} Step;

void step_clear(Step *step);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Step, step_clear)

/* What a walk is opened on. */
typedef struct {
  const Template *tmpl;
  Template *made; /* by a group: the same as `tmpl`, but owned */
  Value *parameters;
  Value *outputs; /* a group's, known from the start */
  size_t spares;  /* how many of the first resources serve only during a rolling update */
  size_t batch;   /* 0: all at once */
  double pause;
} Layout;

struct Walk {
  Run *run;
  Node *owner; /* NULL at the root */
  Stack *stack;
  const Stack *former; /* the stack that this one replaces; nullable */
  char *path;          /* NULL at the root */
  size_t depth;
  Layout layout;
  Value *old_parameters;
  Value *providers; /* from the stacks above; see node_providers() */
  Registry registry;
  Scope scope;
  Node *nodes;
  size_t count, unfinished;
  Graph *graph;
  const Node *reader; /* whose expressions are being looked at; NULL for an output */
  uint32_t *readable; /* readable[i] is 1 + the index of the last reader that needs node i */
  NodeResult result;
  bool is_doubtful; /* its owner may not be replaced after all */
  bool is_touched;  /* something in it is selected, so its rows are kept up to date */
  bool is_outline;  /* it stands for a stack of another engine; see branch.c */
};

/* Walks the whole tree, and tells whether all of it succeeded. */
bool walk_tree(Run *run);
/* The same for walks that are open already. */
bool walk_finish(Run *run);
/* Takes what `layout` holds. */
void walk_open(Run *run, Node *owner, Stack *stack, Layout *layout, const Step *step);
/* Frees a walk that has its result and outputs, and finishes its owner. */
void walk_leave(Walk *walk);
void node_finish(Node *node, NodeResult result);
/* Brings the stack's row, and those of the stacks above it, in line with the template. */
void walk_touch(Walk *walk);
/* Shows the nested stacks above a step with effects as being in progress. */
void walk_mark_busy(Walk *walk);

/* node.c */
void node_visit(void *data); /* a job */
static inline size_t node_index(const Node *node) { return node - node->walk->nodes; }
static inline bool node_is_placeholder(const Node *node) { /* nullable */
  return node && node->type && (node->type->api.flags & HEARTH_TYPE_PLACEHOLDER);
}
char *node_path_in_tree(const Node *node);
Place node_place(const Node *node);
/* Points the scope at this node's expressions. */
void node_focus(const Node *node);
bool node_report(const Node *node); /* run_report(), with its path */

/* After an error: a deployment stops here, and a preview goes on with unknowns to find the rest. */
void node_give_up(Node *node);
/* Leaves the node's instance as it is, or stands an unknown one in for it. */
void node_hold(Node *node, bool is_opaque);

/* The instance that must be gone before a new one is made, or NULL. */
Instance *step_obstacle(const Step *step, const Goal *goal);

bool node_has_changed(const Node *node); /* or anything inside it */
/* In a preview: something that it needs is not yet as the deployment will leave it. */
bool node_is_premature(const Node *node);
/* The first node that this one needs and for which `has` holds; for `outward`, its owners' too. */
const Node *node_find_need(const Node *node, bool (*has)(const Node *), bool outward);

/* targets.c */
void node_select(Node *node);
/* What this node, or a stack around it, needs and cannot have; NULL if nothing. */
const Instance *node_lacked(const Node *node);
/* order.c */
extern const ScopeHooks walk_hooks;
bool walk_order(Walk *walk); /* reports what it finds, and tells whether that was nothing */
/* implicit.c */
void walk_add_implicit_needs(Walk *walk);
/* A map of provider types to maps of the nearest such resources to their references; or NULL. */
Value *node_providers(const Node *node);
Value *node_add_provider(const Node *node, const Value *properties);
/* types.c */
void node_resolve_type(Node *node);
/* outputs.c */
void walk_check_outputs(Walk *walk);
void walk_settle_outputs(Walk *walk);
/* goal.c */
void goal_evaluate(Goal *goal, Node *node);
/* The ids of the instances that the node needs, whose attributes it may then read. */
Value *node_dependencies(const Node *node);

/* The goal's properties, with those that are ignored as `old` has them. */
Value *goal_without_ignored(const Goal *goal, const Value *map, const Value *old);

/* planning.c */
static inline bool node_plans_whole(const Node *node) {
  return node->type && node->type->api.plan && (node->type->api.flags & HEARTH_TYPE_WHOLE_PLAN);
}
/* Asks at once. Only the problems of the current instance are reported. */
void forecast_now(Forecast *forecast, const Goal *goal, const Instance *instance,
                  const Value *properties);
/* Calls `then` once the goal has its whole plan, if it needs one. May take the goal's contents. */
void goal_await_forecast(Goal *goal, void (*then)(Goal *goal));

/* generator.c. It may put ignored properties back into the goal, and move an instance here. */
void step_generate(Step *step, Goal *goal);
/* For an external resource whose object is the current instance's. */
void step_generate_for_same(Step *step, const Goal *goal);
void step_add_reason(Step *step, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* moves.c. Each tells whether there was an instance to move. One that is put off, because the
 * resource is not selected, is kept where it is. */
bool move_here(const Goal *goal, Step *step);
bool move_is_put_off(const Goal *goal);
/* Before a rollback, whose template knows only the old paths. */
void moves_undo(Run *run);
/* guard.c */
void step_guard(const Step *step, const Goal *goal);
/* explain.c: adds the step to the run's plan. */
void step_record(const Step *step, const Goal *goal);
Value *list_changes(const Value *before, const Value *after, const Value *changed);
/* executor.c and nested.c. Each finishes the node, now or later, and may take the goal's contents.
 */
void step_execute(const Step *step, Goal *goal);
void step_enter(const Step *step, Goal *goal);
/* adopt.c: import and external_id. */
void step_adopt(const Step *step, Goal *goal);
/* group.c */
bool group_is_known(const Goal *goal);
/* False after adding an error to the run's `problems`. */
bool group_lay_out(Layout *layout, const Goal *goal, const Step *step);

/* instances.c: what executing a step does to the rows. */
/* Retires the current instance, and adds one that has not been saved yet. */
Instance *instance_start(const Step *step, const Goal *goal);
/* Makes the kept instance the current one. */
void instance_keep(const Step *step, const Goal *goal);
/* `row` is the instance's, or its next one. */
void instance_set_dependencies(Instance *instance, ResourceRow *row, const Value *ids);
/* Fills `next` with the instance's row under the wanted definition. */
void instance_redefine(Instance *instance, const ResourceRow *wanted, ResourceRow *next);
/* Lets other resources find the node's instance by its physical id, if its type allows. */
void instance_offer(const Node *node);
/* For a resource that is not nested: shows its step as complete, and finishes the node. */
void instance_settle(Node *node, Verb verb);

G_END_DECLS
