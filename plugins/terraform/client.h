/* The gRPC client of a provider's process: the handshake, cancellable calls, and shutdown. */
#pragma once

#include "plugins/terraform/common.h"

/* The two protocols differ in these calls' names, and hardly in their messages. */
typedef enum {
  RPC_GET_SCHEMA,
  RPC_GET_IDENTITY_SCHEMAS,
  RPC_VALIDATE_SETTINGS,
  RPC_VALIDATE_RESOURCE,
  RPC_VALIDATE_DATA,
  RPC_CONFIGURE,
  RPC_UPGRADE,
  RPC_UPGRADE_IDENTITY,
  RPC_READ,
  RPC_PLAN,
  RPC_APPLY,
  RPC_IMPORT,
  RPC_READ_DATA,
  RPC_CALL_FUNCTION,
  RPC_STOP,
} Rpc;

typedef struct Client Client;

Client *client_open(const char *provider, const char *program, const char *folder, GError **error);
/* Ends the process. No call may be running. */
void client_close(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_close)

int client_protocol(const Client *client);
/* False once the process has ended, or has been told to stop. */
bool client_is_usable(Client *client);

/* Thread-safe. When `call` is cancelled, an RPC_APPLY is asked to stop and is waited for, since its
 * response says what was created. Any other call is abandoned. */
GBytes *client_call(Client *client, HearthCall *call, Rpc rpc, const GByteArray *request,
                    GError **error);
