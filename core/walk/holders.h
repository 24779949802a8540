/* Several instances can hold one object. Only the last to go deletes it. Private to core/walk. */
#pragma once

#include "core/walk/run.h"

G_BEGIN_DECLS

void holders_free(Holders *holders);
/* After an instance has been added to the run's tree, and again once it has its physical id. */
void holders_note(Run *run, Instance *instance);

typedef struct {
  Run *run;
  const Marks *deletions;
  const Instance *instance; /* which is going */
  const Type *type;
} Release;

/* Another instance of the tree that has its object, if that is sought with `settings` (nullable).
 */
const Instance *holders_find(const Release *release, const Value *settings);
/* Another whose properties name the same object. One that shares its physical ids counts only with
 * `counts_shared`, since such a type can hand an object on. */
const Instance *holders_find_twin(const Release *release, bool counts_shared);
/* Whether any other instance of the tree has its physical id, or its object's name. */
bool holders_has_lookalike(Run *run, const Instance *instance);
/* An instance that manages the object of `row`, or NULL. */
const Instance *holders_find_owner(Run *run, const Type *type, const ResourceRow *row);

G_END_DECLS
