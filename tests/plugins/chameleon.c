/* A plugin that takes the name of its file, and its version from the variable NAME_VERSION. */
#include <hearth/plugin.h>

#include <dlfcn.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const HearthHost *host;
static HearthPlugin plugin;

static const HearthValue *text(HearthCall *call, const char *string) {
  return host->make_string(call, string, strlen(string));
}

static const HearthValue *who(HearthCall *call, G_GNUC_UNUSED const HearthValue *argument) {
  return text(call, plugin.name);
}

/* One field of each resource above the stack, nearest first. */
static const HearthValue *lineage(HearthCall *call, const HearthValue *field) {
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  for (const HearthParent *each = host->parent(call); each; each = host->parent_of(call, each))
    g_ptr_array_add(found,
                    (gpointer)host->parent_field(call, each, (int32_t)host->number(call, field)));
  return host->make_list(call, (const HearthValue *const *)found->pdata, found->len);
}

static const HearthValue *misbehave(HearthCall *call, const HearthValue *argument) {
  const char *how = host->string(call, argument, NULL);
  if (g_str_equal(how, "crash"))
    (void)raise(SIGSEGV);
  if (g_str_equal(how, "abort"))
    abort();
  if (g_str_equal(how, "exit"))
    exit(0); /* NOLINT(concurrency-mt-unsafe): that is the mistake */
  while (g_str_equal(how, "hang"))
    pause();
  return argument;
}

static const HearthValue *path(HearthCall *call, G_GNUC_UNUSED const HearthValue *argument) {
  return host->parent_field(call, host->parent(call), HEARTH_FIELD_PATH);
}

/* {'yaml::TEXT': } is what TEXT means. */
static const HearthValue *parse_own_name(HearthCall *call,
                                         G_GNUC_UNUSED const HearthValue *argument) {
  const char *yaml =
      host->string(call, host->field(call, HEARTH_FIELD_NAME), NULL) + strlen("yaml::");
  return host->parse_yaml(call, yaml, strlen(yaml));
}

static const HearthFunction *find_function(G_GNUC_UNUSED HearthCall *call, const char *name) {
  static HearthFunction found = {.size = sizeof found, .evaluate = parse_own_name};
  found.name = g_intern_string(name);
  return g_str_has_prefix(name, "yaml::") ? &found : NULL;
}

static void sign(HearthCall *call) {
  const HearthValue *pair[] = {text(call, "value"), text(call, plugin.name)};
  host->set(call, HEARTH_FIELD_ATTRIBUTES, host->make_map(call, pair, 1));
}

static void read_owner_only(HearthCall *call) {
  const HearthValue *pair[] = {text(call, "owner"), text(call, "someone else")};
  host->set(call, HEARTH_FIELD_PROPERTIES, host->make_map(call, pair, 1));
}

#define FUNCTION(function_name, callback)                                                          \
  (&(const HearthFunction){                                                                        \
      .size = sizeof(HearthFunction), .name = (function_name), .evaluate = (callback)})

static const HearthFunction *const functions[] = {
    FUNCTION("who", who),         FUNCTION("str_split", who),
    FUNCTION("lineage", lineage), FUNCTION("misbehave", misbehave),
    FUNCTION("path", path),       NULL};

static const HearthType value = {.size = sizeof value,
                                 .nature = HEARTH_PURE,
                                 .name = "OS::Heat::Value",
                                 .schema = "{properties: {value: {}}, attributes: {value: {}}}",
                                 .create = sign};

static const HearthType lease = {
    .size = sizeof lease,
    .name = "Chameleon::Lease",
    .schema = "properties: {address: {required: true}, owner: {update: in_place}}",
    .create = sign,
    .update = sign,
    .read = read_owner_only};

static const HearthType *const types[] = {&value, &lease, NULL};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  Dl_info self;
  g_autofree char *file = g_path_get_basename(dladdr(&host, &self) ? self.dli_fname : "");
  const char *name = g_intern_string(g_strdelimit(file, ".", '\0'));
  g_autofree char *variable = g_strconcat(name, "_VERSION", NULL);
  host = given;
  plugin = (HearthPlugin){.size = sizeof plugin,
                          .abi_major = HEARTH_ABI_MAJOR,
                          .name = name,
                          .version = g_getenv(variable),
                          .functions = functions,
                          .types = types,
                          .find_function = find_function};
  return &plugin;
}
