/* Keeping the values of hidden parameters out of the excerpts that diagnostics show. */
#pragma once

#include "base/source.h"

G_BEGIN_DECLS

/* `names` is the set of the hidden parameters' names, to which a template adds its own. With a NULL
 * `document`, as for a file that did not parse, nothing says where the secrets are. Then no excerpt
 * is shown of an environment, or of a template that may declare a hidden parameter. */
void secrets_hide_in_template(Source *source, const Value *document, GHashTable *names);
void secrets_hide_in_environment(Source *source, const Value *document, GHashTable *names);

G_END_DECLS
