/* Reads the resources that may have changed, and decides which have drifted. */
#include "core/watch/watcher.h"

#include "base/error.h"
#include "base/text.h"
#include "core/inspect/locate.h"
#include "core/operations/probe.h"
#include "core/state/load.h"

static char *describe_changes(const Value *changes) {
  GString *text = g_string_new(NULL);
  for (size_t i = 0; i < changes->length; i++) {
    const Value *change = value_item(changes, i);
    g_autofree char *found = text_describe(value_get(change, "after"));
    g_autofree char *wanted = text_describe(value_get(change, "before"));
    g_string_append_printf(text, "%s%s is %s instead of %s", i ? ", and " : "",
                           value_text(value_get(change, "property")), found, wanted);
  }
  return g_string_free(text, false);
}

static void judge(Watch *watch, const Finding *finding) {
  g_autofree char *path = instance_path(finding->instance);
  Subject *subject = subject_at(watch, path);
  if (finding->failure) {
    cache_forget(watch->cache, path);
    subject_fail(watch, subject, HEALTH_UNREADABLE, value_text(finding->failure));
  } else if (cache_read(watch->cache, path, finding->version) != READING_NEW) {
    return;
  } else if (finding->is_missing) {
    watch_note_drift(watch, subject, HEALTH_DRIFTED, "it has vanished", NULL);
  } else if (finding->changes->length) {
    g_autofree char *reason = describe_changes(finding->changes);
    watch_note_drift(watch, subject, HEALTH_DRIFTED, reason, finding->changes);
  } else {
    subject_set_health(watch, subject, HEALTH_OK);
  }
}

/* Reads only the rows on the way, so that the cost is not that of the stack. */
static bool add_instance(GPtrArray *instances, Stack *stack, const char *path, GError **error) {
  Instance *found;
  if (!stack_read_path(stack, path, &found, error))
    return false;
  if (found)
    g_ptr_array_add(instances, found);
  return true;
}

static bool load_suspects(Watch *watch, Stack *root, GPtrArray *instances, GError **error) {
  GHashTableIter each;
  Subject *subject;
  g_hash_table_iter_init(&each, watch->suspects);
  while (g_hash_table_iter_next(&each, (gpointer *)&subject, NULL))
    if (subject->row_id && subject->health != HEALTH_PENDING &&
        !add_instance(instances, root, subject->path, error))
      return false;
  return true;
}

bool watch_examine(Watch *watch, GError **error) {
  Engine *engine = watch->engine;
  if (!g_hash_table_size(watch->suspects))
    return true;
  if (!store_begin(engine->store, false, error))
    return false;
  g_autoptr(GPtrArray) instances = g_ptr_array_new();
  g_autoptr(Stack) root = stack_open(engine, watch->request.stack, error);
  if (!store_end(engine->store,
                 root && watch_check_revision(watch, &watch->revision, error) &&
                     load_suspects(watch, root, instances, error),
                 error))
    return false;
  g_autoptr(GArray) findings = probe_objects(engine, root, instances, watch->request.stop);
  if (!watch_check_revision(watch, &watch->revision, error))
    return false;
  g_hash_table_remove_all(watch->suspects);
  for (guint i = 0; i < findings->len; i++)
    judge(watch, &g_array_index(findings, Finding, i));
  return true;
}
