/* Views for people who query the database; of hearth's commands only `db check` reads any. They
 * hold no data, so they belong to no format version, and every migration recreates them. */
#include "db/connection.h"

#define EVENTS                                                                                     \
  " AS time,\n"                                                                                    \
  "    rtrim(s.name || '/' || e.path, '/') AS path, e.status, e.reason, e.deployment_id\n"         \
  "  FROM events e JOIN deployments d ON d.id = e.deployment_id\n"                                 \
  "  JOIN stacks s ON s.id = d.stack_id ORDER BY e.deployment_id, e.number"

#define RESOURCES(changed)                                                                         \
  "SELECT p.path || '/' || r.name AS path, r.type, r.status, r.physical_id, r.retired,\n"          \
  "    " changed " AS changed, r.id\n"                                                             \
  "  FROM resources r JOIN stack_paths p ON p.id = r.stack_id ORDER BY 1"

#define SQLITE_TIME(column) "strftime('%Y-%m-%d %H:%M:%f', " column " / 1000.0, 'unixepoch')"
#define SERVER_TIME(column) "to_timestamp(" column " / 1000.0) AT TIME ZONE 'UTC'"

#define DEPLOYMENTS(started, finished)                                                             \
  "SELECT s.name AS stack, d.number, d.command, d.status, d.status_reason, d.actor, d.message,\n"  \
  "    d.git_commit, d.git_dirty, " started " AS started,\n"                                       \
  "    " finished " AS finished, s.deleted, d.id\n"                                                \
  "  FROM deployments d JOIN stack_list s ON s.id = d.stack_id ORDER BY d.id"

/* Groups an instance's events into steps: each step ends at an event that is not IN_PROGRESS. */
#define STEPS(started)                                                                             \
  "WITH counted AS (\n"                                                                            \
  "    SELECT e.*, count(CASE WHEN status NOT LIKE '%_IN_PROGRESS' THEN 1 END) OVER (\n"           \
  "      PARTITION BY deployment_id, resource_id ORDER BY number\n"                                \
  "      ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS step\n"                              \
  "    FROM events e WHERE action IS NOT NULL\n"                                                   \
  "  ), spans AS (\n"                                                                              \
  "    SELECT deployment_id, min(number) AS first, max(number) AS last FROM counted\n"             \
  "    GROUP BY deployment_id, resource_id, step\n"                                                \
  "  ) SELECT s.name AS stack, d.number AS deployment, "                                           \
  "rtrim(s.name || '/' || a.path, '/') AS path,\n"                                                 \
  "    a.type, a.action, z.status, z.reason AS status_reason, z.physical_id, a.reasons,\n"         \
  "    a.old_properties, a.new_properties, " started " AS started,\n"                              \
  "    CASE WHEN z.status NOT LIKE '%_IN_PROGRESS' THEN z.time - a.time END AS milliseconds,\n"    \
  "    d.actor, d.message, a.resource_id, a.deployment_id\n"                                       \
  "  FROM spans JOIN events a ON a.deployment_id = spans.deployment_id AND a.number = first\n"     \
  "  JOIN events z ON z.deployment_id = spans.deployment_id AND z.number = last\n"                 \
  "  JOIN deployments d ON d.id = a.deployment_id JOIN stack_list s ON s.id = d.stack_id\n"        \
  "  ORDER BY a.deployment_id, a.number"

#define DEPENDENCIES(each, id)                                                                     \
  "SELECT p.path || '/' || r.name AS path, q.path || '/' || n.name AS depends_on,\n"               \
  "    r.id, n.id AS depends_on_id\n"                                                              \
  "  FROM resources r CROSS JOIN " each " d JOIN resources n ON n.id = " id "\n"                   \
  "  JOIN stack_paths p ON p.id = r.stack_id JOIN stack_paths q ON q.id = n.stack_id\n"            \
  "  WHERE r.retired = 0 AND n.retired = 0 ORDER BY 1, 2"

/* PostgreSQL's text cannot hold NUL, so U+FFFD stands for it. */
#define AS_JSON(text)                                                                              \
  "replace(replace(" text ", E'\\\\\\\\', E'\\\\u005c'), E'\\\\u0000', E'\\\\ufffd')::json"
