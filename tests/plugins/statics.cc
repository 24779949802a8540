// Like versioned.c, but `{version: }` is kept in the static of an inline function, which g++ makes
// unique in a process. A test builds it for each VERSION.
#include <hearth/plugin.h>

#include <cstring>

#ifndef VERSION
#define VERSION "none"
#endif

inline const char *&kept_version() {
  static const char *text = VERSION;
  return text;
}

namespace {

const HearthHost *host;

const HearthValue *version(HearthCall *call, const HearthValue * /*argument*/) {
  return host->make_string(call, kept_version(), strlen(kept_version()));
}

} // namespace

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static HearthFunction function;
  static HearthPlugin plugin;
  static const HearthFunction *const functions[] = {&function, nullptr};
  host = given;
  function.size = sizeof function;
  function.name = "version";
  function.evaluate = version;
  plugin.size = sizeof plugin;
  plugin.abi_major = HEARTH_ABI_MAJOR;
  plugin.name = "versioned";
  plugin.functions = functions;
  return &plugin;
}
