/* Making a deployment visible to its server's guest. Private to core/guests. */
#pragma once

#include "core/host/call.h"

typedef enum {
  SERVER_UNKNOWN,
  SERVER_NOT_POLLING,
  SERVER_POLLS_HEAT,
  SERVER_POLLS_US,
  SERVER_POLLS_SWIFT
} ServerKind;

/* How the deployment's server polls. SERVER_UNKNOWN if no stack has that server. */
ServerKind publish_server_kind(HearthCall *call);
/* Stores the deployment as Heat's API shows it, with its derived `config`; with NULL, removes it.
 */
void publish_deployment(HearthCall *call, const Value *deployment);
/* Copies the server's metadata to Swift, if that is where its guest looks. */
void publish_to_swift(HearthCall *call);
