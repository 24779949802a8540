/* Backing a database up, and copying it to another location. */
#include "db/connection.h"
#include "db/lock.h"
#include "db/sqlite/sqlite.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool clone_to(Store *store, const char *location, GError **error) {
  const Session *source = store->session;
  StoreConfig config = {.location = location,
                        .stats = source->stats,
                        .should_give_up = source->waiter.should_give_up,
                        .data = source->waiter.data};
  g_autoptr(Store) target = store_connect(&config, STORE_CREATE, error);
  return target && format_clone(target->session, store->session, store_formats, error);
}

bool store_backup(Store *store, const char *path, GError **error) {
  if (store_is_url(path))
    return fail(error, ERROR_INVALID, "a backup is a file; to fill a server, use: hearth db copy");
  if (!location_check(path, error))
    return false;
  int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (fd < 0)
    return fail(error, ERROR_FAILED, "cannot create %s: %s", path, g_strerror(errno));
  close(fd);
  bool ok = sql_dialect(store) == DIALECT_SQLITE ? sqlite_backup(store->session, path, error)
                                                 : clone_to(store, path, error);
  if (!ok)
    unlink(path);
  return ok;
}

static void add_name(void *row, void *names) {
  g_ptr_array_add(names, g_strdup(value_text(((StackRow *)row)->name)));
}

/* What a run did after the copy would be lost to whoever goes on with the copy. */
static bool check_at_rest(Store *store, GError **error) {
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  if (!store_each(store, QUERY_ROOTS, 0, NULL, add_name, names, error))
    return false;
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *holder = stack_lock_holder(store, names->pdata[i]);
    if (holder)
      return fail(error, ERROR_BUSY, "the stack %s is being changed by %s; copy when that is done",
                  (char *)names->pdata[i], holder);
  }
  return true;
}

bool store_copy(Store *store, const char *location, GError **error) {
  return check_at_rest(store, error) && clone_to(store, location, error);
}
