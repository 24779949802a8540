/* Setting up calls to a type. A plugin that acts on a service is bound to it first, and the stack
 * remembers which service that was. */
#include "core/execute/executor.h"
#include "core/execute/stand_ins.h"
#include "core/state/transitions.h"

#include "core/host/allow.h"

/* A stored stack keeps the project id that its resources were created with. */
static void note_project(const Executor *executor, const Plugin *plugin, const Value *binding) {
  Stack *root = executor->journal->root;
  const Value *project = value_get(binding, "project");
  if (root->saving.is_stored || !project ||
      g_strcmp0(plugin->about.name, executor->engine->config.cloud_plugin))
    return;
  g_autoptr(Value) key = value_string(PROJECT_ID_PARAMETER);
  value_replace(&root->row.bindings, value_map_with(root->row.bindings, key, value_ref(project)));
}

static char *ask(const Executor *executor, Plugin *plugin, Diagnostics *problems) {
  Stack *root = executor->journal->root;
  const Value *remembered = executor_binding(executor, plugin);
  g_auto(HearthCall) call;
  call_init(&call, &executor->engine->config.settings, plugin, PROBLEM_REFUSED);
  const Value *binding =
      call_run(&call, &(Callback){.evaluate = plugin->about.bind, .value = remembered});
  for (guint i = 0; call.warnings && i < call.warnings->len; i++)
    diagnostics_warn(problems, PROBLEM_NOTICE, NOWHERE, "%s", (char *)call.warnings->pdata[i]);
  if (!call.failure && binding && !value_equal(binding, remembered, LIKENESS_TYPED)) {
    value_replace(&root->row.bindings,
                  value_map_with(root->row.bindings, plugin->name, value_ref(binding)));
    note_project(executor, plugin, binding);
    journal_save_stack(executor->journal, root);
  }
  return g_steal_pointer(&call.failure);
}

const char *executor_bind(Executor *executor, Plugin *plugin, Diagnostics *problems) {
  gpointer refusal = NULL;
  if (plugin->about.bind && executor_asks_services(executor) &&
      !g_hash_table_lookup_extended(executor->bound, plugin, NULL, &refusal))
    g_hash_table_insert(executor->bound, plugin, refusal = ask(executor, plugin, problems));
  return refusal;
}

void executor_bind_new_stack(Executor *executor, Diagnostics *problems) {
  Host *host = executor->engine->host;
  const char *name = executor->engine->config.cloud_plugin;
  if (!name || executor->journal->root->saving.is_stored || !executor->kind->is_online ||
      !host_allows_plugin(host, name, NULL))
    return;
  g_autoptr(GError) error = NULL;
  Plugin *plugin = host_load(host, name, &error);
  const char *refusal = plugin ? executor_bind(executor, plugin, problems) : error->message;
  if (refusal)
    diagnostics_error(problems, PROBLEM_REFUSED, NOWHERE,
                      PROJECT_ID_PARAMETER " is the cloud's project, but %s", refusal);
}

const Value *executor_binding(const Executor *executor, const Plugin *plugin) {
  return value_lookup(executor->journal->root->row.bindings, plugin->name);
}

const Type *executor_type_of(Executor *executor, const ResourceRow *row, Diagnostics *problems) {
  g_autoptr(GError) error = NULL;
  const Type *type =
      host_stored_type(executor->engine->host, row->plugin, row->implementation, &error);
  if (!type)
    diagnostics_error(problems, PROBLEM_PLUGIN, NOWHERE, "it is a %s, but %s",
                      value_text(row->implementation), error->message);
  const char *refusal = type ? executor_bind(executor, type->plugin, problems) : NULL;
  if (refusal)
    diagnostics_error(problems, PROBLEM_REFUSED, NOWHERE, "%s", refusal);
  return refusal ? NULL : type;
}

void executor_init_call(const Executor *executor, ResourceCall *call, const Type *type,
                        const ResourceRow *row, Problem problem) {
  resource_call_init(call, &executor->engine->config.settings, type, row, problem);
  const Value *folder = executor->config.folder;
  resource_call_give(call, HEARTH_FIELD_FOLDER,
                     folder ? folder : executor->journal->root->row.folder);
  call->call.binding = executor_binding(executor, type->plugin);
}

static void tell_wait(Task *task) {
  Instance *instance = task->instance;
  if (value_equal(instance->row.status_reason, task->call.waiting_for, LIKENESS_TYPED))
    return;
  transition_wait(task->executor->journal, instance, task->call.waiting_for);
  executor_announce(task->executor, instance, NULL);
}

Task *executor_new_task(Executor *executor, const Type *type, const ResourceRow *row,
                        TypeCallback *callback) {
  Task *task = g_new0(Task, 1);
  task->callback = executor_stand_ins(executor) ? stand_in : callback;
  task->executor = executor;
  task->tell_wait = tell_wait;
  executor_init_call(executor, &task->call, type, row, PROBLEM_FAILED);
  return task;
}
