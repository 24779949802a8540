/* Keeping the values of hidden parameters out of the excerpts that diagnostics show. */
#pragma once

#include "base/source.h"

G_BEGIN_DECLS

/* `document` is NULL for a file that did not parse; its text is then searched instead. `names` is a
 * set of the hidden parameters' names, to which a template adds its own. */
void secrets_hide_in_template(Source *source, const Value *document, GHashTable *names);
void secrets_hide_in_environment(Source *source, const Value *document, GHashTable *names);

G_END_DECLS
