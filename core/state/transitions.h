/* Every change to an instance's row. Each asserts what it needs, and saves the row in the journal.
 *
 * An instance has a status: a verb, and one of three phases.
 *
 *              begin                        complete
 *   add ----------------> IN_PROGRESS ----------------> COMPLETE
 *          CREATE, ADOPT    ^   |                          |
 *                           |   +---------------> FAILED   |
 *                           |          fail         |      |
 *                           +-----------------------+------+
 *                                 begin: UPDATE, DELETE, SUSPEND, RESUME
 *
 * A crash can leave an instance IN_PROGRESS. The next run may then complete it, fail it or begin
 * again.
 *
 * Apart from that it has a place. A name has at most one current instance.
 *
 *                       retire
 *   add ---> current ------------> retired        move: either becomes the current instance of
 *               |    <------------    |                 another name, in any stack of the tree
 *               |       revive        |
 *               +------> removed <----+           No transition applies to a removed instance.
 *                forget           forget
 */
#pragma once

#include "core/state/journal.h"

G_BEGIN_DECLS

/* Gives a copy of `wanted` an id and a place. It is not saved before it is begun. */
Instance *transition_add(Journal *journal, Stack *stack, const ResourceRow *wanted);

void transition_begin(Journal *journal, Instance *instance, Verb verb);
/* It stays in progress, and shows what it waits for. */
void transition_wait(Journal *journal, Instance *instance, const Value *reason);
void transition_complete(Journal *journal, Instance *instance, const Value *reason); /* nullable */
void transition_fail(Journal *journal, Instance *instance, const Value *reason);

/* Takes `next`, from instance_draft(), which differs in neither status nor place. Saves nothing if
 * it does not differ at all. */
void transition_amend(Journal *journal, Instance *instance, ResourceRow *next);

/* One without a physical id has nothing to wait for, and is forgotten at once. */
void transition_retire(Journal *journal, Instance *instance);
void transition_revive(Journal *journal, Instance *instance);
void transition_move(Journal *journal, Instance *instance, Stack *stack, const Value *name);
/* Before it leaves its stack for good: it depends on nothing there, and nothing there on it. */
void transition_detach(Journal *journal, Instance *instance);
/* With all that it holds. */
void transition_forget(Journal *journal, Instance *instance);
/* The same for one whose rows another engine has deleted. */
void transition_forget_deleted(Journal *journal, Instance *instance);
/* The same for one whose object is gone, while others still depend on it. */
void transition_vanish(Journal *journal, Instance *instance);
void transition_set_unverified(Journal *journal, Instance *instance, bool is_unverified);

G_END_DECLS
