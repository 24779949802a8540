/* --allow: restricts which plugins and types may run, for untrusted templates.
 *
 * `host->allowed` is NULL for no restriction. Else each item is a plugin's name, or a glob over the
 * types of a bundled plugin, such as "OS::Nova::*". What is built in is always allowed. */
#pragma once

#include "core/host/host.h"

G_BEGIN_DECLS

bool is_plugin_name(const char *name, size_t length);

/* `allowed` is a list, or NULL for an empty one, and must outlive the host. Loads nothing. */
bool host_restrict(Host *host, const Value *allowed, GError **error);
bool host_allows_plugin(const Host *host, const char *name, GError **error);
/* `maker` is NULL if the type has not been loaded yet. */
bool host_allows_type(const Host *host, const char *name, const Plugin *maker, GError **error);
/* Before a plugin is asked to find it. Allowing some of the plugin's types is not enough. */
bool host_allows_function(const Host *host, const char *name, GError **error);

G_END_DECLS
