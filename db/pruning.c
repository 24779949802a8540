/* Removing history: whole deployments, or only the secrets in it. */
#include "db/blobs.h"
#include "db/history.h"
#include "db/rewrite.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/text.h"

static Value *without_secrets(const Value *value) {
  if (!value_has_secret(value))
    return value_ref(value);
  if (value_is_secret(value)) {
    g_autoptr(Value) mask = value_string(SECRET_MASK);
    return value_with_secrecy(mask, true);
  }
  return value_with_each(value, without_secrets);
}

static Value *erase_secrets(G_GNUC_UNUSED const Column *column, const Value *value) {
  return without_secrets(value);
}

static Value *erase_old_secrets(const Column *column, const Value *value) {
  return g_str_has_prefix(column->name, "old_") ? without_secrets(value) : value_ref(value);
}

bool store_close_history(Store *store, int64_t root_id, GError **error) {
  static const Rewrite parts[] = {
      {TABLE_STACKS, .is_past = true, .condition = "root_id = ?1"},
      {TABLE_RESOURCES, .is_past = true, .condition = "root_id = ?1"},
      {TABLE_DEPLOYMENTS, .condition = "stack_id = ?1"},
      {TABLE_EVENTS,
       .condition = "deployment_id IN (SELECT id FROM deployments WHERE stack_id = ?1)"}};
  bool ok = true;
  blobs_expect_history(store, root_id);
  for (size_t i = 0; ok && i < G_N_ELEMENTS(parts); i++) {
    Rewrite rewrite = parts[i];
    rewrite.id = root_id;
    rewrite.change = erase_secrets;
    ok = rows_rewrite(store, &rewrite, error);
  }
  blobs_expect_history(store, 0);
  return ok && inputs_prune(store, root_id, true, error);
}

#define DROPPED "FROM deployments WHERE stack_id = ?1 AND id > ?2 AND id < ?3"
/* The row versions that were current in neither of the two kept deployments. */
#define UNSEEN(table)                                                                              \
  "FROM " table " WHERE root_id = ?1 AND until > ?2 AND until <= ?3 AND since > ?2"
#define USED_BY(rows) "(owner_id, path) IN (SELECT -id, CAST(until AS TEXT) " rows ")"

enum { BEFORE_ALL = -1 };

/* Deletes the root's deployments that lie between two ids. */
static bool drop_between(Store *store, int64_t root_id, int64_t before, int64_t after,
                         GError **error) {
  static const char *const releases[] = {RELEASE_WHERE("owner_id IN (SELECT id " DROPPED ")"),
                                         RELEASE_WHERE(USED_BY(UNSEEN("past_stacks"))),
                                         RELEASE_WHERE(USED_BY(UNSEEN("past_resources")))};
  static const char *const deletes[] = {
      "DELETE FROM events WHERE deployment_id IN (SELECT id " DROPPED ")", "DELETE " DROPPED,
      "DELETE " UNSEEN("past_stacks"), "DELETE " UNSEEN("past_resources")};
  bool ok = true;
  for (size_t i = 0; ok && i < G_N_ELEMENTS(releases); i++)
    ok =
        blobs_release_by(store, sql_open(store, releases[i], "iii", root_id, before, after), error);
  for (size_t i = 0; ok && i < G_N_ELEMENTS(deletes); i++)
    ok = sql_finish(store, sql_open(store, deletes[i], "iii", root_id, before, after), error);
  return ok;
}

bool store_purge_history(Store *store, int64_t root_id, GError **error) {
  return drop_between(store, root_id, BEFORE_ALL, FOR_EVER, error) &&
         inputs_prune(store, root_id, true, error);
}

static bool drop_one(Store *store, int64_t root_id, int64_t id, GError **error) {
  static const char previous[] =
      "SELECT coalesce(max(id), -1) FROM deployments WHERE stack_id = ? AND id < ?";
  static const char next[] = "SELECT min(id) FROM deployments WHERE stack_id = ? AND id > ?";
  int64_t before, after;
  return sql_integer(store, sql_open(store, previous, "ii", root_id, id), &before, error) &&
         sql_integer(store, sql_open(store, next, "ii", root_id, id), &after, error) &&
         drop_between(store, root_id, before, after, error);
}

