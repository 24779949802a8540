/* The lifecycle of a resource that joins two objects, and is no object itself. */
#pragma once

#include "plugins/openstack/kind.h"

extern const Lifecycle link_lifecycle;

/* Each takes the next step, and ends the round unless it is done. */
void ensure_joined(Job *job, const Link *link, Value *ends);
void ensure_unjoined(Job *job, const Link *link, Value *ends);