#define BLOB_AS_JSON AS_JSON("convert_from(b.content, 'UTF8')")
#define OUTPUTS_AS_JSON AS_JSON("s.outputs")

/* A dialect with no query of its own has the first. */
static const struct {
  const char *name;
  const char *queries[DIALECT_COUNT];
} views[] = {
    {"stack_paths",
     {"WITH RECURSIVE tree (id, path) AS (\n"
      "  SELECT id, name FROM stacks WHERE owner_id IS NULL UNION ALL\n"
      "  SELECT s.id, tree.path || '/' || r.name FROM tree\n"
      "  JOIN resources r ON r.stack_id = tree.id JOIN stacks s ON s.owner_id = r.id\n"
      ") SELECT id, path FROM tree"}},

    {"resource_list",
     {RESOURCES("datetime(coalesce(r.updated_at, r.created_at) / 1000, 'unixepoch')"),
      RESOURCES("to_timestamp(coalesce(r.updated_at, r.created_at) / 1000) AT TIME ZONE 'UTC'")}},

    {"output_list",
     {"SELECT p.path AS stack, o.key,\n"
      "    coalesce(iif(typeof(b.content) = 'text', b.content ->> '$', b.content), o.value)\n"
      "    AS value\n"
      "  FROM stacks s JOIN stack_paths p ON p.id = s.id JOIN json_each(s.outputs) o\n"
      "  LEFT JOIN blobs b ON b.digest = iif(o.type = 'object', o.value ->> '$.\"$blob\"', NULL)",
      "SELECT p.path AS stack, o.key,\n"
      "    coalesce(" BLOB_AS_JSON ", o.value) #>> '{}' AS value\n"
      "  FROM stacks s JOIN stack_paths p ON p.id = s.id CROSS JOIN settings\n"
      "  CROSS JOIN json_each(" OUTPUTS_AS_JSON ") o\n"
      "  LEFT JOIN blobs b ON b.digest = o.value ->> '$blob' AND key_check IS NULL"}},
    {"event_log", {"SELECT " SQLITE_TIME("e.time") EVENTS, "SELECT " SERVER_TIME("e.time") EVENTS}},

    {"file_list",
     {"SELECT s.name AS stack, u.path, b.content FROM stacks s\n"
      "  JOIN blob_uses u ON u.owner_id = s.input_id JOIN blobs b USING (digest)"}},

    {"stack_list",
     {"SELECT id, name, uuid, 0 AS deleted FROM stacks WHERE owner_id IS NULL UNION ALL\n"
      "  SELECT id, name, uuid, 1 FROM past_stacks WHERE until = " FOR_EVER_TEXT}},

    {"deployment_log",
     {DEPLOYMENTS(SQLITE_TIME("d.started_at"), SQLITE_TIME("d.finished_at")),
      DEPLOYMENTS(SERVER_TIME("d.started_at"), SERVER_TIME("d.finished_at"))}},

    {"step_log", {STEPS(SQLITE_TIME("a.time")), STEPS(SERVER_TIME("a.time"))}},

    {"dependency_list",
     {DEPENDENCIES("json_each(r.dependencies)", "d.value"),
      DEPENDENCIES("json_array_elements_text(r.dependencies::json)", "d.value::bigint")}},
};

bool views_drop(Session *session, GError **error) {
  g_autoptr(GString) sql = g_string_new(NULL);
  for (size_t i = G_N_ELEMENTS(views); i--;)
    g_string_append_printf(sql, "DROP VIEW IF EXISTS %s;\n", views[i].name);
  return session->driver->define(session, sql->str, error);
}

bool views_create(Session *session, GError **error) {
  g_autoptr(GString) sql = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
    const char *query = views[i].queries[session->driver->dialect];
    g_string_append_printf(sql, "CREATE VIEW %s AS\n  %s;\n", views[i].name,
                           query ? query : views[i].queries[0]);
  }
  return session->driver->define(session, sql->str, error);
}
