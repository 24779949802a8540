/* The data of the walk that builds a tree: a Walk for each stack, and a Node for each resource.
 * Private to core/walk. */
#pragma once

#include "core/eval/scope.h"
#include "core/state/footprint.h"
#include "core/walk/run.h"

G_BEGIN_DECLS

typedef struct Walk Walk;

/* A resource of the template; or, without a definition, the barrier between two batches. */
typedef struct Node {
  Walk *walk;
  const Definition *definition;
  Container container;
  const Type *type;     /* NULL for a template */
  const Template *tmpl; /* NULL for a type */
  Value *entry;         /* of the registry, if that led to the template */
  bool is_off;          /* its condition is false */
  bool is_condition_unknown;
  bool is_broken; /* it has an error that was reported */

  /* From its visit: */
  bool is_selected;
  Action action;
  Instance *instance; /* the instance that results from the visit */
  /* An untargeted, undeployed instance that its attributes may depend on; nullable. */
  const Instance *missing;
  bool has_deleted_first;
  bool is_in_place;     /* it and its owners have the same instance, type and template as before */
  uint8_t passed_hooks; /* a bit for each Hook */
  struct Visit *visit;  /* while its nested stack is walked */
  struct Past *past;    /* in a rollback; see restore.h */
  Value *traces;        /* see node_trace() */
  Value *items;         /* of for_each: a map of keys to values; NULL until it is needed */
  Value *outputs_read;  /* of a stack reference; see references.c */
  Cause causes;         /* see causes.c */
  Value *property_causes; /* a map of integers */

  /* The first change in its nested stack; a replacement, if there is one. */
  char *inner_path;
  Action inner_action;
} Node;

/* What a walk is opened on. */
typedef struct {
  const Template *tmpl;
  Template *made; /* by a group: the same as `tmpl`, but owned */
  Value *parameters;
  Value *outputs;   /* a group's, known from the start */
  size_t spares;    /* how many of the first resources serve only during a rolling update */
  size_t newcomers; /* and how many after those are made with them, ahead of the batches */
  size_t batch;     /* 0: all at once */
  double pause;
  bool keeps_row; /* the template is only a stand-in, so the stack's row stays as it is */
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
  Footprint footprint;
  Diagnostics *problems; /* found while it is opened or closed */

  Node *nodes; /* the template's resources, then the barriers, then `leftovers` */
  size_t count;
  GArray *leftovers; /* Definition; in a rollback, what the stack had and the template lacks */
  Graph *graph;
  Traversal traversal;
  const Node *reader; /* whose expressions are being looked at; NULL for an output */
  uint32_t *readable; /* readable[i] is 1 + the index of the last reader that needs node i */

  bool is_uncertain; /* its owner may not be replaced after all */
  bool is_touched;   /* something in it is selected, so its rows are kept up to date */
  bool is_stub;      /* it stands for a stack of another engine; see ancestors.c */
};

/* executor_report(), for the walk's own problems. */
bool walk_report(Walk *walk);
/* Shows the nested stacks above a step with effects as being in progress. */
void walk_mark_busy(const Walk *walk);
/* An instance's visibility in a run. */
Visibility walk_see(void *walk, const Instance *instance);

static inline size_t node_index(const Node *node) { return node - node->walk->nodes; }
static inline bool node_is_placeholder(const Node *node) { /* nullable */
  return node && type_has(node->type, HEARTH_TYPE_PLACEHOLDER);
}
static inline bool node_is_each_member(const Node *node) {
  return node->walk->owner && node->walk->owner->container == CONTAINER_EACH;
}
static inline bool node_is_provider(const Node *node) {
  return type_has(node->type, HEARTH_TYPE_PROVIDER);
}
char *node_path_in_tree(const Node *node);
Place node_place(const Node *node);
/* Of a part (nullable) of its definition. */
Place node_place_of(const Node *node, const Expr *part);
/* The current instance at its name, or NULL. */
Instance *node_current(const Node *node);

/* Points the scope at this node's expressions, and at where their problems go. */
void node_focus(const Node *node, Diagnostics *problems);
/* executor_report(), with its path. */
bool node_report(const Node *node, Diagnostics *problems);
/* Keeps the node's instance unchanged, or adds an unsaved placeholder if it has none. */
void node_hold(Node *node, bool are_outputs_unknown);
void node_finish(Node *node, Result result);

/* The ids of the instances that the node needs, whose attributes it may then read. */
Value *node_dependencies(const Node *node);
/* The first node that this one needs and for which `has` holds; for `outward`, its owners' too. */
const Node *node_find_dependency(const Node *node, bool (*has)(const Node *), bool outward);
bool node_has_changed(const Node *node); /* or anything inside it */
/* In a preview: something that it needs is not yet as the deployment will leave it. */
bool node_has_pending_dependencies(const Node *node);

G_END_DECLS
