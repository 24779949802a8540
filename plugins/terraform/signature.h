/* What a provider's function takes and gives. */
#pragma once

#include "plugins/terraform/shape.h"

typedef struct {
  GPtrArray *parameters; /* Shape; each has a name, and is `required` unless it may be null */
  Shape *variadic;       /* the same, for any further arguments; nullable */
  Shape *result;
  char *summary, *deprecation; /* each may be empty */
  char *usage;                 /* as in "[separator, parts...]" */
} Signature;

/* From a Function message. NULL if it is malformed, or has a type that we do not know. */
Signature *signature_read(Proto function);
