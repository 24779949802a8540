/* Which call a step needs, and the kinds of executor. */
#include "core/execute/execute.h"

#include "core/execute/kinds.h"

static void stop_at_effect(Work *work) {
  scheduler_stop(work->executor->scheduler);
  work->done(work, RESULT_SKIPPED);
}

#define WITHOUT_EFFECTS                                                                            \
  .create = create_in_memory, .update = update_in_memory, .destroy = delete_in_memory

const ExecutorKind validating = {WITHOUT_EFFECTS};
const ExecutorKind rendering = {.generates = true, WITHOUT_EFFECTS};
const ExecutorKind previewing = {.is_online = true, WITHOUT_EFFECTS};
const ExecutorKind applying = {.is_online = true,
                               .generates = true,
                               .applies = true,
                               .create = submit_create,
                               .update = submit_update,
                               .destroy = submit_delete};
const ExecutorKind applying_in_memory = {.is_online = true,
                                         .generates = true,
                                         .applies = true,
                                         .is_tentative = true,
                                         .create = stop_at_effect,
                                         .update = stop_at_effect,
                                         .destroy = stop_at_effect};

void execute_step(Work *work) {
  const ExecutorKind *kind = work->executor->kind;
  const Type *type = work->goal.type;
  bool has_effects = type_has_effects(type);
  if (!work->decision.kept)
    (has_effects ? kind->create : create_in_memory)(work);
  else if (has_effects && work->decision.diff.calls_update && type->api.update &&
           !work->decision.keeps_status)
    kind->update(work);
  else
    update_in_memory(work);
}

void execute_delete(Work *work) {
  const Type *type = work->goal.type;
  (type && type->api.destroy ? work->executor->kind->destroy : delete_in_memory)(work);
}
