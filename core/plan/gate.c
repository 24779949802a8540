#include "core/plan/gate.h"

#include "base/text.h"

enum {
  RULE_KNOWN = 1,       /* what is applied holds no unknown value */
  RULE_SETTLED = 2,     /* an interrupted create is recovered before any other step on it */
  RULE_IMMUTABLE = 4,   /* some properties never change */
  RULE_EXTERNAL = 8,    /* nor does an external_id */
  RULE_PROTECT = 16,    /* lifecycle.protect */
  RULE_RESTRICTED = 32, /* restricted_actions */
  RULE_APPROVED = 64,   /* the saved or confirmed plan */
  RULE_POLICIES = 128,
  RULE_PREVIEWED = 256, /* nothing is destroyed that the run's own preview did not show */
  RULE_MOVE = 512,      /* a move keeps the type, and displaces nothing that is protected */
  RULE_DISTINCT = 1024, /* an old instance is not deleted if a new one may be the same object */
};

typedef bool Situation(const Gate *gate, const Proposal *proposal);

static bool is_preview(const Gate *gate, G_GNUC_UNUSED const Proposal *proposal) {
  return !gate->applies;
}

static bool has_writer(const Gate *gate, G_GNUC_UNUSED const Proposal *proposal) {
  return gate->has_writer;
}

static bool is_uncertain(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal) {
  return !proposal->step->is_certain;
}

static bool is_uncertain_and_may_be_harmless(const Gate *gate, const Proposal *proposal) {
  return is_uncertain(gate, proposal) && !proposal->surely_wipes;
}

static bool is_rollback(const Gate *gate, G_GNUC_UNUSED const Proposal *proposal) {
  return gate->undo;
}

static bool undoes_replacement(const Gate *gate, const Proposal *proposal) {
  return gate->undo && proposal->goal && proposal->instance &&
         (undo_has_made(gate->undo, proposal->instance) || proposal->step->is_revival);
}

/* The replacement that this delete completes has already passed the gate. */
static bool ends_replacement(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal) {
  return proposal->step->is_replaced;
}

/* A plan cannot include the steps that finish an earlier attempt of the same operation. */
static bool finishes_own_work(const Gate *gate, const Proposal *proposal) {
  const Instance *instance = proposal->instance;
  return gate->first_id && proposal->goal && instance &&
         instance->row.status.phase != PHASE_COMPLETE &&
         (instance->row.id > gate->first_id ||
          (instance->child && proposal->step->action == ACTION_UPDATE));
}

static bool remakes_lost_object(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal) {
  return proposal->is_instance_gone && proposal->step->action == ACTION_CREATE;
}

static bool undoes_update(const Gate *gate, const Proposal *proposal) {
  return gate->undo && proposal->step->action == ACTION_UPDATE;
}

/* An import stores a nested stack whose parameters may still be unknown. */
static bool restores_stack(const Gate *gate, const Proposal *proposal) {
  return gate->undo && proposal->goal && proposal->goal->container;
}

static bool is_duplicate(const Gate *gate, G_GNUC_UNUSED const Proposal *proposal) {
  return gate->deletes_duplicates;
}

/* Every exemption from every rule. */
static const struct {
  Situation *holds;
  unsigned rules;
} exemptions[] = {
    {is_preview, RULE_KNOWN},
    {has_writer, RULE_SETTLED},
    {is_uncertain, RULE_EXTERNAL | RULE_RESTRICTED},
    {is_uncertain_and_may_be_harmless, RULE_PROTECT},
    {is_rollback, RULE_EXTERNAL | RULE_RESTRICTED | RULE_APPROVED | RULE_PREVIEWED | RULE_POLICIES |
                      RULE_MOVE | RULE_DISTINCT},
    {undoes_replacement, RULE_PROTECT},
    {undoes_update, RULE_PROTECT},
    {restores_stack, RULE_KNOWN},
    {ends_replacement, RULE_PROTECT | RULE_APPROVED | RULE_PREVIEWED | RULE_POLICIES},
    {finishes_own_work, RULE_APPROVED | RULE_PREVIEWED},
    {remakes_lost_object, RULE_APPROVED},
    {is_duplicate, RULE_SETTLED | RULE_PROTECT},
};

static bool says_protect(const ResourceRow *row) {
  return value_is_true(value_get(row->lifecycle, "protect"));
}

/* An owner whose replacement was allowed no longer protects its contents. */
static bool is_stack_protected(const Marks *marks, const Stack *stack) {
  const Instance *owner = stack->owner;
  return owner && ((says_protect(&owner->row) && !owner->row.retired &&
                    !marks_have(marks, owner, MARK_SUPERSEDED)) ||
                   is_stack_protected(marks, owner->stack));
}

/* One whose creation failed has nothing to protect. */
static bool is_protected(const Marks *marks, const Instance *instance) {
  return (says_protect(&instance->row) || is_stack_protected(marks, instance->stack)) &&
         instance_was_made(instance) && !instance->saving.is_removed && !instance->row.retired &&
         !marks_have(marks, instance, MARK_SPARE | MARK_SUPERSEDED);
}

