/* Environment files, merged: parameter values, and the resource registry. */
#pragma once

#include "templates/coerce.h"
#include "templates/dialect.h"

G_BEGIN_DECLS

typedef struct {
  const Value *name;
  Value *value;
  Place place; /* where it was last given */
} Setting;

typedef enum {
  ENVIRONMENT_PARAMETERS,
  ENVIRONMENT_DEFAULTS,
  ENVIRONMENT_STRATEGIES,
  ENVIRONMENT_REGISTRY,
  ENVIRONMENT_ENCRYPTED,
  ENVIRONMENT_SINKS,
  ENVIRONMENT_SECTIONS
} EnvironmentSection;

/* Borrows from the document, which the caller keeps alive. */
typedef struct {
  Source *source;
  const Value *sections[ENVIRONMENT_SECTIONS]; /* each of the right kind, or NULL */
} EnvironmentFile;

typedef struct {
  GHashTable *parameters, *defaults; /* name to Setting */
  GHashTable *strategies;            /* name to its merge strategy, fixed by its first file */
  GHashTable *hidden;                /* encrypted_param_names */
  GArray *files;                     /* EnvironmentFile */
  Value *types;                      /* a map of types to types, or to absolute paths */
  Value *wildcards;                  /* the keys of `types` that end in '*', sorted */
  Value *resources;                  /* a map of names to their own entries */
} Environment;

/* Callbacks into the catalog, for the other files of the input. */
typedef struct {
  void *data;
  /* Loads the file that `name.node` names, relative to `from`. Returns its path, or NULL. */
  const char *(*gather)(void *data, const char *from, Place name);
  /* As some template declares it, or TYPE_ANY. */
  DataType (*parameter_type)(void *data, const Value *name);
  const Limits *limits;
  Diagnostics *diagnostics;
} EnvironmentContext;

Environment *environment_new(void);
void environment_free(Environment *environment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environment, environment_free)

/* False if the document is no environment at all. */
bool environment_add_file(Environment *environment, const char *path, Place document,
                          const EnvironmentContext *context);
/* After the last file, since merging values needs the types from every template. */
void environment_merge_parameters(Environment *environment, const EnvironmentContext *context);

const Setting *environment_parameter(const Environment *environment, const Value *name);
const Setting *environment_default(const Environment *environment, const Value *name);
bool environment_hides(const Environment *environment, const Value *name);

G_END_DECLS
