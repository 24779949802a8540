/* The types that a nested stack holds, at any depth, as far as its text tells before it is opened.
 * Conditions, and a registry's entries for single resources, are not looked at. */
#pragma once

#include "core/walk/node.h"

G_BEGIN_DECLS

/* The types with effects (Type) inside a container. */
GPtrArray *node_contents(const Node *node);

G_END_DECLS
