/* A serial plugin whose create keeps its function from running until it is cancelled. */
#include <hearth/plugin.h>

#include <time.h>

static const HearthHost *host;

static void create(HearthCall *call) {
  const int most_naps = 30000;
  for (int i = 0; i < most_naps && !host->cancelled(call); i++)
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  if (host->cancelled(call))
    host->fail(call, "heard the cancellation");
}

static const HearthValue *same(HearthCall *call, const HearthValue *argument) {
  (void)call;
  return argument;
}

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static const HearthType type = {.size = sizeof type, .name = "Serial::Wait", .create = create};
  static const HearthFunction function = {
      .size = sizeof function, .name = "same", .evaluate = same};
  static const HearthType *const types[] = {&type, NULL};
  static const HearthFunction *const functions[] = {&function, NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .name = "serial",
                                      .functions = functions,
                                      .types = types};
  host = given;
  return &plugin;
}
