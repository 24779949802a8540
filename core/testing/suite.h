/* A file of test cases, read and checked. docs/testing.md describes the format. */
#pragma once

#include "base/diagnostic.h"
#include "base/limits.h"

G_BEGIN_DECLS

/* One deployment of a case. All but the template are nullable. */
typedef struct {
  Value *template_path; /* absolute, like the environments' */
  Value *environment_paths, *parameters, *policies;
  Value *parent;    /* from stand_in_parent_read() */
  Value *stand_ins; /* as for stand_ins_new(); its keys have their places in the file */
} Scenario;

typedef struct {
  const Value *name;
  Scenario scenario;
  Scenario before;       /* deployed first, if it has a template */
  const Value *expected; /* a map of outputs, resources, steps and diagnostics; nullable */
} TestCase;

typedef struct {
  Source *source;
  Value *document;
  GArray *cases; /* TestCase */
} Suite;

/* NULL after reporting every problem in the file. */
Suite *suite_read(const char *path, const Limits *limits, Diagnostics *problems);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

G_END_DECLS
