#include "core/inspect/builds.h"

#include "base/error.h"
#include "base/text.h"
#include "core/host/builds.h"
#include "core/inspect/inspect.h"
#include "core/state/state.h"

static void set_promotion(Builder *fields, bool is_default, const Signature *promoted) {
  builder_set(fields, "default", value_boolean(is_default));
  builder_set(fields, "promoted", text_time(promoted->at));
  builder_set(fields, "promoted_by", value_string_if(promoted->by));
}

static Value *view_build(const Build *build) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_string(build->id));
  builder_set(&fields, "bundle", value_string(build->digest));
  builder_set(&fields, "added", text_time(build->added.at));
  builder_set(&fields, "added_by", value_string_if(build->added.by));
  set_promotion(&fields, build == build->set->default_build, &build->promoted);
  return builder_map(&fields);
}

static Value *view_set(const BuildSet *set, const GPtrArray *stacks, const GPtrArray *workers) {
  g_auto(Builder) fields = {0};
  g_auto(Builder) items = {0};
  builder_set(&fields, "id", value_string(set->id));
  set_promotion(&fields, set->is_default, &set->promoted);
  for (guint i = 0; i < set->builds->len; i++)
    builder_add(&items, view_build(set->builds->pdata[i]));
  builder_set(&fields, "builds", builder_list(&items));
  for (guint i = 0; i < stacks->len; i++)
    builder_add(&items, value_string(stacks->pdata[i]));
  builder_set(&fields, "stacks", builder_list(&items));
  for (guint i = 0; i < workers->len; i++)
    if (worker_serves(workers->pdata[i], set))
      builder_add(&items, value_string(((const Worker *)workers->pdata[i])->name));
  builder_set(&fields, "workers", builder_list(&items));
  return builder_map(&fields);
}

static Value *view_worker(const Worker *worker) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "name", value_string(worker->name));
  builder_set(&fields, "build", value_string_if(worker->build));
  builder_set(&fields, "seen", text_time(worker->seen_at));
  return builder_map(&fields);
}

static bool gather(Store *store, size_t most_sets, Builder *shown_sets, Builder *shown_workers,
                   GError **error) {
  g_autoptr(GPtrArray) sets = store_read_build_sets(store, error);
  g_autoptr(GPtrArray) workers = sets ? store_read_workers(store, now_milliseconds(), error) : NULL;
  if (!workers)
    return false;
  size_t surplus = most_sets && most_sets < sets->len ? sets->len - most_sets : 0;
  for (guint i = 0; i < sets->len; i++) {
    const BuildSet *set = sets->pdata[i];
    if (surplus && !set->is_default) {
      surplus--;
      continue;
    }
    g_autoptr(GPtrArray) stacks = store_read_pinned(store, set->id, error);
    if (!stacks)
      return false;
    builder_add(shown_sets, view_set(set, stacks, workers));
  }
  for (guint i = 0; i < workers->len; i++)
    builder_add(shown_workers, view_worker(workers->pdata[i]));
  return true;
}

Value *inspect_builds(Engine *engine, size_t most_sets, GError **error) {
  g_auto(Builder) sets = {0};
  g_auto(Builder) workers = {0};
  g_auto(Builder) fields = {0};
  g_autoptr(GError) cause = NULL;
  Store *store = engine_store(engine, STORE_READ, &cause);
  if (!store && cause->code != ERROR_NOT_FOUND)
    return fail_null(error, cause->code, "%s", cause->message);
  if (store && !(store_begin(store, false, error) &&
                 store_end(store, gather(store, most_sets, &sets, &workers, error), error)))
    return NULL;
  builder_set(&fields, "sets", builder_list(&sets));
  builder_set(&fields, "workers", builder_list(&workers));
  return builder_map(&fields);
}
