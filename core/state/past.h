/* Finding a point in a root stack's history. */
#pragma once

#include "core/state/load.h"

G_BEGIN_DECLS

/* A deployment's number, or else a time. With neither, it is the present. */
typedef struct {
  int64_t number, time;
} When;

static inline bool when_is_past(When when) { return when.number || when.time; }

/* The root of this name, or else the last destroyed one with this name or uuid. */
bool root_find(Engine *engine, const char *name, StackRow *root, GError **error);
/* For a time, the last deployment that had begun by then. ERROR_INVALID if there is none. */
bool deployment_find(Store *store, const StackRow *root, When when, DeploymentRow *deployment,
                     GError **error);
/* The same, and fails unless the state that it left is known. */
bool deployment_find_state(Store *store, const StackRow *root, When when, DeploymentRow *deployment,
                           GError **error);

G_END_DECLS
