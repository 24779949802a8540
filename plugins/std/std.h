/* What the functions of std.so share. Of hearth, it uses only the public header. */
#pragma once

#include <glib.h>
#include <hearth/plugin.h>
#include <stdbool.h>
#include <string.h>

extern const HearthHost *host;

extern const HearthFunction ancestor_metadata_function, base64_decode_function,
    base64_encode_function, cidr_host_function, cidr_subnet_function, json_decode_function,
    json_encode_function, yaml_decode_function, yaml_encode_function;

/* Fails the call at `value`, which the format's one %s shows. Gives false. */
bool reject(HearthCall *call, const HearthValue *value, const char *format);
/* Counts the work on a text of this size, and asks whether it may be built. */
bool spend_on_text(HearthCall *call, size_t bytes);

/* The argument of a function that takes one string; NULL after a failure. */
const char *read_string(HearthCall *call, const HearthValue *argument, size_t *length);
void check_string(HearthCall *call, const HearthValue *argument);
/* Only yaql makes maps with other keys, and no decoder would give them back. */
bool require_string_key(HearthCall *call, const HearthValue *key);
