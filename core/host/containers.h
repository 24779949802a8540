/* The types whose resources hold a nested stack. The engine itself carries them out. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

/* What is stored as the implementation of a resource whose type is a template. */
#define TEMPLATE_IMPLEMENTATION "template"

/* The type that holds the members of a resource with for_each. */
#define FOR_EACH_TYPE "Hearth::ForEach"
/* Its one property: a map of keys to the members' definitions. */
#define EACH_MEMBERS "members"

typedef enum {
  CONTAINER_NONE,
  CONTAINER_TEMPLATE,
  CONTAINER_GROUP,
  CONTAINER_CHAIN,
  CONTAINER_EACH,
  CONTAINER_SCALING,
  CONTAINER_DEPLOYMENTS,
} Container;

Container container_of(const Value *implementation);
/* Declares the names and schemas of groups and chains. */
const HearthPlugin *containers_init(const HearthHost *host);

G_END_DECLS
