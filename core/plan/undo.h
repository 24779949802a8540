/* The state before a failed run, derived from its stored steps. Pure. */
#pragma once

#include "core/state/step.h"

G_BEGIN_DECLS

typedef struct Undo Undo;

/* Takes `steps`, from steps_load(). Whatever has a higher id than `origin_id` was made by them. */
Undo *undo_new(GArray *steps, int64_t origin_id);
void undo_free(Undo *undo);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Undo, undo_free)

const GArray *undo_steps(const Undo *undo);
/* Whether the run had made everything, and had begun to delete what it no longer wanted. */
bool undo_has_cleaned_up(const Undo *undo);
bool undo_has_made(const Undo *undo, const Instance *instance);
/* Whether it was retired before the run revived it. */
bool undo_has_revived(const Undo *undo, const Instance *instance);
/* Whether the run began to update or delete it. */
bool undo_has_altered(const Undo *undo, const Instance *instance);
/* Whether an instance that the run made got the same physical id. */
bool undo_has_overlaid(const Undo *undo, const Instance *instance);

/* The row that was current under `name` before the run, or NULL. `owner_id` is the instance that
 * held the stack then, or 0, and `stack` is the stack at that place now. */
const ResourceRow *undo_row_before(const Undo *undo, int64_t owner_id, const Stack *stack,
                                   const Value *name);
/* All such rows (ResourceRow) of that stack, oldest first. The caller frees the array. */
GPtrArray *undo_rows_before(const Undo *undo, int64_t owner_id, const Stack *stack);

G_END_DECLS
