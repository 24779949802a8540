/* The two ways of taking a step. Private to core/execute. */
#pragma once

#include "core/execute/work.h"

/* stack_reference.c. Sets the attributes and the reference, or adds to the work's problems. */
bool read_stack_reference(const Work *work, ResourceRow *row);

/* in_memory.c: at once. A type without effects is called, and one with effects gives unknowns. */
void create_in_memory(Work *work);
void update_in_memory(Work *work);
void delete_in_memory(Work *work);

/* apply.c: as a task, which starts once its intent is committed. */
void submit_create(Work *work);
void submit_update(Work *work);
void submit_delete(Work *work);
