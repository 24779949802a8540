/* A plugin that uses log(). `{say: TEXT}` logs its text once, and a Chatty::Speaker many times. */
#include <hearth/plugin.h>

enum { REPETITIONS = 200 };

static const HearthHost *host;

static const HearthValue *say(HearthCall *call, const HearthValue *text) {
  host->log(call, "it says %s", host->string(call, text, NULL));
  return text;
}

static void create(HearthCall *call) {
  const HearthValue *text = host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), "text");
  for (int i = 0; i < REPETITIONS; i++)
    say(call, text);
}

static const HearthFunction function = {.size = sizeof function, .name = "say", .evaluate = say};
static const HearthType speaker = {.size = sizeof speaker,
                                   .name = "Chatty::Speaker",
                                   .schema = "properties: {text: {type: string}}",
                                   .create = create};

static const HearthPlugin plugin = {
    .size = sizeof plugin,
    .abi_major = HEARTH_ABI_MAJOR,
    .threading = HEARTH_PARALLEL,
    .name = "chatty",
    .functions = (const HearthFunction *const[]){&function, NULL},
    .types = (const HearthType *const[]){&speaker, NULL},
};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  host = given;
  return &plugin;
}
