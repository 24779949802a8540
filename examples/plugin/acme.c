/* A third-party plugin. `{parent_tag: KEY}` is the value under KEY in the metadata of the resource
 * that owns the stack; it is null if there is no such key, or no such resource.
 *
 *   cc -shared -fPIC $(pkg-config --cflags hearth-plugin) acme.c -o acme.so
 *   hearth render -t main.yaml --plugin-dir . */
#include <hearth/plugin.h>

static const HearthHost *host;

/* Runs on the argument as written, and again on what that evaluates to. */
static void check_key(HearthCall *call, const HearthValue *key) {
  int32_t kind = host->kind(call, key);
  if (kind != HEARTH_STRING && kind != HEARTH_UNKNOWN)
    host->fail(call, "the key must be a string, not %s",
               host->text(call, key, HEARTH_TEXT_BRIEF, NULL));
}

static const HearthValue *parent_tag(HearthCall *call, const HearthValue *key) {
  check_key(call, key);
  const HearthValue *metadata = host->parent_field(call, host->parent(call), HEARTH_FIELD_METADATA);
  const HearthValue *tag = host->lookup(call, metadata, key);
  return tag ? tag : host->make_null(call);
}

static const HearthFunction parent_tag_function = {
    .size = sizeof(HearthFunction),
    .name = "parent_tag",
    .summary = "The value under a key in the metadata of the resource that owns this stack",
    .signature = "KEY -> any",
    .example = "{parent_tag: team}",
    .evaluate = parent_tag,
    .check = check_key,
};

static const HearthFunction *const functions[] = {&parent_tag_function, NULL};

static const HearthPlugin plugin = {
    .size = sizeof(HearthPlugin),
    .abi_major = HEARTH_ABI_MAJOR,
    .threading = HEARTH_PARALLEL,
    .name = "acme",
    .version = "1.2.0",
    .summary = "An example of a function plugin",
    .functions = functions,
};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  host = given;
  return &plugin;
}
