#include "core/operations/pinning.h"

#include "base/error.h"
#include "core/host/pins.h"

#include <errno.h>
#include <sys/stat.h>

char *lock_path_of(const Input *input) {
  g_autoptr(Value) name = value_string(LOCK_FILE_NAME);
  return input_resolve(value_text(input->template_path), name, NULL);
}

/* A file that exists but cannot be read, such as a broken link, must not count as absent. */
static bool has_file(const Input *input, const char *path) {
  struct stat status;
  if (g_hash_table_contains(input->files, path))
    return true;
  return !input->is_closed && !path_is_in_request(path) &&
         (lstat(path, &status) == 0 || errno == EIO || errno == ESTALE);
}

/* Returns an input that has only the lock file. */
static Input *load_stored_lock(Store *store, int64_t input_id, GError **error) {
  g_autoptr(Value) description = store_read_input(store, input_id, error);
  g_autoptr(Input) input = description ? input_new_closed(description, error) : NULL;
  g_autofree char *path = input ? lock_path_of(input) : NULL;
  return input && store_read_files(store, input_id, path, input->files, error)
             ? g_steal_pointer(&input)
             : NULL;
}

static bool hold_to_input(Engine *engine, Input *input, bool is_ignored, GError **error) {
  g_autofree char *path = input ? lock_path_of(input) : NULL;
  if (!input || !has_file(input, path)) {
    pins_hold(engine->host->pins, NULL, false);
    return true;
  }
  g_autofree char *name = input_display_name(path);
  g_autoptr(GError) cause = NULL;
  GBytes *content = input_file(input, path, engine_limits(engine), &cause);
  if (!content) {
    diagnostics_error(engine->diagnostics, PROBLEM_FILE, NOWHERE, "%s", cause->message);
    return fail(error, ERROR_INVALID, "%s cannot be read; nothing was changed", name);
  }
  g_autoptr(Value) lock =
      is_ignored ? NULL : lock_parse(name, content, engine_limits(engine), engine->diagnostics);
  if (is_ignored)
    diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "plugins and providers are not checked against %s (--ignore-pins)", name);
  else if (!lock)
    return fail(error, ERROR_INVALID,
                "%s is damaged; restore it, or delete it and run \"hearth lock\"", name);
  pins_hold(engine->host->pins, lock, input->is_closed);
  return true;
}

bool pinning_hold(Engine *engine, const Request *request, int64_t input_id, GError **error) {
  g_autoptr(Input) stored = NULL;
  bool is_stored = false;
  if (!request->input && input_id &&
      !store_has_file_named(engine->store, input_id, LOCK_FILE_NAME, &is_stored, error))
    return false;
  if (is_stored && !(stored = load_stored_lock(engine->store, input_id, error)))
    return false;
  return hold_to_input(engine, stored ? stored : request->input, request->ignores_pins, error);
}

typedef struct {
  Host *host;
  GHashTable *seen; /* the names of types */
} Search;

/* A type may be named in a registry, a chain or a parameter, so any text that looks like one
 * counts. If it is no type, that is for the walk to report. */
static void look_up_named(Search *search, const Value *node) {
  for (size_t i = 0; i < value_count(node); i++)
    look_up_named(search, value_item(node, i));
  if (value_is(node, VALUE_STRING) && strstr(value_text(node), "::") &&
      g_hash_table_add(search->seen, (gpointer)node))
    host_type(search->host, value_text(node), NULL, NULL);
}

static void look_up_stored(Instance *instance, void *data) {
  Search *search = data;
  const ResourceRow *row = &instance->row;
  if (row->plugin && row->implementation && g_hash_table_add(search->seen, row->implementation))
    host_stored_type(search->host, row->plugin, row->implementation, NULL);
}

static bool check_input(Engine *engine, const Input *input, const Catalog *catalog) {
  g_autoptr(GHashTable) seen = g_hash_table_new(value_string_hash, value_string_equal);
  Search search = {engine->host, seen};
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(input->files), (GCompareFunc)strcmp);
  for (const GList *path = paths; path; path = path->next)
    look_up_named(&search, catalog_document(catalog, path->data));
  look_up_named(&search, input->parameters);
  return pins_report(engine->host->pins, engine->diagnostics);
}

static bool check_rows(Engine *engine, const Stack *root) {
  g_autoptr(GHashTable) seen = g_hash_table_new(value_string_hash, value_string_equal);
  stack_foreach(root, look_up_stored, &(Search){engine->host, seen});
  return pins_report(engine->host->pins, engine->diagnostics);
}

bool pinning_check(Engine *engine, const Input *input, const Catalog *catalog, const Stack *root,
                   GError **error) {
  const char *refusal = "what is installed does not match " LOCK_FILE_NAME "; nothing was changed";
  if (!pins_are_active(engine->host->pins))
    return true;
  if (input && !check_input(engine, input, catalog))
    return fail(error, ERROR_INVALID, "%s", refusal);
  return check_rows(engine, root) ||
         fail(error, ERROR_INVALID, "%s%s", refusal,
              input ? ". Only stored resources still need it, so lock the template that made them, "
                      "or give --ignore-pins"
                    : "");
}
