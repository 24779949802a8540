/* The files of one input: gathered as Heat's client gathers them, and each parsed once. */
#pragma once

#include "base/stats.h"
#include "templates/environment.h"
#include "templates/input.h"
#include "templates/template.h"

G_BEGIN_DECLS

typedef struct Catalog Catalog;

/* Reads every file that the input names, directly or not. All arguments must outlive it. */
Catalog *catalog_new(Input *input, const Vocabulary *vocabulary, const Limits *limits, Stats *stats,
                     Diagnostics *diagnostics);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* NULL if an environment file could not be read or parsed. */
const Environment *catalog_environment(const Catalog *catalog);
/* Whether any template or environment marks a parameter of this name as hidden. */
bool catalog_hides(const Catalog *catalog, const Value *parameter);
/* Whether any template declares one. */
bool catalog_declares(const Catalog *catalog, const Value *parameter);
/* Whether the input names or includes this file, even if it could not be read. */
bool catalog_knows(const Catalog *catalog, const char *path);
/* A template as it was parsed, with nothing checked; nullable. */
const Value *catalog_document(const Catalog *catalog, const char *path);
/* Compiled when first asked for; only then are its problems reported. NULL if it is unusable. */
const Template *catalog_template(Catalog *catalog, const char *path);
/* Whether compiling it has reported anything. */
bool catalog_has_warned(const Catalog *catalog, const char *path);
/* A file's content for get_file; NULL if the input does not have it. */
const Value *catalog_text(Catalog *catalog, const char *path);

G_END_DECLS
