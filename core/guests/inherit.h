/* What a guest's resource keeps when it is taken over from Heat, so that nothing is run again. */
#pragma once

#include "base/limits.h"
#include "db/store.h"

G_BEGIN_DECLS

/* Each fills in the `guest` of a row that has Heat's id and attributes. */

void guest_inherit_server(ResourceRow *row, const Value *heats_metadata);
void guest_inherit_handle(ResourceRow *row, const Limits *limits);
void guest_inherit_condition(ResourceRow *row, const Limits *limits);
/* As Heat's API shows them; all are nullable. `derived` is the config that the guest has run. */
void guest_inherit_deployment(ResourceRow *row, const Value *source, const Value *deployment,
                              const Value *derived);

/* In a transaction, once the row is stored: lists such a deployment for its server, unless a later
 * job has. Some agents undo whatever leaves that list. */
bool guest_publish_inherited(Store *store, const ResourceRow *row, GError **error);
/* Whether its guest polls Heat, or its URL leads there. */
bool guest_points_at_heat(const ResourceRow *row);

G_END_DECLS
