/* Heat's types through which a server's guest talks back: wait conditions, software deployments and
 * scaling policies. Unlike a plugin's, their steps read the database, where signals are stored. */
#pragma once

#include "core/execute/executor.h"

G_BEGIN_DECLS

const HearthPlugin *guest_types_init(const HearthHost *host);

/* server.c: HearthHost.enrol_guest. */
const Value *guest_enrol(HearthCall *call, const Value *settings);

typedef struct {
  Verb verb;
  const ResourceRow *row; /* as the step will leave it, or for a delete as it is */
  const Instance *kept;   /* what it acts on; NULL for a create */
  const Stack *stack;
} GuestStep;

/* During the preview: reports a step that needs a signal URL or Swift, and has neither. */
void guest_check_step(Executor *executor, const GuestStep *step, Place place,
                      Diagnostics *problems);

/* Why a scaling policy, stored as `row` (nullable), will have no URL; NULL if it will have one. */
const char *guest_check_policy_url(const Executor *executor, const ResourceRow *row);

/* deployment.c. Whether a guest has been given work, and its answer has not been taken. */
bool guest_has_pending_job(const ResourceRow *row);

G_END_DECLS
