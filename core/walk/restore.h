/* What a rollback changes in the walk. Private to core/walk.
 *
 * It walks the input that the stack had before the failed run, but a resource's goal is the row
 * that it had then, since the two can differ after --target, an import or an earlier failure. Only
 * what reads a resource that could not be put back exactly is evaluated again. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

typedef struct Past Past;
void past_free(Past *past);

/* Fills `walk->leftovers`. */
void restore_find_leftovers(Walk *walk);
/* Call after the node's condition and type have been resolved. */
void restore_node(Node *node);
/* Orders the leftovers by their stored dependencies. */
void restore_order_leftovers(Walk *walk);

/* Returns whether the node gets no step, and if so sets its instance. */
bool restore_leaves_out(Node *node);
void restore_goal(Goal *goal, const Node *node, Diagnostics *problems);
void restore_prior(Prior *prior, const Node *node);
/* A rollback never replaces an object that has survived. If re-evaluated values would, this removes
 * them from the goal, and returns true: the step must be decided again. `kept` is from the last
 * decision. */
bool restore_reconsider(Goal *goal, const Node *node, const Prior *prior, const Instance *kept);
bool restore_has_withheld(const Node *node);
/* After its step: notes whether those that read it may now get other values. */
void restore_note_result(const Node *node);

G_END_DECLS
