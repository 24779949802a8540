/* The invariants that `hearth db check` verifies. */
#include "db/blobs.h"

/* Each query gives a sentence for each row that breaks one invariant. */
static const char *const invariants[] = {
    "SELECT format('resource %s (%s) is in no stack', id, name) FROM resources "
    "WHERE stack_id NOT IN (SELECT id FROM stacks)",

    "SELECT format('stack %s (%s) cannot be reached from a root', id, name) FROM stacks "
    "WHERE id NOT IN (SELECT id FROM stack_paths)",

    "SELECT format('stack %s (%s) names the wrong root', s.id, s.name) FROM stacks s "
    "LEFT JOIN resources r ON r.id = s.owner_id LEFT JOIN stacks p ON p.id = r.stack_id "
    "WHERE s.root_id <> coalesce(p.root_id, s.id)",

    "SELECT format('stack %s has %s current instances of %s', stack_id, count(*), name) "
    "FROM resources WHERE retired = 0 GROUP BY stack_id, name HAVING count(*) > 1",

    "SELECT format('resource %s (%s) is %s but has no physical id', id, name, status) "
    "FROM resources WHERE status LIKE '%_COMPLETE' AND physical_id IS NULL",

    /* The list must match container_of() in core/host/containers.c. */
    "SELECT format('resource %s (%s) has lost its nested stack', id, name) FROM resources r "
    "WHERE implementation IN ('template', 'OS::Heat::ResourceGroup', 'OS::Heat::ResourceChain', "
    "'OS::Heat::AutoScalingGroup', 'OS::Heat::SoftwareDeploymentGroup', "
    "'OS::Heat::StructuredDeploymentGroup', 'OS::Heat::SoftwareDeployments', "
    "'OS::Heat::StructuredDeployments', 'Hearth::ForEach') "
    "AND NOT EXISTS (SELECT 1 FROM stacks WHERE owner_id = r.id)",

    "SELECT format('stack %s has lost its input', name) FROM stacks WHERE owner_id IS NULL AND "
    "(input_id IS NULL OR input_id NOT IN (SELECT id FROM inputs) "
    "OR settled_input_id NOT IN (SELECT id FROM inputs))",

    "SELECT format('a %s is kept for row %s, which is gone', kind, subject_id) FROM messages "
    "WHERE subject_id <> 0 AND subject_id NOT IN (SELECT id FROM resources "
    "UNION ALL SELECT id FROM stacks)",

    "SELECT format('input %s belongs to no stack', id) FROM inputs "
    "WHERE stack_id NOT IN (SELECT id FROM stacks)",

    "SELECT format('deployment %s belongs to no stack', id) FROM deployments "
    "WHERE stack_id NOT IN (SELECT id FROM stack_list)",

    "SELECT format('stack %s has %s deployments with the number %s', stack_id, count(*), number) "
    "FROM deployments GROUP BY stack_id, number HAVING count(*) > 1",

    "SELECT format('history rows remain of stack %s, which is gone', root_id) FROM "
    "(SELECT root_id FROM past_stacks UNION SELECT root_id FROM past_resources) r "
    "WHERE root_id NOT IN (SELECT id FROM stack_list)",

    "SELECT format('resource %s (%s) has two versions at once', id, name) FROM "
    "(SELECT id, name, until, lead(since) OVER (PARTITION BY id ORDER BY until) AS next FROM "
    "(SELECT id, name, since, until FROM past_resources UNION ALL "
    "SELECT id, name, since, " FOR_EVER_TEXT " FROM resources) v) w WHERE next < until",

    "SELECT format('the blob %s is a patch to one that is missing', digest) FROM blobs "
    "WHERE base IS NOT NULL AND base NOT IN (SELECT digest FROM blobs)",

    "SELECT DISTINCT format('events remain of deployment %s, which is gone', deployment_id) "
    "FROM events WHERE deployment_id NOT IN (SELECT id FROM deployments)",

    "SELECT format('stack %s is pinned to a set of builds that is gone', name) FROM stacks "
    "WHERE build_set IS NOT NULL AND build_set NOT IN (SELECT id FROM build_sets)",

    "SELECT format('the build %s is in no set', id) FROM builds "
    "WHERE set_id NOT IN (SELECT id FROM build_sets)",

    "SELECT format('the set %s must have exactly one default build', id) FROM build_sets s "
    "WHERE (SELECT count(*) FROM builds b WHERE b.set_id = s.id AND b.is_default = 1) <> 1",

    "SELECT 'there must be exactly one default set of builds' "
    "WHERE (SELECT sum(is_default) FROM build_sets) <> 1",

    "SELECT format('the blob %s is missing', digest) FROM blob_uses "
    "WHERE digest NOT IN (SELECT digest FROM blobs)",

    "SELECT format('nothing uses the blob %s', digest) FROM blobs "
    "WHERE digest NOT IN (SELECT digest FROM blob_uses)",

    "WITH ids (id) AS (SELECT id FROM stacks UNION ALL SELECT id FROM resources UNION ALL "
    "SELECT id FROM inputs UNION ALL SELECT id FROM deployments "
    "UNION ALL SELECT number FROM builds) "
    "SELECT format('the id %s was never given out', id) FROM ids "
    "WHERE id >= (SELECT next_id FROM settings) "
    "UNION ALL SELECT DISTINCT format('row %s is gone but still uses a blob', owner_id) "
    "FROM blob_uses WHERE owner_id >= 0 AND owner_id NOT IN (SELECT id FROM ids)",

    "SELECT format('a past version of row %s is gone but still uses a blob', -owner_id) FROM "
    "(SELECT owner_id, path FROM blob_uses WHERE owner_id < 0 "
    "EXCEPT SELECT -id, CAST(until AS TEXT) FROM past_stacks "
    "EXCEPT SELECT -id, CAST(until AS TEXT) FROM past_resources) u",
};

