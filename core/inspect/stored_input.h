/* A stack's stored files. */
#pragma once

#include "core/state/past.h"

G_BEGIN_DECLS

#define PROJECT_FILE "hearth-project.yaml"

/* A map of the template's `path` and its `content`, in which the defaults of hidden parameters are
 * masked unless secrets are shown. */
Value *inspect_template(Engine *engine, const char *path, When at, GError **error);
/* definition.c. A map of the `path` of the template that defines a resource, and the `lines` that
 * do, from `line` on. A group's member has the group's. Secrets are masked, and so is a literal
 * that has become one. The engine must not show secrets. */
Value *inspect_definition(Engine *engine, const char *path, When at, GError **error);
/* Writes a root's whole input into a new or empty folder, with a project file that names the parts.
 * Gives a map of `project`, that file's path, and `files`, a list of all that it wrote. */
Value *input_export(Engine *engine, const char *stack, When at, const char *folder, GError **error);

G_END_DECLS
