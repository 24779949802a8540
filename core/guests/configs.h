/* Software configs, and the metadata in which a guest finds those that are deployed to it.
 *
 * A config is a map as in Heat's API: id, name, group, config, inputs, outputs, options and
 * creation_time. */
#pragma once

#include "db/store.h"

G_BEGIN_DECLS

/* Finds a config resource, or one created through the API; else ERROR_NOT_FOUND. */
Value *config_find(Store *store, const Value *id, GError **error);
/* Lists the configs of both kinds. */
Value *config_list(Store *store, GError **error);
/* Fills in what `given` leaves out. */
Value *config_complete(const Value *given, const Value *id, int64_t created_at);

/* The configs that are deployed to a server, sorted by name. */
Value *config_list_deployed(Store *store, const char *server_id, GError **error);
/* A resource's metadata, with os-collect-config's settings and the deployments if it polls. */
Value *guest_metadata(Store *store, const ResourceRow *row, GError **error);
/* Fills `row` with the resource that has this physical id, if there is one. */
bool guest_find_server(Store *store, const Value *server_id, ResourceRow *row, GError **error);

G_END_DECLS
