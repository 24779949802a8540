/* Loads from the store the state that the watch maintains. */
#include "core/watch/watcher.h"

#include "base/error.h"
#include "core/state/load.h"
#include "core/watch/intent.h"

bool is_at_revision(const StackRow *root, const StackRevision *revision) {
  return root->revision == revision->number &&
         value_equal(root->uuid, revision->uuid, LIKENESS_TYPED);
}

bool watch_check_revision(const Watch *watch, const StackRevision *revision, GError **error) {
  g_autoptr(Value) name = value_string(watch->request.stack);
  g_auto(StackRow) root = {0};
  return store_one(watch->engine->store, QUERY_ROOT_NAMED, 0, name, &root, error) &&
         (is_at_revision(&root, revision) || fail(error, ERROR_BUSY, "the stack is being changed"));
}

static void hear(void *watch, const char *path, const Value *version) {
  if (g_hash_table_contains(((Watch *)watch)->subjects, path))
    cache_notify(((Watch *)watch)->cache, path, version);
}

static void warn(void *data, const char *text) {
  const Watch *watch = data;
  watch->request.notice(watch->request.data, text);
}

static void add_to_listeners(gpointer path, gpointer data, gpointer listeners) {
  const Subject *subject = data;
  if (subject->type)
    listeners_add(listeners, subject->type, subject->physical_id, path);
}

/* The new listeners start before the old ones stop, so that no change is missed. */
void watch_listen(Watch *watch) {
  Listeners *old = watch->listeners;
  watch->listeners =
      listeners_new(&(ListenersConfig){&watch->engine->config.settings, hear, warn, watch});
  if (!watch->request.once)
    g_hash_table_foreach(watch->subjects, add_to_listeners, watch->listeners);
  listeners_start(watch->listeners);
  if (old) {
    listeners_poll(old, 0);
    listeners_free(old);
  }
}

typedef struct {
  Watch *watch;
  bool has_changed; /* in what there is to listen for */
} Enrolment;

static void enrol_instance(Enrolment *enrolment, const Instance *instance) {
  Watch *watch = enrolment->watch;
  const ResourceRow *row = &instance->row;
  if (!row->token || !value_is(row->physical_id, VALUE_STRING) || row->external)
    return;
  /* One that cannot be found is enrolled, so that reading it reports why. */
  const Type *type = host_stored_type(watch->engine->host, row->plugin, row->implementation, NULL);
  if (type && !type->api.read)
    return;
  g_autofree char *path = instance_path(instance);
  Subject *subject = subject_at(watch, path);
  subject->row_id = row->id;
  if (subject->type == type && value_equal(subject->physical_id, row->physical_id, LIKENESS_TYPED))
    return;
  subject->type = type;
  value_replace(&subject->physical_id, value_ref(row->physical_id));
  subject_suspect(watch, subject); /* nobody has been listening */
  enrolment->has_changed = true;
}

static void enrol_stack(Enrolment *enrolment, const Stack *stack) {
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    if (instance->row.retired)
      continue;
    if (instance->child)
      enrol_stack(enrolment, instance->child);
    else
      enrol_instance(enrolment, instance);
  }
}

static void lose_row(G_GNUC_UNUSED gpointer path, gpointer subject, G_GNUC_UNUSED gpointer data) {
  ((Subject *)subject)->row_id = 0;
}

static gboolean drop_if_gone(gpointer path, gpointer data, gpointer enrolment) {
  Watch *watch = ((Enrolment *)enrolment)->watch;
  const Subject *subject = data;
  if (subject->row_id || subject->health == HEALTH_PENDING)
    return false;
  cache_forget(watch->cache, path);
  g_hash_table_remove(watch->suspects, subject);
  g_hash_table_remove(watch->troubled, subject);
  ((Enrolment *)enrolment)->has_changed |= subject->type != NULL;
  return true;
}

