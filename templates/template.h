/* A template, checked and compiled. It is immutable, and shared by every stack made from it. */
#pragma once

#include "templates/constraint.h"
#include "templates/expr.h"

G_BEGIN_DECLS

/* In these three, values are borrowed from the document, and optional parts are NULL. */
typedef struct {
  const Value *name, *fallback;
  DataType type;
  bool hidden, immutable, is_broken;
  GArray *constraints;
} Parameter;

typedef struct {
  const Value *name, *node, *type;
  const Value *depends_on; /* a name or a list of them */
  const Expr *properties, *metadata, *deletion_policy, *update_policy, *lifecycle;
  const Expr *external_id, *condition, *for_each;
  bool is_broken; /* its error was reported; suppress follow-up errors */
} Definition;

typedef struct {
  const Value *name, *node;
  const Expr *value, *condition;
} Output;

typedef struct {
  const char *path; /* absolute; NULL for one that a group made */
  Source *source;
  Value *document;
  Value *plugin_names; /* nullable */
  Dialect dialect;
  Compiler compiler;
  /* The sections are maps, never NULL. The arrays follow their order. */
  const Value *parameter_names, *resource_names, *output_names, *condition_names, *mappings;
  Parameter *parameters;
  Definition *resources;
  Output *outputs;
  const Expr **conditions;
} Template;

/* Reports every problem, and returns as much of the template as is usable, or NULL. */
Template *template_new(const char *path, Source *source, const Value *document,
                       const Vocabulary *vocabulary, const Limits *limits,
                       Diagnostics *diagnostics);
/* A template that has only resources, from a map of names to literal definitions: no functions or
 * conditions. Errors point at `place`. */
Template *template_new_literal(const Value *resources, Place place);
void template_free(Template *tmpl);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Template, template_free)

/* From a parameter's type as either format spells it; TYPE_ANY if it is none. */
DataType parameter_type(const Value *name, Format format);
/* From `hidden` or `NoEcho`; nullable. */
bool parameter_is_hidden(const Value *flag, Format format);
void parameter_read(Parameter *parameter, const Template *owner, const Value *declaration,
                    const Limits *limits, Diagnostics *diagnostics);
void parameter_groups_check(const Template *owner, const Value *groups, Diagnostics *diagnostics);

G_END_DECLS
