/* The least that two of the benchmark's workloads could cost.
 *
 *   floor rows N    scans main.yaml, then inserts N rows of 200 bytes in one durable transaction
 *   floor files N   writes, syncs and renames N small files, one after another */
#include <fcntl.h>
#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <yaml.h>

static bool scan_template(void) {
  g_autofree char *text = NULL;
  gsize length;
  yaml_parser_t parser;
  yaml_event_t event = {0};
  if (!g_file_get_contents("main.yaml", &text, &length, NULL) || !yaml_parser_initialize(&parser))
    return false;
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
  while (yaml_parser_parse(&parser, &event) && event.type != YAML_STREAM_END_EVENT)
    yaml_event_delete(&event);
  yaml_parser_delete(&parser);
  return event.type == YAML_STREAM_END_EVENT;
}

static bool insert_rows(int count) {
  char name[16];
  char body[200];
  sqlite3 *db = NULL;
  sqlite3_stmt *insert = NULL;
  memset(body, 'x', sizeof body);
  bool ok = sqlite3_open("floor.db", &db) == SQLITE_OK &&
            sqlite3_exec(db,
                         "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; BEGIN;"
                         "CREATE TABLE t (name TEXT UNIQUE, body TEXT)",
                         NULL, NULL, NULL) == SQLITE_OK &&
            sqlite3_prepare_v2(db, "INSERT INTO t VALUES (?, ?)", -1, &insert, NULL) == SQLITE_OK;
  for (int i = 0; ok && i < count; i++) {
    sqlite3_bind_text(insert, 1, name, g_snprintf(name, sizeof name, "r%d", i), SQLITE_STATIC);
    sqlite3_bind_text(insert, 2, body, sizeof body, SQLITE_STATIC);
    ok = sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
  }
  sqlite3_finalize(insert);
  ok = ok && sqlite3_exec(db, "COMMIT", NULL, NULL, NULL) == SQLITE_OK;
  return sqlite3_close(db) == SQLITE_OK && ok;
}

static bool write_files(int count) {
  bool ok = true;
  for (int i = 0; ok && i < count; i++) {
    char name[24];
    int length = g_snprintf(name, sizeof name, "floor%d", i);
    int fd = open("draft", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    ok = fd >= 0 && write(fd, name, length) == length && fsync(fd) == 0 && close(fd) == 0 &&
         rename("draft", name) == 0;
  }
  return ok;
}

int main(int argc, char **argv) {
  gint64 count;
  if (argc != 3 || !g_ascii_string_to_signed(argv[2], 10, 1, G_MAXINT, &count, NULL)) {
    g_printerr("usage: floor rows|files N\n");
    return 2;
  }
  return !(strcmp(argv[1], "files") == 0 ? write_files((int)count)
                                         : scan_template() && insert_rows((int)count));
}
