/* Which plugin a name resolves to in one file, when several provide it.
 *
 * A third-party plugin that the file lists comes first, then a listed bundled one, and then
 * hearth's own. So a name added in a later hearth never shadows a plugin's. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

typedef struct {
  const Value *listed;   /* the names of the file's plugins; nullable */
  const void *candidate; /* the winner so far, or NULL */
  const Plugin *plugin;  /* the winner's */
  const Plugin *rival;   /* of equal rank, which makes the name ambiguous; nullable */
} Choice;

bool plugin_is_visible(const Plugin *plugin, const Value *listed);
/* Within one plugin, the first candidate wins. */
void choice_consider(Choice *choice, const Plugin *plugin, const void *candidate);

G_END_DECLS
