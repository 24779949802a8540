/* Everything is in the schema `hearth`. The tables hearth_format and hearth_locks take the place of
 * SQLite's file header and lock file. */
#include "db/postgresql/postgresql.h"

#include <inttypes.h>

static int64_t integer_in(const PGresult *result, int column) {
  return g_ascii_strtoll(PQgetvalue(result, 0, column), NULL, 10);
}

bool postgresql_read_format(Session *session, int64_t newest, int64_t *version, GError **error) {
  Postgresql *server = postgresql_of(session);
  g_autoptr(PGresult) counts =
      postgresql_ask(server,
                     "SELECT count(*), count(*) FILTER (WHERE relname = 'hearth_format') "
                     "FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace "
                     "WHERE nspname = 'hearth'",
                     NULL, error);
  *version = 0;
  if (!counts || !integer_in(counts, 0))
    return counts;
  if (!integer_in(counts, 1))
    return session_foreign(session, error);
  g_autoptr(PGresult) stamp =
      postgresql_ask(server, "SELECT max(version) FROM hearth.hearth_format", NULL, error);
  if (!stamp)
    return false;
  *version = integer_in(stamp, 0);
  return *version ? session_check_format(session, *version, newest, error)
                  : session_corrupt(session, "its format is not recorded", error);
}

/* An entry of a B-tree holds at most 2,704 bytes, and names and paths may be longer. So these
 * indexes hold a hash of the text, which dialect.c makes queries compare too. */
bool postgresql_adapt_indexes(Session *session, int64_t version, GError **error) {
  static const char of_version_1[] =
      "DROP INDEX resources_by_name;"
      "CREATE INDEX resources_by_name ON resources (stack_id, hashtextextended(name, 0));"
      "ALTER TABLE blob_uses DROP CONSTRAINT IF EXISTS blob_uses_pkey, REPLICA IDENTITY FULL;"
      "CREATE UNIQUE INDEX IF NOT EXISTS uses_by_owner"
      "  ON blob_uses (owner_id, hashtextextended(path, 0), digest)";
  static const char of_version_2[] =
      "DROP INDEX past_by_name;"
      "CREATE INDEX past_by_name ON past_resources (stack_id, hashtextextended(name, 0), until)";
  return postgresql_script(postgresql_of(session), of_version_1, error) &&
         (version < 2 || postgresql_script(postgresql_of(session), of_version_2, error));
}

/* CREATE SCHEMA IF NOT EXISTS would need the right to create one, even where it does exist. */
bool postgresql_write_format(Session *session, int64_t version, GError **error) {
  Postgresql *server = postgresql_of(session);
  g_autoptr(PGresult) schema =
      postgresql_ask(server, "SELECT FROM pg_namespace WHERE nspname = 'hearth'", NULL, error);
  g_autofree char *stamp = g_strdup_printf(
      "CREATE TABLE IF NOT EXISTS hearth.hearth_format (version bigint PRIMARY KEY);"
      "CREATE TABLE IF NOT EXISTS hearth.hearth_locks ("
      "  name text PRIMARY KEY, token text NOT NULL, holder text NOT NULL);"
      "DELETE FROM hearth_format; INSERT INTO hearth_format VALUES (%" PRId64 ")",
      version);
  return schema &&
         (PQntuples(schema) || postgresql_script(server, "CREATE SCHEMA hearth", error)) &&
         postgresql_script(server, stamp, error);
}
