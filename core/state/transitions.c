#include "core/state/transitions.h"

#include "core/state/dependencies.h"

static bool is_live(const Instance *instance) { return !instance->saving.is_removed; }

static bool makes(Verb verb) { return verb == VERB_CREATE || verb == VERB_ADOPT; }

Instance *transition_add(Journal *journal, Stack *stack, const ResourceRow *wanted) {
  g_assert(!stack_current(stack, wanted->name));
  ResourceRow row = *wanted;
  row_retain(TABLE_RESOURCES, &row);
  row.id = journal_new_id(journal);
  row.stack_id = stack->row.id;
  row.created_at = now_milliseconds();
  return stack_add(stack, &row);
}

static void set_status(Journal *journal, Instance *instance, Status status, const Value *reason) {
  instance->row.status = status;
  value_replace(&instance->row.status_reason, value_ref(reason));
  if (!makes(status.verb))
    instance->row.updated_at = now_milliseconds();
  journal_save(journal, instance);
}

void transition_begin(Journal *journal, Instance *instance, Verb verb) {
  g_assert(is_live(instance));
  g_assert(verb != VERB_ROLLBACK && verb != VERB_CHECK);
  g_assert(!makes(verb) || !instance->saving.is_stored);
  g_assert(verb == VERB_DELETE || !instance->row.retired);
  set_status(journal, instance, (Status){verb, PHASE_IN_PROGRESS}, NULL);
}

static void advance(Journal *journal, Instance *instance, Phase phase, const Value *reason) {
  g_assert(is_live(instance));
  g_assert(instance->row.status.phase == PHASE_IN_PROGRESS);
  set_status(journal, instance, (Status){instance->row.status.verb, phase}, reason);
}

void transition_wait(Journal *journal, Instance *instance, const Value *reason) {
  advance(journal, instance, PHASE_IN_PROGRESS, reason);
}

void transition_complete(Journal *journal, Instance *instance, const Value *reason) {
  g_assert(!makes(instance->row.status.verb) || instance->row.physical_id);
  advance(journal, instance, PHASE_COMPLETE, reason);
}

void transition_fail(Journal *journal, Instance *instance, const Value *reason) {
  advance(journal, instance, PHASE_FAILED, reason);
}

void transition_amend(Journal *journal, Instance *instance, ResourceRow *next) {
  const ResourceRow *row = &instance->row;
  g_assert(is_live(instance));
  g_assert(next->id == row->id && next->stack_id == row->stack_id && next->name == row->name);
  g_assert(next->retired == row->retired);
  g_assert(status_is(next->status, row->status.verb, row->status.phase));
  /* New metadata in the template overrides what `hearth metadata --set` stored. */
  if (!value_equal(row->metadata, next->metadata, LIKENESS_TYPED)) {
    instance->drops_override = true;
    value_replace(&next->metadata_override, NULL);
  }
  journal_put(journal, instance, next);
}

void transition_retire(Journal *journal, Instance *instance) {
  g_assert(is_live(instance) && !instance->row.retired);
  if (!instance->row.physical_id) {
    journal_remove(journal, instance);
    return;
  }
  instance->row.retired = true;
  journal_save(journal, instance);
}

void transition_revive(Journal *journal, Instance *instance) {
  g_assert(is_live(instance) && instance->row.retired);
  g_assert(!stack_current(instance->stack, instance->row.name));
  instance->row.retired = false;
  journal_save(journal, instance);
}

void transition_move(Journal *journal, Instance *instance, Stack *stack, const Value *name) {
  g_assert(is_live(instance) && !stack->saving.is_removed);
  g_assert(!stack_current(stack, name));
  g_assert(!instance_holds(instance, stack));
  instance_relink(instance, stack, name);
  instance->row.retired = false;
  journal_save(journal, instance);
}

void transition_forget(Journal *journal, Instance *instance) {
  g_assert(is_live(instance));
  journal_remove(journal, instance);
}

static void mark_unstored(Instance *instance, G_GNUC_UNUSED void *data) {
  instance->saving.is_stored = false;
  if (instance->child)
    instance->child->saving.is_stored = false;
}

void transition_forget_deleted(Journal *journal, Instance *instance) {
  mark_unstored(instance, NULL);
  if (instance->child)
    stack_foreach(instance->child, mark_unstored, NULL);
  transition_forget(journal, instance);
}

static void splice(Value **ids, const Instance *owner, const ResourceRow *gone) {
  if (!dependencies_hold(*ids, gone->id))
    return;
  g_autoptr(Value) inherited = dependencies_union(gone->dependencies, gone->former_dependencies);
  g_autoptr(Value) all = dependencies_union(*ids, inherited);
  g_auto(Builder) kept = {0};
  for (size_t i = 0; i < all->length; i++)
    if (value_item(all, i)->as.integer != gone->id &&
        value_item(all, i)->as.integer != owner->row.id)
      builder_add(&kept, value_ref(value_item(all, i)));
  value_replace(ids, dependencies_from(&kept));
}

/* Those that depended on it now depend on what it did, so that the order of deletion holds. */
static void splice_out(Journal *journal, const Instance *gone) {
  for (guint i = 0; i < gone->stack->instances->len; i++) {
    Instance *other = stack_instance(gone->stack, i);
    if (other->saving.is_removed ||
        !(dependencies_hold(other->row.dependencies, gone->row.id) ||
          dependencies_hold(other->row.former_dependencies, gone->row.id)))
      continue;
    g_auto(ResourceRow) next = instance_draft(other);
    splice(&next.dependencies, other, &gone->row);
    splice(&next.former_dependencies, other, &gone->row);
    transition_amend(journal, other, &next);
  }
}

void transition_detach(Journal *journal, Instance *instance) {
  g_assert(is_live(instance));
  splice_out(journal, instance);
  value_replace(&instance->row.dependencies, NULL);
  value_replace(&instance->row.former_dependencies, NULL);
}

void transition_vanish(Journal *journal, Instance *instance) {
  splice_out(journal, instance);
  transition_forget(journal, instance);
}

void transition_set_unverified(Journal *journal, Instance *instance, bool is_unverified) {
  g_assert(is_live(instance));
  if (instance->row.unverified == is_unverified)
    return;
  instance->row.unverified = is_unverified;
  journal_save(journal, instance);
}
