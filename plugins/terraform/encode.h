/* Encodes properties or arguments as a provider's configuration. A provider converts no types
 * itself, and needs every attribute to be present, even if null. */
#pragma once

#include "plugins/terraform/session.h"

/* Encodes the resource's own properties. */
bool encode_config(Session *session, Object *config);
/* The same, though some that are required may be missing, as they are for an external resource. */
bool encode_given(Session *session, Object *config);
/* Encodes the provider settings that the resource was given, or empty ones. */
bool encode_settings(Session *session, Object *settings);
/* Encodes a function's arguments as an array. */
bool encode_arguments(Session *session, const Signature *signature, const HearthValue *arguments,
                      Object *out);
