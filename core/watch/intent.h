/* Uses a stack's history to tell why its stored input still has pending steps. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

typedef struct {
  bool is_whole;         /* the user's last deployment was untargeted, and succeeded */
  bool is_cut_short;     /* a repair since then has not completed */
  GHashTable *unsettled; /* the set of paths that drifted or failed since, and are not put right */
} Intent;

void intent_clear(Intent *intent);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Intent, intent_clear)

bool intent_read(Store *store, const StackRow *root, Intent *intent, GError **error);

G_END_DECLS
