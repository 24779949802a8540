/* Backing a database up, and copying it to another location. */
#include "db/connection.h"
#include "db/lock.h"
#include "db/sqlite/sqlite.h"

#include "base/draft.h"
#include "base/error.h"

#include <errno.h>

static Store *connect_target(const Store *source, const char *location, GError **error) {
  StoreConfig config = source->config;
  config.location = location;
  return store_connect(&config, STORE_CREATE, error);
}

/* In one transaction, so that a target that was empty stays so if this is interrupted. */
static bool clone_to(Store *store, const char *location, GError **error) {
  g_autoptr(Store) target = connect_target(store, location, error);
  return target && format_clone(target->session, store->session, store_formats, error);
}

static bool clone_to_draft(Store *store, const char *path, GError **error) {
  g_autoptr(Store) target = connect_target(store, path, error);
  if (!target)
    return false;
  sqlite_begin_draft(target->session);
  return format_clone(target->session, store->session, store_formats, error) &&
         sqlite_end_draft(target->session, error);
}

static bool write_new_file(Store *store, const char *path, bool by_pages, GError **error) {
  g_autofree char *destination = file_destination(path);
  if (!store_check_output(store->config.location, NULL, path, error))
    return false;
  if (sqlite_has_log(destination)) /* SQLite would replay it into the copy */
    return fail(error, ERROR_REFUSED,
                "cannot write %s: an earlier database left a -wal or -journal file of that name",
                path);
  g_autoptr(Draft) draft = draft_new(path, error);
  if (!draft)
    return false;
  if (by_pages ? sqlite_backup(store->session, draft_path(draft), error)
               : clone_to_draft(store, draft_path(draft), error))
    return draft_publish(draft, false, error);
  g_prefix_error(error, "cannot copy %s to %s: ", store_path(store), path);
  return false;
}

bool store_backup(Store *store, const char *path, GError **error) {
  if (store_is_url(path))
    return fail(error, ERROR_INVALID, "a backup is a file; to fill a server, use: hearth db copy");
  if (!location_check(path, error))
    return false;
  struct stat status;
  if (lstat(path, &status) == 0)
    return fail(error, ERROR_FAILED, "cannot create %s: %s", path, g_strerror(EEXIST));
  return write_new_file(store, path, sql_dialect(store) == DIALECT_SQLITE, error);
}

static void add_name(void *row, void *names) {
  g_ptr_array_add(names, g_strdup(value_text(((StackRow *)row)->name)));
}

bool store_require_idle(Store *store, const char *advice, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  if (!store_each(store, QUERY_ROOTS, 0, NULL, add_name, names, error))
    return false;
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *holder = stack_lock_holder(store, names->pdata[i]);
    if (holder)
      return fail(error, ERROR_BUSY, "the stack %s is being changed by %s; %s",
                  (char *)names->pdata[i], holder, advice);
  }
  return true;
}

/* Refuses during a run, whose later changes would be missing from the copy. */
bool store_copy(Store *store, const char *location, GError **error) {
  if (!location_check(location, error) ||
      !store_require_idle(store, "copy when that is done", error))
    return false;
  if (store_is_url(location))
    return clone_to(store, location, error);
  struct stat status = sqlite_stat(location, "");
  if (!status.st_ino)
    return write_new_file(store, location, false, error);
  /* Opening checks any other non-empty file. An empty one may be a database's side file. */
  struct stat source = sqlite_stat(store->config.location, "");
  bool is_other = status.st_size && !is_same_file(&status, &source);
  return (is_other || store_check_output(store->config.location, NULL, location, error)) &&
         clone_to(store, location, error);
}
