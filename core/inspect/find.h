/* Searching the resources of all stacks. */
#pragma once

#include "core/engine.h"

G_BEGIN_DECLS

/* Each part is nullable, and all that are given must hold. */
typedef struct {
  const char *type, *status; /* globs */
  const char *physical_id;
  const Value *conditions; /* a list of texts such as "properties.size=5" */
} ResourceFilter;

bool resource_filter_check(const ResourceFilter *filter, GError **error);
/* A list, by stack and path. Unless secrets are shown, none of them matches a condition. */
Value *find_resources(Engine *engine, const ResourceFilter *filter, GError **error);
/* The same for the first `limit` that have `text` in their name, type, status or physical id, in
 * either case. A text with a slash may also be the end of a path. */
Value *search_resources(Engine *engine, const char *text, size_t limit, GError **error);

G_END_DECLS
