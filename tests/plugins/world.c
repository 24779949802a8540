/* A small cloud for the lifecycle tests. Each object is a JSON file in $WORLD, named by its id. It
 * holds the properties, a birth mark, and any data that its user has added. Deleting an object
 * takes along those whose `parent` it is. Every change is noted in $WORLD.journal, and what a real
 * cloud would refuse in $WORLD.violations.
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

static void note(const char *suffix, const char *what, const char *id, const char *other) {
  g_autofree char *path = g_strconcat(g_getenv("WORLD"), suffix, NULL);
  FILE *log = fopen(path, "ae");
  if (!log || fprintf(log, "%s %s %s\n", what, id, other) < 0 || fclose(log))
    g_error("cannot write %s", path);
}

static bool is_due(const char *kind) {
  g_autofree char *now = g_strdup_printf("%s %d", kind, changes);
  if (g_strcmp0(now, g_getenv("WORLD_FAULT")))
    return false;
  note(".journal", "fault", kind, "");
  return true;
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

static const HearthValue *text_value(HearthCall *call, const char *text) {
  return host->make_string(call, text, strlen(text));
}

static const HearthValue *property(HearthCall *call, const char *name) {
  return host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), name);
}

/* The id that a create gives: the object's name if it has one. */
static const char *new_id(HearthCall *call) {
  const char *name = host->string(call, property(call, "name"), NULL);
  return name ? name : text_field(call, HEARTH_FIELD_TOKEN);
}

static void set_label(HearthCall *call, const HearthValue *label) {
  const HearthValue *attributes[] = {text_value(call, "label"), label};
  host->set(call, HEARTH_FIELD_ATTRIBUTES, host->make_map(call, attributes, 1));
}

static const HearthValue *load(HearthCall *call, const char *id) {
  g_autofree char *path = path_of(id);
  g_autofree char *content = NULL;
  if (!g_file_get_contents(path, &content, NULL, NULL))
    return NULL;
  return host->parse_json(call, content, strlen(content));
}

/* Adds to `pairs` either the birth mark and data of `map`, or all its other entries. */
static void copy_entries(HearthCall *call, GPtrArray *pairs, const HearthValue *map, bool marks) {
  for (size_t i = 0; i < host->count(call, map); i++) {
    const HearthValue *key = host->key(call, map, i);
    const char *name = host->string(call, key, NULL);
    if ((g_str_equal(name, "birth") || g_str_equal(name, "data")) == marks) {
      g_ptr_array_add(pairs, (void *)key);
      g_ptr_array_add(pairs, (void *)host->item(call, map, i));
    }
  }
}

static const HearthValue *map_of(HearthCall *call, const GPtrArray *pairs) {
  return host->make_map(call, (const HearthValue *const *)pairs->pdata, pairs->len / 2);
}

/* Through a file outside the world, so that a kill leaves no half of an object in it. */
static void save(HearthCall *call, const char *id, const HearthValue *object) {
  g_autofree char *path = path_of(id);
  g_autofree char *draft = g_strconcat(g_getenv("WORLD"), ".draft", NULL);
  if (!g_file_set_contents_full(draft, host->text(call, object, HEARTH_TEXT_JSON, NULL), -1,
                                G_FILE_SET_CONTENTS_NONE, 0600, NULL) ||
      g_rename(draft, path) < 0)
    g_error("cannot write %s", path);
}

/* Writes every property. An object that is there already keeps its birth mark and data. */
static void put(HearthCall *call, const char *id, const HearthValue *existing) {
  g_autofree char *birth = g_uuid_string_random();
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  g_ptr_array_add(pairs, (void *)text_value(call, "birth"));
  g_ptr_array_add(pairs, (void *)text_value(call, birth));
  copy_entries(call, pairs, existing, true);
  copy_entries(call, pairs, host->field(call, HEARTH_FIELD_PROPERTIES), false);
  save(call, id, map_of(call, pairs));
  host->set(call, HEARTH_FIELD_PHYSICAL_ID, text_value(call, id));
  set_label(call, property(call, "label"));
}

static void create(HearthCall *call) {
  if (!start_change(call))
    return;
  const char *id = new_id(call);
  const HearthValue *existing = load(call, id);
  if (existing && !host->truth(call, property(call, "name")))
    note(".violations", "made-twice", id, "");
  put(call, id, existing);
  note(".journal", existing ? "overwrite" : "create", id, "");
  end_change(call);
}

