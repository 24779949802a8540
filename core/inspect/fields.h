/* Parts that several results share. Private to core/inspect. */
#pragma once

#include "base/builder.h"
#include "core/engine.h"
#include "core/state/step.h"

/* `status` and `status_reason`. IN_PROGRESS is shown as FAILED if no process holds the lock. */
void set_status(Builder *fields, Status status, const Value *reason, bool has_writer);
/* `path`, `type`, `action`, and what changes. */
void set_step_fields(Builder *fields, const Step *step);
static inline Value *or_empty(const Value *map) { return map ? value_ref(map) : value_empty_map(); }

typedef Value *Inquiry(Engine *engine, const void *data, GError **error);
/* Gives its result, from one transaction. */
Value *read_at_once(Engine *engine, Inquiry *read, const void *data, GError **error);
/* The same for a list about all stacks, which is empty if there is no database yet. */
Value *list_at_once(Engine *engine, Inquiry *read, const void *data, GError **error);

/* Empties a builder of maps into a list that is sorted by their `stack` and `path`. */
Value *list_by_stack_and_path(Builder *rows);