/* Deployments from format 1, which have no origin_id, predate this limit and are kept. */
bool store_thin_history(Store *store, int64_t root_id, const char *command, int64_t most,
                        GError **error) {
  static const char excess[] = "SELECT id FROM deployments WHERE stack_id = ? AND command = ? "
                               "AND origin_id IS NOT NULL ORDER BY id DESC LIMIT 100 OFFSET ?";
  g_autoptr(GArray) ids =
      sql_integers(store, sql_open(store, excess, "iti", root_id, command, most), error);
  for (guint i = 0; ids && i < ids->len; i++)
    if (!drop_one(store, root_id, g_array_index(ids, int64_t, i), error))
      return false;
  return ids;
}

/* How many of the oldest deployments can be deleted. */
static guint count_expired(const GArray *deployments, bool is_deleted, Retention retention) {
  const DeploymentRow *all = (const DeploymentRow *)deployments->data;
  guint count = 0;
  while (count + retention.count < deployments->len &&
         MAX(all[count].started_at, all[count].finished_at) < retention.time)
    count++;
  if (!count || (is_deleted && count == deployments->len))
    return count;
  const DeploymentRow *last = &all[deployments->len - 1];
  while (last > all && !deployment_gives_status(last))
    last--;
  /* A rollback needs the steps since the origin, and the input from before it. */
  int64_t needed =
      last->status.phase == PHASE_COMPLETE || !last->origin_id ? last->id : last->origin_id - 1;
  while (count && (count == deployments->len || all[count].id > needed ||
                   !deployment_gives_status(&all[count])))
    count--;
  return count;
}

static bool prune_stack(Store *store, const StackRow *root, Retention retention, Pruned *pruned,
                        GError **error) {
  g_autoptr(GArray) deployments = rows_new(TABLE_DEPLOYMENTS);
  if (!store_each(store, QUERY_DEPLOYMENTS, root->id, NULL, rows_take, deployments, error))
    return false;
  guint count = count_expired(deployments, stack_row_is_deleted(root), retention);
  pruned->deployments += count;
  if (!count)
    return true;
  if (count == deployments->len) {
    pruned->stacks++;
    return store_purge_history(store, root->id, error);
  }
  /* The steps of the oldest that stays hold values from the one before it. */
  int64_t oldest = g_array_index(deployments, DeploymentRow, count).id;
  return drop_between(store, root->id, BEFORE_ALL, oldest, error) &&
         rows_rewrite(store,
                      &(Rewrite){TABLE_EVENTS, false, "deployment_id = ?1", oldest,
                                 .change = erase_old_secrets},
                      error) &&
         inputs_prune(store, root->id, false, error);
}

static bool prune_all(Store *store, const Value *name, Retention retention, Pruned *pruned,
                      GError **error) {
  g_autoptr(GArray) roots = rows_new(TABLE_STACKS);
  bool ok =
      key_confirm(store, error) &&
      store_each(store, name ? QUERY_ROOT_NAMED : QUERY_ROOTS, 0, name, rows_take, roots, error) &&
      store_each(store, name ? QUERY_DELETED_NAMED : QUERY_DELETED_ROOTS, 0, name, rows_take, roots,
                 error);
  if (ok && name && !roots->len)
    return fail(error, ERROR_NOT_FOUND, "there is no stack \"%s\" in %s", value_text(name),
                store_path(store));
  for (guint i = 0; ok && i < roots->len; i++)
    ok = prune_stack(store, &g_array_index(roots, StackRow, i), retention, pruned, error);
  return ok;
}

bool store_prune(Store *store, const Value *name, Retention retention, Pruned *pruned,
                 GError **error) {
  *pruned = (Pruned){0};
  return store_begin(store, true, error) &&
         store_end(store, prune_all(store, name, retention, pruned, error), error) &&
         store_compact(store, error);
}
