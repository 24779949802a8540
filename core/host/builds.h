/* The rules for builds and their compatible sets. `sets` is from store_read_build_sets(). */
#pragma once

#include "core/host/bundle.h"

G_BEGIN_DECLS

enum { MOST_BUILD_SETS = 100, MOST_BUILDS = 1000, LONGEST_BUILD_ID = 255 };

const Build *build_find(const GPtrArray *sets, const char *id, GError **error);
/* With NULL, the default set. NULL if there is no such set. */
const BuildSet *build_set_find(const GPtrArray *sets, const char *set_id);

/* What a root stack runs on: the default build of the set that holds `wanted` (nullable), else of
 * its own set, else, if it is not stored yet, of the default set. NULL is the plugin path. */
bool build_choose(const GPtrArray *sets, const StackRow *root, const char *wanted,
                  const Build **build, GError **error);

bool build_check_id(const char *id, GError **error);
bool worker_serves(const Worker *worker, const BuildSet *set);

typedef enum { BUILD_ADD, BUILD_PROMOTE, BUILD_PROMOTE_SET, BUILD_REMOVE } BuildAction;

typedef struct {
  BuildAction action;
  const char *id;
  /* For BUILD_ADD: */
  const Bundle *bundle;
  const char *compatible_with; /* NULL starts a new default set */
  bool makes_default;
} BuildChange;

/* `*other` is the build whose set it would join, or NULL. */
bool build_check_addition(const GPtrArray *sets, const BuildChange *change, const Build **other,
                          GError **error);
/* In one transaction. Gives a map of the build's id, its set and its bundle. */
Value *builds_change(Store *store, const BuildChange *change, GError **error);

G_END_DECLS
