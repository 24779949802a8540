/* Asking the plugins named by --policy. Verdicts go to the run's `problems`. */
#pragma once

#include "core/deploy/run.h"

G_BEGIN_DECLS

/* `plugins` is a list of names. */
Policies *policies_load(Engine *engine, const Value *plugins, GError **error);
void policies_free(Policies *policies);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Policies, policies_free)

/* Before a step. When applying, this also asks again each tree policy that met an unknown, if the
 * step brings news. */
void policies_ask_resource(Run *run, const char *path, Action action, const ResourceRow *row,
                           Place place);
/* For the tree policies: a resource that --target or --exclude leaves as it is. */
void policies_note_kept(Run *run, const Instance *instance);
/* After the preview, of every resource that it has met. */
void policies_ask_tree(Run *run);

G_END_DECLS