static void update(HearthCall *call) {
  if (!start_change(call))
    return;
  const char *id = text_field(call, HEARTH_FIELD_PHYSICAL_ID);
  const HearthValue *existing = load(call, id);
  if (!existing)
    note(".violations", "updated-when-gone", id, "");
  put(call, id, existing);
  note(".journal", "update", id, "");
  end_change(call);
}

/* Notes what still uses a deleted object, and adds its children to `to_delete`. */
static void find_users(HearthCall *call, const char *id, GPtrArray *to_delete) {
  g_autoptr(GDir) world = g_dir_open(g_getenv("WORLD"), 0, NULL);
  for (const char *other; (other = g_dir_read_name(world));) {
    const HearthValue *object = load(call, other);
    if (object && strstr(host->text(call, object, HEARTH_TEXT_JSON, NULL), id))
      note(".violations", "deleted-in-use", id, other);
    if (!g_strcmp0(host->string(call, host->get(call, object, "parent"), NULL), id))
      g_ptr_array_add(to_delete, g_strdup(other));
  }
}

static void destroy(HearthCall *call) {
  if (!start_change(call))
    return;
  g_autoptr(GPtrArray) to_delete = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(to_delete, g_strdup(text_field(call, HEARTH_FIELD_PHYSICAL_ID)));
  for (guint i = 0; i < to_delete->len; i++) {
    const char *id = to_delete->pdata[i];
    g_autofree char *path = path_of(id);
    if (g_unlink(path) < 0)
      continue;
    note(".journal", i ? "cascade" : "delete", id, "");
    find_users(call, id, to_delete);
  }
  end_change(call);
}

static void look(HearthCall *call, const char *id) {
  const HearthValue *object = load(call, id);
  if (!object) {
    host->missing(call);
    return;
  }
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  copy_entries(call, pairs, object, false);
  host->set(call, HEARTH_FIELD_PROPERTIES, map_of(call, pairs));
  host->set(call, HEARTH_FIELD_PHYSICAL_ID, text_value(call, id));
  set_label(call, host->get(call, object, "label"));
}

static void read_object(HearthCall *call) {
  look(call, text_field(call, HEARTH_FIELD_PHYSICAL_ID));
}

static void recover(HearthCall *call) { look(call, new_id(call)); }
static void plan(HearthCall *call) { set_label(call, property(call, "label")); }

static void identify(HearthCall *call) {
  if (host->kind(call, property(call, "name")) == HEARTH_STRING)
    host->set(call, HEARTH_FIELD_OBJECT_NAME, property(call, "name"));
}

#define SCHEMA(more)                                                                               \
  "properties:\n" more "  label: {required: true, update: in_place}\n"                             \
  "  shape: {}\n"                                                                                  \
  "  uses: {type: list, update: in_place}\n"                                                       \
  "  stands_on: {type: list}\n"                                                                    \
  "  parent: {update: in_place}\n"                                                                 \
  "attributes:\n"                                                                                  \
  "  label: {}\n"

const HearthPlugin *hearth_plugin_init(const HearthHost *table) {
  static const HearthType thing = {
      .size = sizeof thing,
      .name = "World::Thing",
      .schema = SCHEMA(""),
      .create = create,
      .update = update,
      .destroy = destroy,
      .read = read_object,
      .recover = recover,
  };
  /* Like a provider's resource: its name is its id, and its plan tells its attributes. */
  static const HearthType named = {
      .size = sizeof named,
      .flags = HEARTH_TYPE_DELETE_FIRST | HEARTH_TYPE_SHARED_IDS | HEARTH_TYPE_WHOLE_PLAN,
      .name = "World::Named",
      .schema = SCHEMA("  name: {type: string, required: true}\n"),
      .plan = plan,
      .identify = identify,
      .create = create,
      .update = update,
      .destroy = destroy,
      .read = read_object,
      .recover = recover,
  };
  static const HearthType *const types[] = {&thing, &named, NULL};
  static const HearthPlugin plugin = {
      .size = sizeof plugin, .abi_major = HEARTH_ABI_MAJOR, .name = "world", .types = types};
  host = table;
  return &plugin;
}
