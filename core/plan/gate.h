/* The gate, which every step passes before it is taken, in every command and at every depth.
 *
 * Retain, protect, external_id, restricted_actions, policies and the approved plan are checked here
 * and nowhere else. A step that is certain is refused in the preview, before any change. One that
 * depends on an unknown value is refused when its turn comes. */
#pragma once

#include "core/plan/marks.h"
#include "core/plan/plan.h"
#include "core/plan/planner.h"
#include "core/plan/policy.h"
#include "core/plan/undo.h"
#include "templates/registry.h"

G_BEGIN_DECLS

/* What holds for a whole run. Every pointer is borrowed and nullable. */
typedef struct {
  Plan *approved;
  Plan *previewed; /* when applying */
  Policies *policies;
  const Undo *undo;   /* in a rollback */
  const Marks *marks; /* of the walk that builds */
  int64_t first_id;   /* on a worker: what has a higher id was made by this operation */
  bool applies;
  bool has_writer;            /* in a preview: another process is changing the stack */
  bool tolerates_interrupted; /* in a preview: an interrupted create is no reason to refuse */
  bool deletes_duplicates;    /* only what this process made after another had taken over */
} Gate;

typedef struct {
  const Step *step;
  const Instance *instance; /* that it changes, replaces or deletes; nullable */
  const Instance *twin;     /* of a delete: a new instance that may be the same object; nullable */
  /* Unless it is a delete: */
  const Goal *goal;
  const Stack *stack;
  const Registry *registry;
  const Value *forbidden; /* as in a Diff */
  bool surely_wipes;      /* likewise */
  bool is_instance_gone;
  Place place;
} Proposal;

typedef enum {
  RULING_REFUSE, /* `problems` says why */
  RULING_ALLOW,
  RULING_FORGET, /* of a delete: the row goes, and the object stays */
} Ruling;

Ruling gate_check(const Gate *gate, const Proposal *proposal, Diagnostics *problems);

/* For choosing what to propose. These ask no policy. */
bool gate_has_previewed_deleting(const Gate *gate, const char *path); /* true in a preview */
bool gate_would_forget(const Gate *gate, const Instance *instance);
bool gate_would_refuse_deleting(const Gate *gate, const Instance *instance);

G_END_DECLS
