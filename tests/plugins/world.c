/* A small cloud for the lifecycle tests. Each World::Thing is a JSON file in $WORLD, named by its
 * id. What a real cloud would refuse, it notes in $WORLD.violations.
 *
 * $WORLD_FAULT is "KIND N": the Nth change of this process goes wrong in that way. */
#include <glib.h>
#include <glib/gstdio.h>
#include <hearth/plugin.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const HearthHost *host;
static int changes; /* the plugin is serial, so this needs no lock */

static const char *text_field(HearthCall *call, int32_t field) {
  return host->string(call, host->field(call, field), NULL);
}

static char *path_of(const char *id) { return g_build_filename(g_getenv("WORLD"), id, NULL); }

static void note_violation(const char *what, const char *id) {
  g_autofree char *path = g_strconcat(g_getenv("WORLD"), ".violations", NULL);
  FILE *log = fopen(path, "ae");
  if (!log || fprintf(log, "%s %s\n", what, id) < 0 || fclose(log))
    g_error("cannot write %s", path);
}

static bool is_due(const char *kind) {
  g_autofree char *now = g_strdup_printf("%s %d", kind, changes);
  return !g_strcmp0(now, g_getenv("WORLD_FAULT"));
}

/* Tells whether the change is to be made. */
static bool start_change(HearthCall *call) {
  changes++;
  if (is_due("kill-before"))
    kill(getpid(), SIGKILL);
  if (is_due("cancel"))
    kill(getpid(), SIGTERM);
  return !is_due("fail-before") || host->fail(call, "failed before the change");
}

static void end_change(HearthCall *call) {
  if (is_due("kill-after"))
    kill(getpid(), SIGKILL);
  if (is_due("fail-after"))
    host->fail(call, "failed after the change");
}

static void describe(HearthCall *call, const char *id, const HearthValue *properties) {
  const HearthValue *attributes[] = {host->make_string(call, "label", strlen("label")),
                                     host->get(call, properties, "label")};
  host->set(call, HEARTH_FIELD_PHYSICAL_ID, host->make_string(call, id, strlen(id)));
  host->set(call, HEARTH_FIELD_ATTRIBUTES, host->make_map(call, attributes, 1));
}

/* Through a file outside the world, so that a kill leaves no half of a thing in it. */
static void write_thing(HearthCall *call, const char *id) {
  const HearthValue *properties = host->field(call, HEARTH_FIELD_PROPERTIES);
  g_autofree char *path = path_of(id);
  g_autofree char *draft = g_strconcat(g_getenv("WORLD"), ".draft", NULL);
  if (!g_file_set_contents_full(draft, host->text(call, properties, HEARTH_TEXT_JSON, NULL), -1,
                                G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
      g_rename(draft, path) < 0)
    g_error("cannot write %s", path);
  describe(call, id, properties);
}

static void put(HearthCall *call, int32_t id_field, bool should_exist) {
  const char *id = text_field(call, id_field);
  g_autofree char *path = path_of(id);
  if (!start_change(call))
    return;
  if (!should_exist && g_file_test(path, G_FILE_TEST_EXISTS))
    note_violation("made twice:", id);
  write_thing(call, id);
  end_change(call);
}

static void create(HearthCall *call) { put(call, HEARTH_FIELD_TOKEN, false); }
static void update(HearthCall *call) { put(call, HEARTH_FIELD_PHYSICAL_ID, true); }

static bool is_in_use(const char *id) {
  g_autoptr(GDir) world = g_dir_open(g_getenv("WORLD"), 0, NULL);
  for (const char *other; (other = g_dir_read_name(world));) {
    g_autofree char *path = path_of(other);
    g_autofree char *content = NULL;
    if (g_file_get_contents(path, &content, NULL, NULL) && strstr(content, id))
      return true;
  }
  return false;
}

static void destroy(HearthCall *call) {
  const char *id = text_field(call, HEARTH_FIELD_PHYSICAL_ID);
  g_autofree char *path = path_of(id);
  if (!start_change(call))
    return;
  if (g_unlink(path) == 0 && is_in_use(id))
    note_violation("deleted while in use:", id);
  end_change(call);
}

static void look(HearthCall *call, int32_t id_field) {
  const char *id = text_field(call, id_field);
  g_autofree char *path = path_of(id);
  g_autofree char *content = NULL;
  if (!g_file_get_contents(path, &content, NULL, NULL)) {
    host->missing(call);
    return;
  }
  const HearthValue *properties = host->parse_json(call, content, strlen(content));
  host->set(call, HEARTH_FIELD_PROPERTIES, properties);
  describe(call, id, properties);
}

static void read_thing(HearthCall *call) { look(call, HEARTH_FIELD_PHYSICAL_ID); }
static void recover(HearthCall *call) { look(call, HEARTH_FIELD_TOKEN); }

const HearthPlugin *hearth_plugin_init(const HearthHost *table) {
  static const HearthType thing = {
      .size = sizeof thing,
      .name = "World::Thing",
      .schema = "properties:\n"
                "  label: {required: true, update: in_place}\n"
                "  shape: {}\n"
                "  uses: {type: list, update: in_place}\n"
                "  stands_on: {type: list}\n"
                "attributes:\n"
                "  label: {}\n",
      .create = create,
      .update = update,
      .destroy = destroy,
      .read = read_thing,
      .recover = recover,
  };
  static const HearthType *const types[] = {&thing, NULL};
  static const HearthPlugin plugin = {
      .size = sizeof plugin, .abi_major = HEARTH_ABI_MAJOR, .name = "world", .types = types};
  host = table;
  return &plugin;
}
