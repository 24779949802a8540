/* A stack as Heat has it, at every depth. */
#pragma once

#include "core/takeover/heat_api.h"
#include "templates/input.h"

G_BEGIN_DECLS

typedef struct {
  const Value *stack;    /* the one that it is in; see HeatStack.stacks */
  Value *listed;         /* its item in that stack's resource list */
  const Value *child;    /* the stack that it holds; nullable */
  Value *members;        /* the names in that, oldest first */
  ResourceRow inherited; /* once it has been asked for; see inherit.h */
  bool is_claimed;       /* a resource of the template has matched it */
} HeatResource;

typedef struct HeatStack {
  HeatApi api;
  /* A map for each stack, an owner's before those that it holds: name, id, path (empty at the
   * root), updated_time, and resources, a map of names to physical ids. */
  GPtrArray *stacks;
  GHashTable *resources; /* path to HeatResource */
  Value *outputs;        /* of the root; those that Heat could evaluate */
  Input *input;
  Value *hidden; /* a map: the parameters that the user has had to give */
} HeatStack;

/* `parameters` gives those that Heat hides. The engine's diagnostics get whatever keeps the stack
 * from being taken over. */
HeatStack *heat_stack_read(Engine *engine, const char *name, const Value *parameters,
                           GError **error);
void heat_stack_free(HeatStack *heat);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HeatStack, heat_stack_free)

static inline const Value *heat_root(const HeatStack *heat) { return heat->stacks->pdata[0]; }
/* Nullable. */
static inline HeatResource *heat_resource(const HeatStack *heat, const char *path) {
  return g_hash_table_lookup(heat->resources, path);
}

/* A map of the names in a resource list to their physical ids. */
Value *heat_physical_ids(const Value *resources);

/* heat_input.c. `shown` is the root as Heat shows it. */
bool heat_read_input(HeatStack *heat, const Value *shown, const Value *parameters, GError **error);

G_END_DECLS
