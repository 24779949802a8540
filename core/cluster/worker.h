/* `hearth worker`: takes units from one queue, and runs each on a thread with an engine of its own.
 */
#pragma once

#include "core/cluster/temporal.h"
#include "core/engine.h"

G_BEGIN_DECLS

typedef struct {
  TemporalConfig temporal;
  const char *build; /* NULL: it serves the stacks that are not pinned, from the plugin path */
  bool fetches_bundles;
  unsigned slots;
  const gint *stop;              /* set, as by a signal handler, to take no more work and leave */
  void (*log)(const char *text); /* from any thread */
} WorkerConfig;

/* Fails only at the start; later it waits for a server that is away. */
bool worker_run(Engine *engine, const WorkerConfig *config, GError **error);

G_END_DECLS
