/* The planner: from a goal, the prior state and the type's answers to a step.
 *
 * It is pure. It calls no plugin, changes no row, and knows nothing of templates or of the run.
 * Whoever calls it asks the type first, about each of planner_candidates(). */
#pragma once

#include "core/plan/diff.h"

G_BEGIN_DECLS

/* What there is for a resource before its step. Every pointer is borrowed and nullable. */
typedef struct {
  Instance *current;   /* the instance at its name; or, if `is_moved`, the one that moves there */
  Instance *newest;    /* of all the instances at its name, retired ones too */
  Instance *inherited; /* of the same name, in the nested stack that its own stack replaces */
  const GArray *plans; /* ProviderPlan */
  bool is_moved;
  bool is_imported;        /* `import` names it */
  bool is_forced;          /* --replace names it */
  bool may_revive;         /* a retired instance that fits may be used again */
  bool is_stack_uncertain; /* its stack is new only if an uncertain replacement comes about */
  bool are_members_unknown;

  /* What reads have found: */
  const Instance *gone;    /* `current`, if its object is not there */
  const Instance *whole;   /* its delete did not finish, and its object is intact */
  const Instance *cleared; /* a nested stack that was deleted first, except for what moves out */

  /* In a rollback: the instance that it had before the failed run, if that still exists. */
  Instance *restored;
  bool is_restored_intact;   /* that run began no update or delete of it */
  bool is_restored_overlaid; /* but that run may have overwritten its object */
} Prior;

/* A step, and the instances that it is about. */
typedef struct {
  Diff diff;
  Instance *current; /* as in the Prior */
  Instance *kept;    /* the one that carries on: `current`, a retired one revived, or NULL */
  Instance *former;  /* the one that a new instance replaces; nullable */
  /* Must be gone before the new one is made; nullable. */
  Instance *obstacle;
  bool takes_dependents; /* some of its dependents may have to go before it; see early.h */
  bool is_current_gone;  /* it is forgotten, and not retired */
  bool keeps_status;     /* `kept` is only restored, so it keeps any FAILED status */
} Decision;

static inline void decision_clear(Decision *decision) { diff_clear(&decision->diff); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decision, decision_clear)

/* The instances of the goal's type that it may be compared with; NULL if there are none. */
GPtrArray *planner_candidates(const Goal *goal, const Prior *prior);

/* ACTION_IMPORT says that the object must be read first. */
Decision planner_decide(const Goal *goal, const Prior *prior);
/* After that, for an external resource: its goal now has the object's own id. */
void planner_decide_external(Decision *decision, const Goal *goal);

/* Lets the template correct the settings of a failing delete, which would otherwise fail for ever.
 * Returns the instance's row with the goal's values for those settings. */
ResourceRow planner_correct_delete(const Goal *goal, const Prior *prior, const Instance *instance);

G_END_DECLS
