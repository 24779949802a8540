#include "core/walk/hooks.h"

#include "base/text.h"
#include "core/guests/pauses.h"

typedef struct {
  Executor *executor;
  Value *record;
  Status status; /* of its events */
  AfterHook *then;
  void *data;
} Pause;

static const char *text_of(const Pause *pause, const char *key) {
  return value_text(value_get(pause->record, key));
}

/* Takes `text`. The words are Heat's, which its clients look for. */
static void add_event(const Pause *pause, char *text) {
  g_autoptr(Value) reason = value_string_take(text);
  journal_event(pause->executor->journal, text_of(pause, "path"), pause->status, reason);
}

/* `error` is nullable. */
static void end_pause(Pause *pause, Result result, const GError *error) {
  g_autoptr(Diagnostics) problems = diagnostics_new();
  if (error)
    diagnostics_error(problems, PROBLEM_FAILED, NOWHERE, "%s", error->message);
  executor_report(pause->executor, problems, text_of(pause, "path"));
  pause->then(pause->data, error ? RESULT_FAILED : result);
  value_unref(pause->record);
  g_free(pause);
}

static void poll_record(void *data) {
  const double seconds = 0.2;
  Pause *pause = data;
  const Journal *journal = pause->executor->journal;
  g_autoptr(GError) error = NULL;
  bool is_paused = false;
  if (scheduler_is_stopping(pause->executor->scheduler)) {
    pause_remove(journal->store, journal->root->row.id, pause->record, NULL);
    end_pause(pause, RESULT_SKIPPED, NULL);
  } else if (!pause_is_stored(journal->store, journal->root->row.id, pause->record, &is_paused,
                              &error)) {
    end_pause(pause, RESULT_FAILED, error);
  } else if (is_paused) {
    scheduler_pause(pause->executor->scheduler, seconds, poll_record, pause);
  } else {
    add_event(pause, g_strdup_printf("Hook %s is cleared", text_of(pause, "hook")));
    end_pause(pause, RESULT_DONE, NULL);
  }
}

/* `row` gives the resource's name, type and status. */
static void pause_at(Run *run, const Stack *stack, const ResourceRow *row, Hook hook,
                     AfterHook *then, void *data) {
  Executor *executor = &run->executor;
  Journal *journal = executor->journal;
  if (executor->kind->is_tentative) {
    scheduler_stop(executor->scheduler);
    then(data, RESULT_SKIPPED);
    return;
  }
  g_autofree char *outer = stack->owner ? instance_path(stack->owner) : NULL;
  g_autofree char *verb = g_ascii_strup(strchr(hook_names[hook], '-') + 1, -1);
  Pause *pause = g_new(Pause, 1);
  *pause = (Pause){executor,
                   value_map_of("hook", value_string(hook_names[hook]), "path",
                                value_string_take(path_join(outer, row->name)), "deployment",
                                value_integer(journal->deployment.id), NULL),
                   row->status, then, data};
  g_autoptr(GError) error = NULL;
  if (!journal_commit(journal) ||
      !pause_store(journal->store, journal->root->row.id, pause->record, &error)) {
    end_pause(pause, RESULT_FAILED, error ? error : journal->error);
    return;
  }
  add_event(pause, g_strdup_printf("%s paused until Hook %s is cleared", verb, hook_names[hook]));
  g_autofree char *path =
      g_strconcat(value_text(journal->root->row.name), "/", text_of(pause, "path"), NULL);
  g_autofree char *word = text_for_shell(path);
  observer_notify(executor->config.observer,
                  "Paused at a hook. To go on, run: hearth signal %s --clear-hook %s", word,
                  hook_names[hook]);
  poll_record(pause);
}

static bool heeds_hooks(const Run *run) {
  return run_applies(run) && !run->gate.undo && !executor_stand_ins(&run->executor);
}

static bool is_due(const Node *node, Hook hook) {
  return !(node->passed_hooks & (1U << hook)) &&
         registry_has_hook(&node->walk->registry, node->definition->name, hook);
}

/* Whether anything changes inside a nested stack shows only later, so it always counts as updated.
 */
Hook node_next_hook(const Node *node, HookSide side) {
  if (!node->walk->registry.resources->length || !node->is_selected ||
      !heeds_hooks(node->walk->run))
    return HOOK_NONE;
  bool creates = node->action == ACTION_CREATE || node->action == ACTION_REPLACE;
  bool updates = node->action == ACTION_UPDATE || (node->action == ACTION_SAME && node->container);
  if (side == HOOKS_AFTER)
    return creates && is_due(node, HOOK_POST_CREATE)   ? HOOK_POST_CREATE
           : updates && is_due(node, HOOK_POST_UPDATE) ? HOOK_POST_UPDATE
                                                       : HOOK_NONE;
  if ((updates || node->action == ACTION_REPLACE) && is_due(node, HOOK_PRE_UPDATE))
    return HOOK_PRE_UPDATE;
  return creates && is_due(node, HOOK_PRE_CREATE) ? HOOK_PRE_CREATE : HOOK_NONE;
}

void node_pause_at(Node *node, Hook hook, AfterHook *then) {
  const Instance *current = hook == HOOK_PRE_CREATE ? NULL : node_current(node);
  ResourceRow row = {.name = (Value *)node->definition->name,
                     .type = (Value *)node->definition->type,
                     .status = current ? current->row.status : (Status){VERB_INIT, PHASE_COMPLETE}};
  node->passed_hooks |= 1U << hook;
  walk_mark_busy(node->walk);
  pause_at(node->walk->run, node->walk->stack, &row, hook, then, node);
}

Value *node_delete_hooks(const Node *node) {
  static const Hook hooks[] = {HOOK_PRE_DELETE, HOOK_POST_DELETE};
  g_auto(Builder) names = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(hooks); i++)
    if (registry_has_hook(&node->walk->registry, node->definition->name, hooks[i]))
      builder_add(&names, value_string(hook_names[hooks[i]]));
  return names.count ? builder_list(&names) : NULL;
}

bool instance_has_hook(const Run *run, const Instance *instance, Hook hook) {
  const Value *names = value_get(instance->row.lifecycle, "hooks");
  for (size_t i = 0; i < value_count(names); i++)
    if (value_is_text(value_item(names, i), hook_names[hook]))
      return heeds_hooks(run);
  return false;
}

void instance_pause_at(Run *run, const Instance *instance, Hook hook, AfterHook *then, void *data) {
  pause_at(run, instance->stack, &instance->row, hook, then, data);
}