static const Instance *find_protected(const Marks *marks, const Stack *stack) {
  const Instance *found = NULL;
  for (guint i = 0; !found && stack && i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    found = is_protected(marks, instance) ? instance : find_protected(marks, instance->child);
  }
  return found;
}

/* The new template decides for the resource itself, so one deployment can unprotect and replace
 * it. */
static bool is_goal_protected(const Proposal *proposal) {
  return says_protect(&proposal->goal->row) || is_stack_protected(NULL, proposal->stack);
}

G_GNUC_PRINTF(3, 4)
static void refuse(Diagnostics *problems, const Proposal *proposal, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diagnostics_add(problems,
                  diagnostic_new_valist(PROBLEM_REFUSED, proposal->place, format, arguments));
  va_end(arguments);
}

static void check_known(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal,
                        Diagnostics *problems) {
  const ResourceRow *row = proposal->goal ? &proposal->goal->row : NULL;
  if (row && (value_has_unknown(row->properties) || value_has_unknown(row->metadata) ||
              value_has_unknown(row->physical_id) || value_has_unknown(row->update_policy) ||
              value_has_unknown(row->deletion_policy)))
    refuse(problems, proposal, "it needs a value from a resource that has not been deployed");
}

static void check_settled(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  if (!proposal->instance || !instance_may_exist(proposal->instance) || gate->tolerates_interrupted)
    return;
  g_autofree char *path = instance_path(proposal->instance);
  g_autofree char *word = text_for_shell(path);
  diagnostics_error(problems, PROBLEM_INTERRUPTED, NOWHERE,
                    "its creation was interrupted, and that must be settled first; add --target %s",
                    word);
}

static void check_immutable(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal,
                            Diagnostics *problems) {
  if (proposal->forbidden)
    refuse(problems, proposal, "properties.%s cannot be changed", value_text(proposal->forbidden));
}

static void check_external(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal,
                           Diagnostics *problems) {
  if (proposal->step->action == ACTION_IMPORT && proposal->goal->row.external &&
      proposal->instance && proposal->instance->row.external)
    refuse(problems, proposal, "an external_id cannot be changed; give the resource another name");
}

static void check_protect(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  const Instance *instance = proposal->instance;
  Action action = proposal->step->action;
  if (action == ACTION_DELETE && is_protected(gate->marks, instance))
    refuse(problems, proposal,
           "it would be deleted, but is protected; deploy without its lifecycle.protect first");
  if (action == ACTION_UPDATE && proposal->surely_wipes && is_goal_protected(proposal))
    refuse(problems, proposal,
           "its update is destructive, but it is protected; remove lifecycle.protect from it, or "
           "from what holds it, to allow that");
  if (action != ACTION_REPLACE || !instance || !instance_was_made(instance))
    return;
  const Instance *inside = find_protected(gate->marks, instance->child);
  g_autofree char *path = inside ? instance_path(inside) : NULL;
  if (is_goal_protected(proposal))
    refuse(problems, proposal,
           "it would be replaced, but is protected; remove lifecycle.protect from it, or from what "
           "holds it, to allow that");
  else if (inside)
    refuse(problems, proposal,
           "it would be replaced, but holds %s, which is protected; deploy without its "
           "lifecycle.protect first",
           path);
}

static void check_move(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  const Step *step = proposal->step;
  if (!step->moved_from)
    return;
  const ResourceRow *moved = &proposal->instance->row;
  const Instance *displaced = stack_current(proposal->stack, proposal->goal->row.name);
  if (!goal_is_like(proposal->goal, moved))
    refuse(problems, proposal,
           "it is moved_from %s, which is a %s, and an object cannot change its type; remove "
           "moved_from to delete that one and create this",
           value_text(step->moved_from), value_text(moved->type));
  else if (displaced && is_protected(gate->marks, displaced) &&
           (says_protect(&displaced->row) || !displaced->child))
    refuse(problems, proposal,
           "it is moved_from %s, so what now has its name would be deleted, but that is protected",
           value_text(step->moved_from));
}

static void check_distinct(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal,
                           Diagnostics *problems) {
  if (!proposal->twin)
    return;
  const char *own = proposal->step->path;
  g_autofree char *path = instance_path(proposal->twin);
  if (g_str_equal(path, own))
    refuse(problems, proposal,
           "its replacement may be the same object, which would then be deleted; set "
           "lifecycle.delete_before_replace to true");
  else
    refuse(problems, proposal,
           "it would be deleted, but may be the same object as the new %s; if it was renamed, give "
           "that \"lifecycle: {moved_from: /%s}\", and else remove it in a deployment of its own",
           path, own);
}

static void check_restricted(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal,
                             Diagnostics *problems) {
  Action action = proposal->step->action;
  if ((action == ACTION_UPDATE || action == ACTION_REPLACE) &&
      registry_restricts(proposal->registry, proposal->goal->row.name, action_names[action]))
    refuse(problems, proposal, "this needs a step (%s) that restricted_actions forbids",
           action_names[action]);
}

/* Whether `now` departs from a known part of `planned`. A type's check may add keys once it knows
 * all of a value. */
