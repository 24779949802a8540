/* The tables by which templates are read, for code that describes templates. */
#pragma once

#include "templates/dialect.h"

G_BEGIN_DECLS

extern const Keyword template_sections[], resource_keys[], output_keys[], parameter_keys[];
/* Of an item of `constraints`; of its `range` or `length`; of its `modulo`. */
extern const Keyword constraint_keys[], bound_keys[], modulo_keys[];

/* Ends with NULL. */
const char *const *parameter_type_names(Format format);

G_END_DECLS
