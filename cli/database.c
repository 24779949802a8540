/* The commands under `hearth db`. */
#include "cli/commands.h"

#include "base/error.h"
#include "cli/print.h"
#include "cli/results.h"
#include "db/history.h"

#include <inttypes.h>

ExitStatus run_db_check(Engine *engine, const Options *options, GError **error) {
  g_autoptr(GPtrArray) findings =
      engine_store(engine, STORE_READ, error) ? store_check(engine->store, error) : NULL;
  if (!findings)
    return EXIT_FAILED;
  g_auto(Builder) problems = {0};
  for (guint i = 0; i < findings->len; i++) {
    builder_add(&problems, value_string(findings->pdata[i]));
    print_message("%s", (char *)findings->pdata[i]);
  }
  conclude(options, "problems", builder_list(&problems),
           findings->len ? "The database is damaged." : "The database is sound.");
  if (findings->len)
    fail(error, ERROR_DATABASE, "%s is corrupt; restore it from a backup",
         store_path(engine->store));
  return findings->len ? EXIT_FAILED : EXIT_DONE;
}

ExitStatus run_db_backup(Engine *engine, const Options *options, GError **error) {
  const char *path = options_argument(options, 0);
  if (!engine_store(engine, STORE_READ, error) || !store_backup(engine->store, path, error))
    return EXIT_FAILED;
  g_autofree char *sentence = g_strdup_printf("The database is copied to %s.", path);
  return conclude(options, "backup", value_string(path), sentence);
}

ExitStatus run_db_copy(Engine *engine, const Options *options, GError **error) {
  const char *target = options_argument(options, 0);
  if (!engine_store(engine, STORE_READ, error) || !store_copy(engine->store, target, error))
    return EXIT_FAILED;
  g_autofree char *name = store_describe(target);
  g_autofree char *sentence = g_strdup_printf("The database is copied to %s.", name);
  return conclude(options, "copy", value_string(name), sentence);
}

static ExitStatus prune(Engine *engine, const Options *options, Retention retention,
                        GError **error) {
  const char *stack = options_argument(options, 0);
  g_autoptr(Value) name = value_string_if(stack);
  Pruned pruned;
  if (!engine_store(engine, STORE_WRITE, error) ||
      !store_prune(engine->store, name, retention, &pruned, error))
    return EXIT_FAILED;
  g_auto(Builder) counts = {0};
  builder_set(&counts, "deployments", value_integer(pruned.deployments));
  builder_set(&counts, "stacks", value_integer(pruned.stacks));
  g_autofree char *sentence =
      g_strdup_printf("Deleted %" PRId64 " %s from the history, and %" PRId64 " destroyed %s.",
                      pruned.deployments, pruned.deployments == 1 ? "deployment" : "deployments",
                      pruned.stacks, pruned.stacks == 1 ? "stack" : "stacks");
  return conclude(options, "pruned", builder_map(&counts), sentence);
}

ExitStatus run_db_prune(Engine *engine, const Options *options, GError **error) {
  guint64 count = 0;
  bool has_age = options->older_than > 0;
  if (options->keep ? !g_ascii_string_to_unsigned(options->keep, 10, 0, INT32_MAX, &count, NULL)
                    : !has_age) {
    fail(error, ERROR_INVALID,
         "say what to keep: --keep with a number from 0, --older-than with an age, or both");
    return EXIT_USAGE;
  }
  int64_t time = has_age ? now_milliseconds() - (int64_t)(options->older_than * 1000) : INT64_MAX;
  return prune(engine, options, (Retention){(int64_t)count, time}, error);
}

/* Only handles a stack that is destroyed already; the destroy itself purges any other. */
bool purge_destroyed(Engine *engine, const Options *options, bool *is_done, GError **error) {
  g_autoptr(Value) name = value_string(options_argument(options, 0));
  g_auto(StackRow) live = {0};
  g_auto(StackRow) destroyed = {0};
  if (options->plan || options->targets || options->excludes ||
      !engine_store(engine, STORE_WRITE, NULL))
    return true;
  if (!store_one(engine->store, QUERY_ROOT_NAMED, 0, name, &live, error) ||
      !store_one(engine->store, QUERY_DELETED_NAMED, 0, name, &destroyed, error))
    return false;
  *is_done = !live.id && destroyed.id;
  return !*is_done || prune(engine, options, (Retention){0, INT64_MAX}, error) == EXIT_DONE;
}

ExitStatus run_db_rekey(Engine *engine, const Options *options, GError **error) {
  const char *path = options_argument(options, 0);
  Cipher *cipher = cipher_from_file(path, error);
  bool ok = cipher && engine_store(engine, STORE_WRITE, error) &&
            store_rekey(engine->store, cipher, error);
  g_clear_pointer(&cipher, cipher_free);
  g_autofree char *sentence = g_strdup_printf(
      "The database is encrypted with the key in %s; set HEARTH_KEY_FILE to that.", path);
  return ok ? conclude(options, "key_file", value_string(path), sentence) : EXIT_FAILED;
}
