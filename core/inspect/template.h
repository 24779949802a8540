/* Reading a stored template. Private to core/inspect. */
#pragma once

#include "core/inspect/locate.h"

/* Unless secrets are shown, it is parsed, and the source hides the defaults of hidden parameters.
 */
typedef struct {
  Source *source;
  Value *document; /* nullable */
} StoredTemplate;

/* `stack` lies on the way to the location, and has a template. */
bool stored_template_read(StoredTemplate *template, Engine *engine, const Location *location,
                          const Stack *stack, GError **error);
void stored_template_clear(StoredTemplate *template);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StoredTemplate, stored_template_clear)
