/* From properties or arguments to the object that a provider takes. It converts nothing itself, and
 * wants every member of an object, set or not. */
#pragma once

#include "plugins/terraform/session.h"

/* Of the resource's own properties. */
bool encode_config(Session *session, Object *config);
/* The same, though some that are required may be missing, as they are for an external resource. */
bool encode_given(Session *session, Object *config);
/* Of the settings that it was given, or of none. */
bool encode_settings(Session *session, Object *settings);
/* Of a function's arguments: an array with an object for each. */
bool encode_arguments(Session *session, const Signature *signature, const HearthValue *arguments,
                      Object *out);
