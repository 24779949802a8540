/* The kinds of resource that hold a stack, and how each lays that stack out. Private to core/walk.
 */
#pragma once

#include "core/walk/visit.h"

G_BEGIN_DECLS

#define TOO_MANY_RESOURCES                                                                         \
  "the tree has more than the limit of %" PRIu64 " resources; --max-resources raises it"

#define DAMAGED_ROW "the database is corrupt: its stored definition is incomplete"

typedef struct {
  /* The properties that decide which members there are, ending in NULL. Nullable. */
  const char *const *shaping;
  /* The property that all members get theirs from; NULL if they come from a template. */
  const char *members_property;
  /* Once the members are known. False after adding an error to the work's problems. */
  bool (*lay_out)(Layout *layout, Visit *visit);
} ContainerKind;

extern const ContainerKind group_kind, chain_kind, each_kind, scaling_kind, deployments_kind;

const ContainerKind *container_kind(Container container);
/* Whether enough of the goal is known to tell what its stack holds. */
bool container_is_known(const Goal *goal);

/* members.c: for the kinds that make a template of their own. */
Value *member_name(size_t index);
/* Why a key cannot name a member; NULL if it can. */
const char *member_name_fault(const Value *key);
/* Takes `properties`. The last two are nullable. */
Value *member_definition(const Value *type, Value *properties, const Value *metadata,
                         const Value *depends_on);
/* Of a group or a for_each: sets `batch` and `pause`. Gives the policy if it is a rolling update.
 */
const Value *layout_batches(Layout *layout, const Goal *goal, const Instance *kept, size_t count);
/* Sets `spares`, if the property `definition` changes and a batch would leave too few in service.
 */
void layout_spares(Layout *layout, const Visit *visit, const char *definition, const Value *policy,
                   size_t count);
/* Marks the spares that a failed rolling update has left behind. */
void mark_old_spares(Marks *marks, const Stack *old);
bool has_sound_batches(const ResourceRow *row);
bool is_sound_rolling(const Value *policy);
/* False after adding an error, if the tree has no room for so many more. */
bool visit_has_room_for(Visit *visit, size_t count);
/* In a group, unlike elsewhere, a null property takes its default. */
Value *member_properties(const Value *properties);
/* Empties both builders, which hold maps. */
void layout_members(Layout *layout, const Node *owner, Builder *members, Builder *outputs);

G_END_DECLS