#define BAD_DEPENDENCIES                                                                           \
  "SELECT format('resource %s (%s) depends on %s, which is not another instance''s id', r.id, "    \
  "r.name, d.value) FROM settings, resources r, "

/* Invariants whose SQL differs between SQLite and PostgreSQL. */
static const char *const dialect_invariants[][DIALECT_COUNT] = {
    {"SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok'", NULL},

    {BAD_DEPENDENCIES "json_each(r.dependencies) d "
                      "WHERE d.type <> 'integer' OR d.value = r.id OR d.value >= next_id",
     BAD_DEPENDENCIES "jsonb_array_elements(r.dependencies::jsonb) d WHERE d.value::text !~ "
                      "'^-?[0-9]+$' OR d.value = to_jsonb(r.id) OR d.value >= to_jsonb(next_id)"},
};

static bool add_findings(Store *store, const char *sql, GPtrArray *findings, GError **error) {
  g_autoptr(Cursor) cursor = sql_open(store, sql, "");
  int result;
  while ((result = sql_step(store, cursor, error)) > 0)
    g_ptr_array_add(findings, g_utf8_make_valid(sql_column_required_text(cursor, 0), -1));
  return result == 0;
}

static bool read_everything(Store *store, GError **error) {
  g_autoptr(Cursor) blobs =
      sql_open(store, "SELECT digest, content, base FROM blobs WHERE digest IS NOT NULL", "");
  int result;
  while ((result = sql_step(store, blobs, error)) > 0) {
    g_autoptr(GBytes) content =
        blobs_column(store, blobs, 1, sql_column_required_text(blobs, 0), error);
    if (!content)
      return false;
  }
  for (Table table = 0; result == 0 && table <= TABLE_EVENTS; table++)
    if (!table_scan(store, table, error))
      return false;
  return result == 0;
}

GPtrArray *store_check(Store *store, GError **error) {
  g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(g_free);
  if (!store_begin(store, false, error))
    return NULL;
  bool ok = true;
  for (size_t i = 0; ok && i < G_N_ELEMENTS(dialect_invariants); i++) {
    const char *sql = dialect_invariants[i][sql_dialect(store)];
    ok = !sql || add_findings(store, sql, findings, error);
  }
  for (size_t i = 0; ok && i < G_N_ELEMENTS(invariants); i++)
    ok = add_findings(store, invariants[i], findings, error);
  ok = ok && (findings->len || read_everything(store, error));
  return store_end(store, ok, error) ? g_steal_pointer(&findings) : NULL;
}
