/* The views, which are for people: hearth itself reads only `stack_paths`. They hold nothing, so
 * they belong to no format, and are made anew by every migration. */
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

/* PostgreSQL's text cannot hold NUL, so U+FFFD stands for it. */
#define AS_JSON(text)                                                                              \
  "replace(replace(" text ", E'\\\\\\\\', E'\\\\u005c'), E'\\\\u0000', E'\\\\ufffd')::json"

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
      "    coalesce(" AS_JSON(
          "convert_from(b.content, 'UTF8')") ", o.value) #>> '{}' AS value\n"
                                             "  FROM stacks s JOIN stack_paths p ON p.id = s.id "
                                             "CROSS JOIN settings\n"
                                             "  CROSS JOIN json_each(" AS_JSON(
                                                 "s.outputs") ") o\n"
                                                              "  LEFT JOIN blobs b ON b.digest = "
                                                              "o.value ->> '$blob' AND key_check "
                                                              "IS NULL"}},

    {"event_log",
     {"SELECT strftime('%Y-%m-%d %H:%M:%f', e.time / 1000.0, 'unixepoch')" EVENTS,
      "SELECT to_timestamp(e.time / 1000.0) AT TIME ZONE 'UTC'" EVENTS}},

    {"file_list",
     {"SELECT s.name AS stack, u.path, b.content FROM stacks s\n"
      "  JOIN blob_uses u ON u.owner_id = s.input_id JOIN blobs b USING (digest)"}},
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
