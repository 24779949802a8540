/* The resource registry: what a type's name stands for, at one place in a tree. */
#pragma once

#include "templates/environment.h"

G_BEGIN_DECLS

/* Merges one file's resource_registry into the environment. */
void registry_add(Environment *environment, const char *path, Place section,
                  const EnvironmentContext *context);

/* The registry as one stack sees it. */
typedef struct Registry {
  const Environment *environment;
  const struct Registry *outer; /* the parent stack's; nullable */
  const Value *own_entry;       /* the entry that chose this template; skipped inside it */
  Value *resources;
} Registry;

Registry registry_root(const Environment *environment);
/* For the stack under `resource`. `entry` (nullable) is what registry_resolve() gave. */
Registry registry_nested(const Registry *outer, const Value *resource, const Value *entry);
void registry_clear(Registry *registry);

typedef struct {
  const Value *resource;
  const Value *skipped; /* an entry to pass over; nullable */
  bool (*is_type)(void *data, const Value *name);
  void *data;
} TypeQuery;

/* A name for which `is_type` holds, or the absolute path of a template; NULL if it is neither. */
Value *registry_resolve(const Registry *registry, const Value *type, const TypeQuery *query);
bool is_template_path(const char *path);
static inline bool registry_is_path(const Value *resolved) {
  return value_text(resolved)[0] == '/';
}
bool is_template_name(const Value *type);

typedef enum {
  HOOK_NONE,
  HOOK_PRE_CREATE,
  HOOK_PRE_UPDATE,
  HOOK_PRE_DELETE,
  HOOK_POST_CREATE,
  HOOK_POST_UPDATE,
  HOOK_POST_DELETE,
} Hook;

extern const char *const hook_names[]; /* ends in NULL */

bool registry_has_hook(const Registry *registry, const Value *resource, Hook hook);
/* `action` is "update" or "replace". */
bool registry_restricts(const Registry *registry, const Value *resource, const char *action);

G_END_DECLS
