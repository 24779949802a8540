/* Where a server is, and how to reach it. Private to base/grpc. */
#pragma once

#include "base/grpc/client.h"

typedef struct {
  char *address;         /* as given, for messages */
  const char *authority; /* borrowed */
  GSocketConnectable *connectable;
  bool tls;
  unsigned keepalive_ms;
  GTlsDatabase *trusted; /* NULL: the system's */
} Endpoint;

bool endpoint_init(Endpoint *endpoint, const GrpcOptions *options, GError **error);
void endpoint_clear(Endpoint *endpoint);

/* Blocks. The stream that it gives is pollable, and `*fd` is the socket beneath it. */
GIOStream *endpoint_dial(const Endpoint *endpoint, int *fd, GCancellable *cancellable,
                         GError **error);
