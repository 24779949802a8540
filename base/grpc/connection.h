/* One connection, with a thread that dials it and does all its I/O. Private to base/grpc. */
#pragma once

#include "base/grpc/endpoint.h"
#include "base/grpc/session.h"

typedef struct Connection Connection;

/* Returns at once; requests queue while it dials. `endpoint` must outlive it. */
Connection *connection_open(const Endpoint *endpoint, GError **error);
Connection *connection_ref(Connection *connection);
/* The last one closes it. */
void connection_unref(Connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Connection, connection_unref)

bool connection_takes_requests(Connection *connection);
/* Returns when the exchange is over, is cancelled, or reaches the monotonic `deadline`. */
void connection_run(Connection *connection, Exchange *exchange, gint64 deadline,
                    GCancellable *cancellable);
