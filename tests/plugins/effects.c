/* Types whose steps a test can watch, hold and fail, and two policies. In the stack's folder:
 *
 *   world/ID        an object: its properties, as JSON
 *   log             "VERB NAME" as a step starts, and "VERB NAME done" when it has succeeded
 *   fail-VERB-NAME  the step fails, and does nothing
 *   hold-VERB-NAME  the step does its work, then waits until this file goes or it is cancelled
 *   hang-VERB-NAME  the same, but deaf to cancellation
 *   lag-VERB-NAME   the step logs "VERB NAME lags", and waits until this file goes before its work
 */
#include <hearth/plugin.h>

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const HearthHost *host;

typedef struct {
  char text[PATH_MAX];
} Path;

static const char *field_text(HearthCall *call, int32_t field) {
  return host->string(call, host->field(call, field), NULL);
}

static const char *name_of(HearthCall *call) {
  return host->string(call, host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), "name"),
                      NULL);
}

HEARTH_PRINTF static Path in_folder(HearthCall *call, const char *format, ...) {
  Path path;
  int length = snprintf(path.text, sizeof path.text, "%s/", field_text(call, HEARTH_FIELD_FOLDER));
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(path.text + length, sizeof path.text - length, format, arguments);
  va_end(arguments);
  return path;
}

static Path object_path(HearthCall *call) {
  return in_folder(call, "world/%s", field_text(call, HEARTH_FIELD_PHYSICAL_ID));
}

static bool is_told(HearthCall *call, const char *order, const char *verb) {
  Path path = in_folder(call, "%s-%s-%s", order, verb, name_of(call));
  return access(path.text, F_OK) == 0;
}

static void log_line(HearthCall *call, const char *verb, const char *ending) {
  Path path = in_folder(call, "log");
  FILE *log = fopen(path.text, "ae");
  if (!log || (fprintf(log, "%s %s%s\n", verb, name_of(call), ending) < 0) | fclose(log))
    host->fail(call, "cannot write the log");
}

static void doze(void) { nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL); }

static void take_step(HearthCall *call, const char *verb, void (*work)(HearthCall *call)) {
  if (is_told(call, "lag", verb))
    log_line(call, verb, " lags");
  while (is_told(call, "lag", verb))
    doze();
  bool fails = is_told(call, "fail", verb);
  if (!fails)
    work(call);
  log_line(call, verb, "");
  if (fails) {
    host->fail(call, "told to fail");
    return;
  }
  while (is_told(call, "hang", verb) || is_told(call, "hold", verb)) {
    if (host->cancelled(call) && is_told(call, "hold", verb)) {
      host->fail(call, "gave up when cancelled");
      return;
    }
    doze();
  }
  log_line(call, verb, " done");
}

static void store(HearthCall *call) {
  const HearthValue *properties = host->field(call, HEARTH_FIELD_PROPERTIES);
  Path path = object_path(call);
  FILE *file = fopen(path.text, "we");
  if (!file ||
      (fputs(host->text(call, properties, HEARTH_TEXT_JSON, NULL), file) < 0) | fclose(file))
    host->fail(call, "cannot write the object");
  host->set(call, HEARTH_FIELD_ATTRIBUTES, properties);
}

static void load(HearthCall *call) {
  char json[1 << 16];
  Path path = object_path(call);
  FILE *file = fopen(path.text, "re");
  if (!file) {
    host->missing(call);
    return;
  }
  const HearthValue *properties = host->parse_json(call, json, fread(json, 1, sizeof json, file));
  (void)fclose(file);
  host->set(call, HEARTH_FIELD_PROPERTIES, properties);
  host->set(call, HEARTH_FIELD_ATTRIBUTES, properties);
}

static void take_token_as_id(HearthCall *call) {
  host->set(call, HEARTH_FIELD_PHYSICAL_ID, host->field(call, HEARTH_FIELD_TOKEN));
}

static void make(HearthCall *call) {
  take_token_as_id(call);
  store(call);
}

static void make_recorded(HearthCall *call) {
  make(call);
  host->record(call);
}

static void erase(HearthCall *call) {
  Path path = object_path(call);
  unlink(path.text);
}

static void create(HearthCall *call) { take_step(call, "create", make); }
static void create_recorded(HearthCall *call) { take_step(call, "create", make_recorded); }
static void update(HearthCall *call) { take_step(call, "update", store); }
static void destroy(HearthCall *call) { take_step(call, "delete", erase); }
static void read_object(HearthCall *call) { take_step(call, "read", load); }

static void recover(HearthCall *call) {
  take_token_as_id(call);
  load(call);
}

static const char schema[] = "properties:\n"
                             "  name: {type: string, required: true}\n"
                             "  value: {update: in_place}\n"
                             "  shape: {}\n"
                             "  fixed: {update: never}\n"
                             "  image: {update: destructive}\n"
                             "attributes:\n"
                             "  name: {stable: true}\n"
                             "  value: {}\n"
                             "  shape: {}\n"
                             "  fixed: {}\n";

#define TYPE(type_name, type_summary, ...)                                                         \
  &(const HearthType) {                                                                            \
    .size = sizeof(HearthType), .name = (type_name), .summary = (type_summary), .schema = schema,  \
    .update = update, .destroy = destroy, .read = read_object, __VA_ARGS__                         \
  }

static const HearthType *const types[] = {
    TYPE("Effects::Thing", "Can be found after a crash", .create = create, .recover = recover),
    TYPE("Effects::Blind", "Cannot be found after a crash", .create = create),
    TYPE("Effects::Recorded", "Records its id early", .create = create_recorded),
    TYPE("Effects::Exclusive", "Is deleted before it is replaced", .create = create,
         .flags = HEARTH_TYPE_DELETE_FIRST),
    NULL};

static bool says(HearthCall *call, const HearthValue *map, const char *key, const char *word) {
  const char *text = host->string(call, host->get(call, map, key), NULL);
  return text && !strcmp(text, word);
}

static void judge_resource(HearthCall *call, const HearthValue *resource) {
  const HearthValue *properties = host->get(call, resource, "properties");
  if (!says(call, resource, "type", "Effects::Thing"))
    return;
  if (says(call, properties, "value", "forbidden"))
    host->fail(call, "this value is forbidden");
  else if (says(call, properties, "value", "dubious"))
    host->warn(call, "this value is dubious");
  else if (says(call, properties, "value", "precious") && says(call, resource, "action", "delete"))
    host->fail(call, "what is precious is never deleted");
}

static void judge_tree(HearthCall *call, const HearthValue *resources) {
  int leaders = 0;
  for (size_t i = 0; i < host->count(call, resources); i++) {
    const HearthValue *resource = host->item(call, resources, i);
    leaders += says(call, resource, "type", "Effects::Thing") &&
               !says(call, resource, "action", "delete") &&
               says(call, host->get(call, resource, "properties"), "value", "leader");
  }
  if (leaders > 1)
    host->fail(call, "there are %d leaders", leaders);
}

static const HearthPolicy *const policies[] = {
    &(const HearthPolicy){.size = sizeof(HearthPolicy),
                          .name = "values",
                          .summary = "Judges each thing's value",
                          .resource = judge_resource},
    &(const HearthPolicy){.size = sizeof(HearthPolicy),
                          .name = "one-leader",
                          .summary = "Allows one leader in a tree",
                          .tree = judge_tree},
    NULL};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "effects",
                                      .summary = "Steps that a test can watch, hold and fail",
                                      .types = types,
                                      .policies = policies};
  host = given;
  return &plugin;
}
