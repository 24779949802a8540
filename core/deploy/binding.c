/* Plugins that act on a service: the stack remembers which. */
#include "core/deploy/run.h"

static char *ask(Run *run, Plugin *plugin) {
  StackRow *root = &run->root->row;
  const Value *remembered = value_lookup(root->bindings, plugin->name);
  g_auto(HearthCall) call;
  call_init(&call, &run->engine->config.settings, plugin, PROBLEM_REFUSED);
  const Value *binding =
      call_run(&call, &(Callback){.evaluate = plugin->about.bind, .value = remembered});
  for (guint i = 0; call.warnings && i < call.warnings->len; i++)
    diagnostics_warn(run->problems, PROBLEM_NOTICE, NOWHERE, "%s", (char *)call.warnings->pdata[i]);
  if (!call.failure && binding && !value_equal(binding, remembered, LIKENESS_TYPED)) {
    value_replace(&root->bindings,
                  value_map_with(root->bindings, plugin->name, value_ref(binding)));
    journal_save_stack(run->journal, run->root);
  }
  return g_steal_pointer(&call.failure);
}

const char *run_bind(Run *run, Plugin *plugin) {
  gpointer refusal = NULL;
  if (plugin->about.bind && run->mode >= MODE_PREVIEW &&
      !g_hash_table_lookup_extended(run->bound, plugin, NULL, &refusal))
    g_hash_table_insert(run->bound, plugin, refusal = ask(run, plugin));
  return refusal;
}

const Value *run_binding(const Run *run, const Plugin *plugin) {
  return value_lookup(run->root->row.bindings, plugin->name);
}
