#include "core/walk/run.h"

#include "base/yaml.h"
#include "core/plan/selection.h"
#include "core/walk/holders.h"
#include "core/walk/keywords.h"

const char lifecycle_schema[] = "protect: {type: boolean}\n"
                                "delete_before_replace: {type: boolean}\n"
                                "ignore_changes: {type: list, items: {type: string}}\n"
                                "moved_from: {type: string}\n";

void run_init(Run *run, const RunConfig *config) {
  *run = (Run){.config = *config,
               .gate = config->gate,
               .root = config->executor.journal->root,
               .may_skip = config->deferral,
               .marks = marks_new(),
               .plan = plan_new(),
               .lifecycle_text = yaml_parse_text("lifecycle", lifecycle_schema, NULL),
               .template_implementation = value_string(TEMPLATE_IMPLEMENTATION),
               .unchecked = g_hash_table_new(NULL, NULL),
               .vacated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
               .early = config->early ? config->early : early_plan_new(),
               .unused_sources = g_hash_table_new_full(NULL, NULL, NULL, g_free),
               .parked = g_ptr_array_new()};
  executor_init(&run->executor, &config->executor);
  run->lifecycle = schema_read(run->lifecycle_text, NULL);
  run->gate.marks = run->marks;
  run->gate.applies = run_applies(run);
  if (run->gate.undo)
    run->by_id = stack_index(run->root);
}

void run_clear(Run *run) {
  executor_clear(&run->executor);
  marks_free(run->marks);
  g_clear_pointer(&run->plan, plan_free);
  schema_free(run->lifecycle);
  value_unref(run->lifecycle_text);
  value_unref(run->template_implementation);
  g_hash_table_unref(run->unchecked);
  g_hash_table_unref(run->vacated);
  g_clear_pointer(&run->by_id, g_hash_table_unref);
  g_hash_table_unref(run->unused_sources);
  g_clear_pointer(&run->contents, g_hash_table_unref);
  value_unref(run->pending_types);
  g_ptr_array_unref(run->parked);
  g_clear_pointer(&run->holders, holders_free);
  if (!run->config.early)
    g_clear_pointer(&run->early, early_plan_free);
}

bool run_is_partial(const Run *run) {
  return selection_is_partial(run->config.options) || run->config.imports || run->gate.undo;
}
