/* Policies for Local::File.
 *
 *   cc -shared -fPIC $(pkg-config --cflags hearth-plugin) hygiene.c -o hygiene.so
 *   hearth deploy demo -t main.yaml --plugin-dir . --policy hygiene */
#include <hearth/plugin.h>

#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const HearthHost *host;

static bool has(HearthCall *call, const HearthValue *resource, const char *key, const char *text) {
  return !strcmp(host->string(call, host->get(call, resource, key), NULL), text);
}

/* NULL unless the resource is a file that will exist. */
static const HearthValue *file_property(HearthCall *call, const HearthValue *resource,
                                        const char *name) {
  if (!has(call, resource, "type", "Local::File") || has(call, resource, "action", "delete"))
    return NULL;
  return host->get(call, host->get(call, resource, "properties"), name);
}

/* YAML makes a number of 0644, and a string of "0644". An unknown gives 0, and hearth asks again
 * once it is known. */
static uint64_t mode_bits(HearthCall *call, const HearthValue *mode) {
  int64_t number = 0;
  const char *digits = host->integer(call, mode, &number) ? NULL : host->string(call, mode, NULL);
  return digits ? strtoul(digits, NULL, 8) : (uint64_t)number;
}

static void check_mode(HearthCall *call, const HearthValue *resource) {
  uint64_t bits = mode_bits(call, file_property(call, resource, "mode"));
  if (bits & S_IWOTH)
    host->fail(call, "its mode lets everyone write to the file");
  const char *path = host->string(call, file_property(call, resource, "path"), NULL);
  if ((bits & S_IROTH) && path && !fnmatch("*.key", path, 0))
    host->warn(call, "%s looks like a key, and everyone may read it", path);
}

static void check_paths(HearthCall *call, const HearthValue *resources) {
  size_t count = host->count(call, resources), files = 0;
  const HearthValue **pairs = calloc(2 * count + 1, sizeof *pairs);
  if (!pairs) {
    host->fail(call, "out of memory");
    return;
  }
  for (size_t i = 0; i < count; i++) {
    const HearthValue *resource = host->item(call, resources, i);
    pairs[2 * files] = file_property(call, resource, "path");
    pairs[2 * files + 1] = host->get(call, resource, "path");
    files += host->kind(call, pairs[2 * files]) == HEARTH_STRING;
  }
  const HearthValue *last_writers = host->make_map(call, pairs, files);
  for (size_t i = 0; i < files; i++) {
    const HearthValue *file = pairs[2 * i], *writer = pairs[2 * i + 1];
    const HearthValue *last = host->lookup(call, last_writers, file);
    if (last && !host->equal(call, writer, last))
      host->fail(call, "%s and %s both write %s", host->string(call, writer, NULL),
                 host->string(call, last, NULL), host->text(call, file, HEARTH_TEXT_BRIEF, NULL));
  }
  free(pairs);
}

static const HearthPolicy modes = {
    .size = sizeof(HearthPolicy),
    .name = "file-modes",
    .summary = "No file may be writable by everyone, and no *.key should be readable by everyone",
    .resource = check_mode,
};

static const HearthPolicy paths = {
    .size = sizeof(HearthPolicy),
    .name = "one-writer",
    .summary = "No two files in the tree may be given the same path",
    .tree = check_paths,
};

static const HearthPolicy *const policies[] = {&modes, &paths, NULL};

static const HearthPlugin plugin = {
    .size = sizeof(HearthPlugin),
    .abi_major = HEARTH_ABI_MAJOR,
    .threading = HEARTH_PARALLEL,
    .name = "hygiene",
    .summary = "An example of a policy plugin",
    .policies = policies,
};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  host = given;
  return &plugin;
}
