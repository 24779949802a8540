/* Taking a step that has passed the gate. Each function ends the work, now or later, unless it says
 * otherwise. */
#pragma once

#include "core/execute/work.h"

G_BEGIN_DECLS

/* Creates, updates or keeps a resource that holds no stack. */
void execute_step(Work *work);
/* Stores the goal as an object that exists already. */
void execute_adoption(Work *work);
/* Deletes the object, if the goal has its type, and then forgets the instance. */
void execute_delete(Work *work);

/* nested.c. For a resource that holds a stack; the walk of that stack comes in between. */

/* Gives the work an instance with a stack. Unless `is_selected`, no row is changed or saved. */
void execute_enter(Work *work, bool is_selected);
/* For a container whose members are not known yet. A preview still applies its move. */
void execute_postpone(Work *work);
/* Marks the instance IN_PROGRESS because of a step inside it. */
void execute_mark_busy(Executor *executor, Instance *instance, Verb verb, Step *step);
/* Gives the instance the status that follows from the result of its stack's walk. */
void execute_leave(Executor *executor, Instance *instance, Step *step, Result result);

G_END_DECLS
