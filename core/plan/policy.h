/* Asking the plugins named by --policy. */
#pragma once

#include "core/engine.h"
#include "core/state/step.h"

G_BEGIN_DECLS

typedef struct Policies Policies;

/* `plugins` is a list of names. */
Policies *policies_load(Engine *engine, const Value *plugins, GError **error);
void policies_free(Policies *policies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Policies, policies_free)

/* Called by the gate. When applying, it also asks again each tree policy that met an unknown, if
 * the step has new values. */
void policies_ask_resource(Policies *policies, const Step *step, const ResourceRow *row,
                           bool applies, Place place, Diagnostics *problems);
/* For the tree policies: a resource that --target or --exclude leaves as it is. */
void policies_note_kept(Policies *policies, const Instance *instance);
/* After the preview, of every resource that it has met. */
void policies_ask_tree(Policies *policies, Diagnostics *problems);

G_END_DECLS
