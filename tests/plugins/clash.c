/* Offers a function whose name is taken. */
#include <hearth/plugin.h>

static const HearthValue *evaluate(HearthCall *call, const HearthValue *arguments) {
  (void)call;
  return arguments;
}

static const HearthFunction function = {
    .size = sizeof function, .name = "get_param", .evaluate = evaluate};
static const HearthFunction *const functions[] = {&function, NULL};
static const HearthPlugin plugin = {
    .size = sizeof plugin, .abi_major = HEARTH_ABI_MAJOR, .name = "clash", .functions = functions};

const HearthPlugin *hearth_plugin_init(const HearthHost *host) {
  (void)host;
  return &plugin;
}
