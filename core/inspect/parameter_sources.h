/* Where each parameter of a stored stack got its value. Private to core/inspect. */
#pragma once

#include "core/inspect/locate.h"

/* A map of names to texts such as "production.yaml:4". It is empty if the input cannot be read,
 * for want of the key or because the stack has been destroyed. */
Value *parameter_sources(Engine *engine, const Location *location, GError **error);