static bool departs_from(const Value *planned, const Value *now) {
  if (value_is(planned, VALUE_UNKNOWN) || value_is(now, VALUE_UNKNOWN))
    return false;
  if (!value_has_unknown(planned) && !value_has_unknown(now))
    return !value_equal(planned, now, LIKENESS_TYPED) &&
           !(value_is_absent(planned) && value_is_absent(now));
  if (!planned || !now || now->kind != planned->kind)
    return true;
  for (size_t i = 0; i < planned->length; i++) {
    const Value *part = planned->kind == VALUE_MAP ? value_lookup(now, value_key(planned, i))
                        : i < now->length          ? value_item(now, i)
                                                   : NULL;
    if (departs_from(value_item(planned, i), part))
      return true;
  }
  return false;
}

/* An ignored property may come from the template or the object, depending on how an uncertain step
 * turns out. */
static void check_values(Plan *approved, const Proposal *proposal, Diagnostics *problems) {
  const Goal *goal = proposal->goal;
  const Value *now = goal->row.properties;
  g_autoptr(Value) planned =
      keep_ignored(goal->ignored, plan_properties(approved, proposal->step->path), now);
  for (size_t i = 0;
       value_is(planned, VALUE_MAP) && value_is(now, VALUE_MAP) && i < planned->length; i++)
    if (departs_from(value_item(planned, i), value_lookup(now, value_key(planned, i))))
      refuse(problems, proposal, "properties.%s is not what it was in the plan; preview again",
             value_text(value_key(planned, i)));
}

static const char *name_of_action(const Step *step) {
  return step->action == ACTION_UPDATE && step->is_destructive ? "destructive update"
                                                               : action_names[step->action];
}

static void check_approved(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  const Step *step = proposal->step;
  if (!gate->approved || step->action == ACTION_SAME)
    return;
  if (!plan_allows(gate->approved, step))
    refuse(problems, proposal, "this needs a step (%s) that was not in the plan; preview again",
           name_of_action(step));
  else if (proposal->goal && step->action != ACTION_IMPORT)
    check_values(gate->approved, proposal, problems);
}

static void check_previewed(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  const Step *step = proposal->step;
  if (gate->previewed && !problems->errors && step_destroys(step) &&
      !plan_allows(gate->previewed, step))
    refuse(problems, proposal,
           "this needs a step (%s) that the preview could not foresee; preview and deploy again",
           name_of_action(step));
}

/* Policies come last, and are not asked about a step that is already refused. */
static void check_policies(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  const ResourceRow *row = proposal->goal ? &proposal->goal->row : &proposal->instance->row;
  if (gate->policies && !problems->errors)
    policies_ask_resource(gate->policies, proposal->step, row, gate->applies, proposal->place,
                          problems);
}

static const struct {
  unsigned rule;
  void (*check)(const Gate *gate, const Proposal *proposal, Diagnostics *problems);
} rules[] = {
    {RULE_KNOWN, check_known},         {RULE_SETTLED, check_settled},
    {RULE_IMMUTABLE, check_immutable}, {RULE_EXTERNAL, check_external},
    {RULE_PROTECT, check_protect},     {RULE_RESTRICTED, check_restricted},
    {RULE_MOVE, check_move},           {RULE_DISTINCT, check_distinct},
    {RULE_APPROVED, check_approved},   {RULE_PREVIEWED, check_previewed},
    {RULE_POLICIES, check_policies},
};

/* A nested stack's Retain covers what it holds, unless the stack stays and only drops a
 * resource. */
static bool is_retained(const Gate *gate, const Instance *instance) {
  if (value_is_text(instance->row.deletion_policy, "Retain"))
    return true;
  const Instance *owner = instance->stack->owner;
  return owner && !marks_have(gate->marks, owner, MARK_WANTED) && is_retained(gate, owner);
}

/* An object that a create found and adopted may be deleted only after that create has succeeded for
 * good. */
bool gate_would_forget(const Gate *gate, const Instance *instance) {
  bool is_undone =
      !instance_was_made(instance) || (gate->undo && undo_has_made(gate->undo, instance));
  return instance->row.external || (instance->row.adopted && is_undone) ||
         is_retained(gate, instance);
}

Ruling gate_check(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  unsigned waived = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(exemptions); i++)
    if (exemptions[i].holds(gate, proposal))
      waived |= exemptions[i].rules;
  size_t earlier_errors = problems->errors;
  for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
    if (!(waived & rules[i].rule))
      rules[i].check(gate, proposal, problems);
  if (problems->errors > earlier_errors)
    return RULING_REFUSE;
  bool keeps_object =
      proposal->step->action == ACTION_DELETE && gate_would_forget(gate, proposal->instance);
  return keeps_object ? RULING_FORGET : RULING_ALLOW;
}

bool gate_would_refuse_deleting(const Gate *gate, const Instance *instance) {
  return is_protected(gate->marks, instance) || find_protected(gate->marks, instance->child);
}

bool gate_has_previewed_deleting(const Gate *gate, const char *path) {
  return !gate->previewed ||
         plan_allows(gate->previewed, &(Step){.path = (char *)path, .action = ACTION_DELETE});
}
