/* Whose offer a name means in one file, when several plugins have that name.
 *
 * A third party's plugin that the file lists comes first, then a bundled one that it lists, and
 * then hearth's own. So nothing that a later hearth adds can take a name from a plugin. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

typedef struct {
  const Value *listed;  /* the names of the file's plugins; nullable */
  const void *offer;    /* the winner so far, or NULL */
  const Plugin *plugin; /* the winner's */
  const Plugin *rival;  /* has as good a claim, so that the name is ambiguous; nullable */
} Choice;

bool plugin_is_visible(const Plugin *plugin, const Value *listed);
/* Of one plugin's offers, the first counts. */
void choice_consider(Choice *choice, const Plugin *plugin, const void *offer);

G_END_DECLS
