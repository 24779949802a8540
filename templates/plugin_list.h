/* A template's `plugins`: a list of names, or a map of names to the versions that it needs. */
#pragma once

#include "templates/expr.h"

G_BEGIN_DECLS

/* False after reporting why some cannot be loaded, or are of the wrong version. */
bool plugin_list_load(Source *source, const Value *document, const Vocabulary *vocabulary,
                      Diagnostics *diagnostics);
/* A list of strings; NULL if the document has no such section. */
Value *plugin_list_names(const Value *document);

G_END_DECLS
