/* Pausing at the hooks of a registry, until someone clears them. Private to core/walk. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

typedef enum { HOOKS_BEFORE, HOOKS_AFTER } HookSide;
/* The result is done if the hook was cleared. */
typedef void AfterHook(void *data, Result result);

/* The hook at which the node's step must pause now, if any. */
Hook node_next_hook(const Node *node, HookSide side);
/* `then` gets the node. */
void node_pause_at(Node *node, Hook hook, AfterHook *then);

/* A delete has no registry, so a row's lifecycle lists its hooks. Gives that list, or NULL. */
Value *node_delete_hooks(const Node *node);
bool instance_has_hook(const Run *run, const Instance *instance, Hook hook);
void instance_pause_at(Run *run, const Instance *instance, Hook hook, AfterHook *then, void *data);

G_END_DECLS
