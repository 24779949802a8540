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
  bool is_bundled, needs_no_listing;
  bool is_structural; /* the engine carries out its types, and knows them by their names alone */
  Pins *pins;         /* its host's */
  GRecMutex *serial;  /* held during callbacks, unless the plugin is parallel */
  GPtrArray *functions, *types, *constraints, *policies; /* of the four structs below */
} Plugin;

/* Each starts with our own copy of the descriptor, padded with zeros to the size we know. The next
 * overload has the same name, and is of another plugin or for other template versions. */
typedef struct Function {
  HearthFunction api;
  Plugin *plugin;
  const struct Function *next_overload;
} Function;

typedef struct Type {
  HearthType api;
  Plugin *plugin;
  struct Type *next_overload;
  Value *name;
  /* From the schema's text, once the type has been looked up: */
  Value *document;
  Schema *properties, *update_policy;
  const Value *attributes;
} Type;

typedef struct CustomConstraint {
  HearthConstraint api;
  Plugin *plugin;
  const struct CustomConstraint *next_overload;
} CustomConstraint;

typedef struct {
  HearthPolicy api;
  Plugin *plugin;
} Policy;

/* A bundled plugin, and the names of types and constraints that make it load. */
typedef struct {
  const char *prefix, *plugin;
  bool is_built;
  bool is_of_functions; /* these names load nothing: a file has to list the plugin */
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
/* Whether a third party may give its plugin this name. */
bool host_check_new_name(const Host *host, const char *name, GError **error);
/* The names of the plugins on the path, sorted. Loads nothing. */
GPtrArray *host_available(const Host *host);

/* `listed` (nullable) is the template's list of plugins. ERROR_NOT_FOUND if there is no such type.
 */
const Type *host_type(Host *host, const char *name, const Value *listed, GError **error);
/* Only to look at its descriptor: no plugin is asked to find it. Nullable. */
const Type *host_declared_type(Host *host, const char *name);
/* As host_type() for a stored resource, whose `plugin` (nullable) is loaded first. */
const Type *host_stored_type(Host *host, const Value *plugin, const Value *name, GError **error);
/* The same among the types that are loaded, with no error. Nullable. */
const Type *host_loaded_type(const Host *host, const Value *plugin, const Value *name);
/* What a resource of this type stores as its plugin; NULL for a built-in. */
static inline const Value *type_stored_plugin(const Type *type) {
  return type->plugin->path ? type->plugin->name : NULL;
}
const CustomConstraint *host_constraint(Host *host, const char *name, const Value *listed,
                                        GError **error);
/* These ask the plugin's finder. NULL without an error if it has none of that name. */
Type *host_find_type(Host *host, Plugin *plugin, const char *name, GError **error);
Function *host_find_function(Host *host, Plugin *plugin, const char *name, GError **error);
bool type_read_schema(Type *type, GError **error);

G_END_DECLS