bool watch_enrol(Watch *watch, GError **error) {
  Engine *engine = watch->engine;
  if (!store_begin(engine->store, false, error))
    return false;
  g_autoptr(Stack) root = stack_open(engine, watch->request.stack, error);
  if (!store_end(engine->store, root && stack_load(engine, root, error), error) || !root)
    return false;
  Enrolment enrolment = {watch, false};
  g_hash_table_foreach(watch->subjects, lose_row, NULL);
  enrol_stack(&enrolment, root);
  g_hash_table_foreach_remove(watch->subjects, drop_if_gone, &enrolment);
  if (enrolment.has_changed)
    watch_listen(watch);
  g_clear_pointer(&watch->preload.tree, stack_unref);
  watch->preload.tree = g_steal_pointer(&root);
  return true;
}

/* Every resource is read again, but known drift is not reported twice. */
static void start_afresh(gpointer path, gpointer data, gpointer watch) {
  Subject *subject = data;
  cache_forget(((Watch *)watch)->cache, path);
  if (subject->health == HEALTH_PENDING)
    subject_set_health(watch, subject, HEALTH_DRIFTED);
}

/* Otherwise the template causes the step, as with now() or random(). */
static bool is_stored_drift(const Step *step, const Intent *intent) {
  return step->action == ACTION_CREATE || intent->is_cut_short ||
         g_hash_table_contains(intent->unsettled, step->path);
}

/* After a complete deployment, a pending step may be drift that a refresh or a failed repair has
 * stored. After a partial one it may be something that the user left out, which a watch must not
 * apply. */
static void take_steps(Watch *watch, const Plan *plan, const Intent *intent) {
  g_auto(Builder) withheld = {0};
  g_auto(Builder) unstable = {0};
  for (guint i = 0; i < plan->steps->len; i++)
    if (!intent->is_whole)
      builder_set(&withheld, plan_step(plan, i)->path, NULL);
    else if (plan_step(plan, i)->is_certain && !is_stored_drift(plan_step(plan, i), intent))
      builder_set(&unstable, plan_step(plan, i)->path, NULL);
  value_replace(&watch->withheld, builder_map(&withheld));
  value_replace(&watch->unstable, builder_map(&unstable));
  for (guint i = 0; intent->is_whole && i < plan->steps->len; i++) {
    const Step *step = plan_step(plan, i);
    if (step->is_certain && step->action != ACTION_DELETE && is_stored_drift(step, intent))
      watch_note_drift(watch, subject_at(watch, step->path), HEALTH_PENDING,
                       step->action == ACTION_CREATE ? "it has vanished"
                                                     : "it was found changed by an earlier run",
                       NULL);
  }
}

static bool read_intent(Watch *watch, Intent *intent, GError **error) {
  g_autoptr(Stack) root = stack_open(watch->engine, watch->request.stack, error);
  if (root)
    watch->root_id = root->row.id;
  return root && intent_read(watch->engine->store, &root->row, intent, error);
}

bool watch_follow(Watch *watch, const StackRevision *revision, GError **error) {
  Request request = {.command = COMMAND_PREVIEW,
                     .trusts_state = true,
                     .tolerates_interrupted = true,
                     .stack = watch->request.stack,
                     .cancel = watch->request.stop,
                     .preload = &watch->preload};
  preload_clear(&watch->preload); /* so that the input's problems are reported anew */
  g_auto(Outcome) outcome = {0};
  g_autoptr(GError) cause = NULL;
  g_auto(Intent) intent = {0};
  diagnostics_clear(watch->engine->diagnostics);
  bool ok = operation_run(watch->engine, &request, &outcome, &cause) &&
            read_intent(watch, &intent, &cause);
  if (!watch_check_revision(watch, revision, error))
    return false;
  if (!ok)
    return fail(error, cause->code, "%s", cause->message);
  value_replace(&watch->revision.uuid, value_ref(revision->uuid));
  watch->revision.number = revision->number;
  g_hash_table_foreach(watch->subjects, start_afresh, watch);
  take_steps(watch, outcome.plan, &intent);
  if (!watch_enrol(watch, error))
    return false;
  watch_suspect_all(watch);
  return true;
}
