/* Misuses the host from every kind of callback. Each takes the name of a mistake to make. */
#include <hearth/plugin.h>

#include <stdbool.h>
#include <string.h>

static const HearthHost *host;

static const HearthValue *word(HearthCall *call, const char *text) {
  return host->make_string(call, text, strlen(text));
}

#define ON(name, deed) (void)(!strcmp(mistake, name) && ((deed), true))

static void act_as_function(HearthCall *call, const char *mistake) {
  const HearthValue *name = word(call, "x");
  ON("parameter", host->parameter(call, name));
  ON("is_resource", host->is_resource(call, name));
  ON("depend", host->depend(call, name, NULL));
  ON("reference", host->reference(call, name));
  ON("attribute", host->attribute(call, name, host->make_list(call, &name, 1)));
  ON("file", host->file(call, name));
  ON("mappings", host->mappings(call));
  ON("condition", host->condition(call, name));
  ON("argument", host->argument(call, 0));
  ON("check_argument", host->check_argument(call, 0));
  ON("omit", host->omit(call));
  ON("parent", host->parent(call));
}

static void act_as_type(HearthCall *call, const char *mistake) {
  const HearthValue *name = word(call, "x");
  ON("field", host->field(call, HEARTH_FIELD_PROPERTIES));
  ON("set", host->set(call, HEARTH_FIELD_STATE, name));
  ON("record", host->record(call));
  ON("missing", host->missing(call));
  ON("decide", host->decide(call, "x", HEARTH_CHANGE_REPLACE));
  ON("wait", host->wait(call, 0));
  ON("find", host->find(call, name));
}

static void pass_nonsense(HearthCall *call, const char *mistake) {
  const HearthValue *one = host->make_integer(call, 1), *pair[] = {one, one};
  ON("text style", host->text(call, one, 99, NULL));
  ON("not UTF-8", host->make_string(call, "\xff", 1));
  ON("huge string", host->make_string(call, "", SIZE_MAX));
  ON("number as key", host->make_map(call, pair, 1));
  ON("number as name", host->parameter(call, one));
  ON("number as path", host->attribute(call, word(call, "x"), one));
  ON("number as id", host->set(call, HEARTH_FIELD_PHYSICAL_ID, one));
  ON("number as attributes", host->set(call, HEARTH_FIELD_ATTRIBUTES, one));
  ON("set the name", host->set(call, HEARTH_FIELD_NAME, one));
  ON("set no field", host->set(call, -1, one));
  ON("overspend", host->spend(call, UINT64_MAX, 0));
  ON("raw message", host->fail(call, "%s", "\xff\033[2J"));
}

/* NULL and values of the wrong kind are no mistake: they give NULL or 0. */
static void read_nothing(HearthCall *call, const HearthValue *odd) {
  int64_t integer;
  const HearthValue *pair[] = {NULL, odd};
  host->blame(call, odd);
  if (host->truth(call, odd) || host->integer(call, odd, &integer) || host->number(call, odd) ||
      host->string(call, odd, NULL) || host->count(call, odd) || host->item(call, odd, 0) ||
      host->key(call, odd, SIZE_MAX) || host->get(call, odd, "x") || host->get(call, odd, NULL) ||
      host->lookup(call, odd, odd) || host->equal(call, odd, NULL) ||
      host->text(call, NULL, HEARTH_TEXT_JSON, NULL) || host->make_string(call, NULL, 1) ||
      host->make_list(call, pair, 2) || host->make_map(call, pair, 1) ||
      host->parse_number(call, NULL, 1) || host->parse_json(call, NULL, 1) ||
      host->parent_field(call, NULL, HEARTH_FIELD_NAME) || host->cancelled(call))
    host->fail(call, "something came of nothing");
}

static void make_mistake(HearthCall *call, const HearthValue *named) {
  const char *mistake = host->string(call, named, NULL);
  if (!mistake)
    return;
  act_as_function(call, mistake);
  act_as_type(call, mistake);
  pass_nonsense(call, mistake);
  ON("read NULL", read_nothing(call, NULL));
  ON("read null", read_nothing(call, host->make_null(call)));
}

static const HearthValue *evaluate(HearthCall *call, const HearthValue *mistake) {
  make_mistake(call, mistake);
  return host->equal(call, mistake, word(call, "no result")) ? NULL : word(call, "unharmed");
}

static void create(HearthCall *call) {
  make_mistake(call, host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), "mistake"));
}

static void judge(HearthCall *call, const HearthValue *resource) {
  make_mistake(call, host->get(call, host->get(call, resource, "properties"), "value"));
}

#define SCHEMA "properties: {mistake: {type: string}}"

static const HearthFunction function = {
    .size = sizeof function, .name = "fumble", .evaluate = evaluate};
static const HearthType pure = {.size = sizeof pure,
                                .nature = HEARTH_PURE,
                                .name = "Clumsy::Pure",
                                .schema = SCHEMA,
                                .create = create};
static const HearthType effectful = {
    .size = sizeof effectful, .name = "Clumsy::Effectful", .schema = SCHEMA, .create = create};
static const HearthConstraint constraint = {
    .size = sizeof constraint, .name = "clumsy.check", .check = make_mistake};
static const HearthPolicy policy = {.size = sizeof policy, .name = "clumsy", .resource = judge};

static const HearthPlugin plugin = {
    .size = sizeof plugin,
    .abi_major = HEARTH_ABI_MAJOR,
    .name = "clumsy",
    .functions = (const HearthFunction *const[]){&function, NULL},
    .types = (const HearthType *const[]){&pure, &effectful, NULL},
    .constraints = (const HearthConstraint *const[]){&constraint, NULL},
    .policies = (const HearthPolicy *const[]){&policy, NULL},
};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  host = given;
  return &plugin;
}
