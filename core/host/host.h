/* The plugins in this process, and everything that they offer. */
#pragma once

#include "templates/expr.h"
#include "templates/schema.h"

#include <hearth/plugin.h>

G_BEGIN_DECLS

typedef const HearthPlugin *PluginInit(const HearthHost *host);

typedef struct Pins Pins; /* see pins.h */

typedef struct {
  HearthPlugin about;
  Value *name;
  char *path; /* NULL for a built-in */
  bool needs_no_listing;
  Pins *pins;        /* its host's */
  GRecMutex *serial; /* held during callbacks, unless the plugin is parallel */
  GPtrArray *functions, *types, *constraints, *policies; /* of the four structs below */
} Plugin;

/* Each starts with our own copy of the descriptor, padded with zeros to the size we know. */
typedef struct Function {
  HearthFunction api;
  Plugin *plugin;
  const struct Function *next_overload; /* of the same name, for other versions */
} Function;

typedef struct {
  HearthType api;
  Plugin *plugin;
  Value *name;
  /* From the schema's text, once the type has been looked up: */
  Value *document;
  Schema *properties, *update_policy;
  const Value *attributes;
} Type;

typedef struct {
  HearthConstraint api;
  Plugin *plugin;
} CustomConstraint;

typedef struct {
  HearthPolicy api;
  Plugin *plugin;
} Policy;

/* A bundled plugin, and the names of types and constraints that make it load. */
typedef struct {
  const char *prefix, *plugin;
  bool is_built;
} PrefixOwner;

typedef struct {
  const HearthHost *api;
  GPtrArray *folders;        /* the plugin path */
  const PrefixOwner *owners; /* ends with an empty one; nullable */
  bool is_on_build;          /* then the path is a bundle, and the bundled plugins */
  const Value *allowed;      /* see allow.h */
  Pins *pins;
  GPtrArray *plugins;
  GHashTable *functions, *types, *constraints; /* by name */
  Vocabulary vocabulary;
} Host;

/* `folders` is NULL-terminated, and nullable. */
Host *host_new(const HearthHost *api, const char *const *folders, const PrefixOwner *owners);
void host_free(Host *host);

/* `path` is NULL for a built-in. A plugin that is refused leaves nothing behind. */
Plugin *host_add(Host *host, PluginInit *init, const char *name, const char *path, GError **error);
void plugin_free(Plugin *plugin);
/* NAME.so from the plugin path, once. It stays mapped until the process ends. */
Plugin *host_load(Host *host, const char *name, GError **error);
/* The names of the plugins on the path, sorted. Loads nothing. */
GPtrArray *host_available(const Host *host);

/* `listed` (nullable) is the template's list of plugins. ERROR_NOT_FOUND if there is no such type.
 */
const Type *host_type(Host *host, const char *name, const Value *listed, GError **error);
/* Only to look at its descriptor: no plugin is asked to find it. Nullable. */
const Type *host_declared_type(Host *host, const char *name);
/* As host_type() for a stored resource, whose `plugin` (nullable) is loaded first. */
const Type *host_stored_type(Host *host, const Value *plugin, const Value *name, GError **error);
const CustomConstraint *host_constraint(Host *host, const char *name, const Value *listed,
                                        GError **error);
/* Asks the plugin's family for a type. NULL without an error if it has none of that name. */
Type *host_find_type(Host *host, Plugin *plugin, const char *name, GError **error);
bool type_read_schema(Type *type, GError **error);

G_END_DECLS
