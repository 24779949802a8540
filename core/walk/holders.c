#include "core/walk/holders.h"

#include "core/execute/reading.h"

struct Holders {
  Executor *executor;
  const Marks *deletions;
  GHashTable *counts; /* an object to the number of instances that hold it */
};

/* Those that are going are counted by type, since each type deletes only its own kind of object. */
static unsigned add(Holders *holders, const ResourceRow *row, bool is_going, int more) {
  char *object = g_strjoin(" ", row->plugin ? value_text(row->plugin) : "",
                           is_going ? value_text(row->implementation) : "",
                           value_text(row->physical_id), NULL);
  unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(holders->counts, object)) + more;
  g_hash_table_insert(holders->counts, object, GUINT_TO_POINTER(count));
  return count;
}

/* An external instance that is going has no claim; a retained one keeps its claim for good. */
static void count_holder(Instance *instance, void *data) {
  Holders *holders = data;
  const ResourceRow *row = &instance->row;
  if (!row->token || !value_is(row->physical_id, VALUE_STRING))
    return;
  bool is_going = marks_have(holders->deletions, instance, MARK_DELETE);
  if (!row->external || !is_going)
    add(holders, row, is_going, 1);
}

Holders *holders_count(Executor *executor, const Marks *deletions) {
  Holders *holders = g_new(Holders, 1);
  *holders =
      (Holders){executor, deletions, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
  stack_foreach(executor->journal->root, count_holder, holders);
  return holders;
}

void holders_free(Holders *holders) {
  g_hash_table_unref(holders->counts);
  g_free(holders);
}

bool holders_release(Holders *holders, const Type *type, const ResourceRow *row,
                     Diagnostics *problems) {
  return add(holders, row, true, -1) > 0 || add(holders, row, false, 0) > 0 ||
         executor_is_held_elsewhere(holders->executor, type, row, problems);
}
