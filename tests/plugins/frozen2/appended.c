/* Built against the header beside it, and uses the last slots of that header's structs. Change
 * neither file. */
#include "plugin.h"

#include <string.h>

static const HearthHost *host;

static const HearthValue *from_yaml(HearthCall *call, const HearthValue *argument) {
  size_t length = 0;
  const char *text = host->string(call, argument, &length);
  host->log(call, "parsing %zu bytes", length);
  host->impure(call);
  return host->parse_yaml(call, text, length);
}

static const HearthFunction function = {.size = sizeof function,
                                        .flags = HEARTH_FUNCTION_PURE,
                                        .name = "from_yaml",
                                        .evaluate = from_yaml,
                                        .signature = "TEXT -> value",
                                        .example = "{from_yaml: '[1]'}"};

static const HearthFunction found = {
    .size = sizeof found, .name = "late::yaml", .evaluate = from_yaml};

static const HearthFunction *find_function(HearthCall *call, const char *name) {
  (void)call;
  return strcmp(name, found.name) == 0 ? &found : NULL;
}

static const HearthPlugin plugin = {
    .size = sizeof plugin,
    .abi_major = HEARTH_ABI_MAJOR,
    .name = "appended",
    .functions = (const HearthFunction *const[]){&function, NULL},
    .version = "2.0",
    .find_function = find_function,
};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  host = given;
  return &plugin;
}
