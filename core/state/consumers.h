/* Who reads a stack's outputs through a Hearth::StackReference.
 *
 * Such a row's `reference` is the name of the stack that it reads. Its `state` is the set of the
 * outputs that are read, as a map's keys, or true if all of them are. */
#pragma once

#include "core/state/state.h"

G_BEGIN_DECLS

static inline bool row_is_stack_reference(const ResourceRow *row) {
  return value_is_text(row->implementation, STACK_REFERENCE_TYPE);
}

typedef struct {
  Value *stack; /* the name of its root */
  char *path;   /* which starts with that */
  Value *reads;
} Consumer;

/* An array of Consumer; NULL on error. */
GArray *consumers_find(Store *store, const Value *producer, GError **error);
/* The paths of those that read this output, or with NULL of all, as a list. */
Value *consumers_reading(const GArray *consumers, const Value *output);
/* Such a list, for a message. */
char *consumers_describe(const Value *paths);
/* Fails if the stack has any consumer. `action` is a participle, such as "destroyed". */
bool consumers_refuse(Store *store, const Value *producer, const char *action, GError **error);

G_END_DECLS
