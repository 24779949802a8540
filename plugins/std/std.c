#include "plugins/std/std.h"

enum { BYTES_IN_A_STEP = 64 };

const HearthHost *host;

bool reject(HearthCall *call, const HearthValue *value, const char *format) {
  host->blame(call, value);
  host->fail(call, format, host->text(call, value, HEARTH_TEXT_BRIEF, NULL));
  return false;
}

bool spend_on_text(HearthCall *call, size_t bytes) {
  return host->spend(call, bytes / BYTES_IN_A_STEP, bytes);
}

void check_string(HearthCall *call, const HearthValue *argument) {
  int32_t kind = host->kind(call, argument);
  if (kind != HEARTH_STRING && kind != HEARTH_UNKNOWN)
    reject(call, argument, "it takes a string, not %s");
}

const char *read_string(HearthCall *call, const HearthValue *argument, size_t *length) {
  check_string(call, argument);
  const char *text = host->string(call, argument, length);
  return text && spend_on_text(call, *length) ? text : NULL;
}

bool require_string_key(HearthCall *call, const HearthValue *key) {
  return host->kind(call, key) == HEARTH_STRING ||
         reject(call, key, "a map's key must be a string, not %s");
}

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static const HearthFunction *const functions[] = {
      &cidr_subnet_function,       &cidr_host_function,
      &base64_encode_function,     &base64_decode_function,
      &json_encode_function,       &json_decode_function,
      &yaml_encode_function,       &yaml_decode_function,
      &ancestor_metadata_function, NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "std",
                                      .summary = "Subnets, encodings and inherited metadata",
                                      .version = PACKAGE_VERSION,
                                      .functions = functions};
  host = given;
  return &plugin;
}
