#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* Bytes from the system's secure generator. */
void random_fill(void *bytes, size_t length);
/* A random (version 4) UUID, as a string. */
Value *uuid_new(void);

G_END_DECLS
