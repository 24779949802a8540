#include "core/operations/lock.h"

#include "base/draft.h"
#include "base/error.h"
#include "core/host/pins.h"
#include "core/operations/operation.h"
#include "core/operations/pinning.h"
#include "core/plan/policy.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* A validation loads every plugin that the tree uses. Policies are loaded but not asked, and
 * warnings are ignored, since neither affects the pins. */
static bool load_everything(Engine *engine, Input *input, const Value *policies, GError **error) {
  Request request = {.command = COMMAND_VALIDATE, .stack = "stack", .input = input};
  g_auto(Outcome) outcome = {0};
  if (!operation_run(engine, &request, &outcome, error))
    return false;
  diagnostics_clear(engine->diagnostics);
  g_autoptr(Policies) loaded = policies_load(engine, policies, error);
  return loaded;
}

static Value *version_value(const char *version) {
  return version && *version ? value_string(version) : value_null();
}

static Value *describe_pin(const Pin *pin, const Pin *old) {
  const char *change = !old->version                             ? "added"
                       : strcmp(old->version, pin->version) != 0 ? "changed"
                       : !old->digest                            ? "added"
                       : strcmp(old->digest, pin->digest) != 0   ? "changed"
                                                                 : "unchanged";
  g_auto(Builder) fields = {0};
  builder_set(&fields, "kind", value_string(pin_kind_name(pin->kind)));
  builder_set(&fields, "name", value_string(pin->name));
  builder_set(&fields, "version", version_value(pin->version));
  builder_set(&fields, "sha256", value_string(pin->digest));
  builder_set(&fields, "change", value_string(change));
  builder_set(&fields, "previous_version", version_value(old->version));
  return builder_map(&fields);
}

/* It is a file to commit, so it gets ordinary permissions. One that is up to date is left alone. */
static bool write_lock(const Input *input, const char *path, const Value *lock, GError **error) {
  g_autofree char *text = lock_format(lock);
  g_autoptr(GBytes) content = g_bytes_new_static(text, strlen(text));
  GBytes *old = g_hash_table_lookup(input->files, path);
  g_autofree char *destination = file_destination(path);
  g_autoptr(GError) cause = NULL;
  return (old && g_bytes_equal(old, content)) ||
         g_file_set_contents_full(destination, text, -1,
                                  G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                  0666, &cause) ||
         fail(error, ERROR_FAILED, "cannot write %s: %s", path, cause->message);
}

/* Nothing is ever dropped, since another template or environment may need it. */
static Value *update_lock(Engine *engine, Input *input, const char *path, const Value *policies,
                          GError **error) {
  if (!load_everything(engine, input, policies, error))
    return NULL;
  const Value *old = pins_lock(engine->host->pins);
  g_autoptr(Value) lock = value_ref(old);
  g_autoptr(GArray) recorded = pins_recorded(engine->host->pins);
  g_auto(Builder) pins = {0};
  for (guint i = 0; i < recorded->len; i++) {
    Pin pin = g_array_index(recorded, Pin, i);
    Pin before = lock_find(old, pin.kind, pin.name);
    if (pin.kind == PIN_PLUGIN && before.version) /* a plugin cannot tell its version */
      pin.version = before.version;
    builder_add(&pins, describe_pin(&pin, &before));
    value_replace(&lock, lock_with(lock, &pin));
  }
  if (!write_lock(input, path, lock, error))
    return NULL;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "file", value_string_take(input_display_name(path)));
  builder_set(&fields, "platform", value_string(lock_platform()));
  builder_set(&fields, "pins", builder_list(&pins));
  return builder_map(&fields);
}

Value *lock_tree(Engine *engine, Input *input, const Value *policies, bool upgrades,
                 GError **error) {
  const char *root = value_text(input->template_path);
  if (g_file_test(root, G_FILE_TEST_EXISTS) && !g_file_test(root, G_FILE_TEST_IS_REGULAR))
    return fail_null(error, ERROR_INVALID,
                     LOCK_FILE_NAME " lies beside the template, but %s is not a regular file",
                     root);
  g_autofree char *path = lock_path_of(input);
  if (!store_check_output(engine->config.database, engine->config.key_file, path, error))
    return NULL;
  pins_set_mode(engine->host->pins, upgrades ? PINS_UPGRADE : PINS_RECORD);
  /* Locks the folder, where the file system allows, since its templates share one lock file. */
  g_autofree char *folder = g_path_get_dirname(path);
  int turn = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (turn >= 0)
    flock(turn, LOCK_EX);
  Value *result = update_lock(engine, input, path, policies, error);
  if (turn >= 0)
    close(turn);
  return result;
}
