/* Built against the header beside it, to show that an old plugin still works. Change neither. */
#include "plugin.h"

#include <stdio.h>

static const HearthHost *host;

static const HearthValue *twice(HearthCall *call, const HearthValue *argument) {
  const HearthValue *items[] = {argument, argument};
  return host->make_list(call, items, 2);
}

static const HearthValue *property(HearthCall *call, const char *name) {
  return host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), name);
}

/* Appends the deed, the text and the state to the log. */
static void note(HearthCall *call, const char *deed) {
  const char *state = host->string(call, host->field(call, HEARTH_FIELD_STATE), NULL);
  FILE *log = fopen(host->string(call, property(call, "log"), NULL), "a");
  if (!log) {
    host->fail(call, "the log cannot be opened");
    return;
  }
  int written = fprintf(log, "%s %s, was %s\n", deed,
                        host->string(call, property(call, "text"), NULL), state ? state : "new");
  if (fclose(log) || written < 0)
    host->fail(call, "the log cannot be written");
}

static void remember(HearthCall *call) {
  const HearthValue *pair[] = {host->make_string(call, "text", 4), property(call, "text")};
  host->set(call, HEARTH_FIELD_ATTRIBUTES, host->make_map(call, pair, 1));
  host->set(call, HEARTH_FIELD_STATE, pair[1]);
}

static void create(HearthCall *call) {
  note(call, "create");
  host->set(call, HEARTH_FIELD_PHYSICAL_ID, host->make_string(call, "entry-1", 7));
  remember(call);
}

static void update(HearthCall *call) {
  note(call, "update");
  remember(call);
}

static void destroy(HearthCall *call) { note(call, "delete"); }

static const HearthFunction function = {
    .size = sizeof function, .name = "twice", .evaluate = twice};

static const HearthType entry = {
    .size = sizeof entry,
    .name = "Frozen::Entry",
    .schema = "properties:\n"
              "  log: {type: string, required: true}\n"
              "  text: {type: string, required: true, update: in_place}\n"
              "attributes:\n"
              "  text: {description: The text.}\n",
    .create = create,
    .update = update,
    .destroy = destroy,
};

static const HearthPlugin plugin = {
    .size = sizeof plugin,
    .abi_major = HEARTH_ABI_MAJOR,
    .name = "frozen",
    .functions = (const HearthFunction *const[]){&function, NULL},
    .types = (const HearthType *const[]){&entry, NULL},
};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  host = given;
  return &plugin;
}
