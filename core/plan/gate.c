#include "core/plan/gate.h"

enum {
  RULE_KNOWN = 1,       /* what is applied holds no unknown value */
  RULE_SETTLED = 2,     /* an interrupted create is settled before anything else is done to it */
  RULE_IMMUTABLE = 4,   /* some properties never change */
  RULE_EXTERNAL = 8,    /* nor does an external_id */
  RULE_PROTECT = 16,    /* lifecycle.protect */
  RULE_RESTRICTED = 32, /* restricted_actions */
  RULE_APPROVED = 64,   /* the saved or confirmed plan */
  RULE_POLICIES = 128,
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

static bool is_rollback(const Gate *gate, G_GNUC_UNUSED const Proposal *proposal) {
  return gate->undo;
}

static bool undoes_replacement(const Gate *gate, const Proposal *proposal) {
  return gate->undo && proposal->goal && proposal->instance &&
         (undo_has_made(gate->undo, proposal->instance) || proposal->step->is_revival);
}

/* The step that replaces it has passed the gate. */
static bool ends_replacement(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal) {
  return proposal->step->is_replaced;
}

/* No plan can have foreseen what an earlier attempt of the same operation left half done. */
static bool finishes_own_work(const Gate *gate, const Proposal *proposal) {
  const Instance *instance = proposal->instance;
  return gate->first_id && proposal->goal && instance &&
         instance->row.status.phase != PHASE_COMPLETE &&
         (instance->row.id > gate->first_id ||
          (instance->child && proposal->step->action == ACTION_UPDATE));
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
    {is_uncertain, RULE_EXTERNAL | RULE_PROTECT | RULE_RESTRICTED},
    {is_rollback, RULE_EXTERNAL | RULE_RESTRICTED | RULE_APPROVED | RULE_POLICIES},
    {undoes_replacement, RULE_PROTECT},
    {ends_replacement, RULE_PROTECT | RULE_APPROVED | RULE_POLICIES},
    {finishes_own_work, RULE_APPROVED},
    {is_duplicate, RULE_SETTLED | RULE_PROTECT},
};

static bool says_protect(const ResourceRow *row) {
  return value_is_true(value_get(row->lifecycle, "protect"));
}

/* An owner whose replacement has been allowed protects nothing any more. */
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

/* The template's word counts for the resource itself, so one deployment can unprotect and replace.
 */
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

static void check_settled(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal,
                          Diagnostics *problems) {
  if (!proposal->instance || !instance_may_exist(proposal->instance))
    return;
  g_autofree char *path = instance_path(proposal->instance);
  diagnostics_error(problems, PROBLEM_INTERRUPTED, NOWHERE,
                    "its creation was interrupted, and that must be settled first; add --target %s",
                    path);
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

static bool is_restricted(const Proposal *proposal, Action action) {
  return (action == ACTION_UPDATE || action == ACTION_REPLACE) &&
         registry_restricts(proposal->registry, proposal->goal->row.name, action_names[action]);
}

static void check_restricted(G_GNUC_UNUSED const Gate *gate, const Proposal *proposal,
                             Diagnostics *problems) {
  if (is_restricted(proposal, proposal->step->action))
    refuse(problems, proposal, "this needs a step (%s) that restricted_actions forbids",
           action_names[proposal->step->action]);
}

static void check_approved(const Gate *gate, const Proposal *proposal, Diagnostics *problems) {
  const Step *step = proposal->step;
  if (gate->approved && step->action != ACTION_SAME &&
      !plan_allows(gate->approved, step->path, step->action))
    refuse(problems, proposal, "this needs a step (%s) that was not in the plan; preview again",
           action_names[step->action]);
}

/* Policies come last, and are spared a step that is refused anyway. */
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
    {RULE_APPROVED, check_approved},   {RULE_POLICIES, check_policies},
};

/* A nested stack's Retain covers what it holds, unless the stack stays and only drops a resource.
 */
static bool is_retained(const Gate *gate, const Instance *instance) {
  if (value_is_text(instance->row.deletion_policy, "Retain"))
    return true;
  const Instance *owner = instance->stack->owner;
  return owner && !marks_have(gate->marks, owner, MARK_WANTED) && is_retained(gate, owner);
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
  bool keeps_object = proposal->step->action == ACTION_DELETE &&
                      (proposal->instance->row.external || is_retained(gate, proposal->instance));
  return keeps_object ? RULING_FORGET : RULING_ALLOW;
}

bool gate_would_refuse_replacing(const Proposal *proposal) {
  return is_goal_protected(proposal) || is_restricted(proposal, ACTION_REPLACE);
}

bool gate_would_refuse_deleting(const Gate *gate, const Instance *instance) {
  return is_protected(gate->marks, instance) || find_protected(gate->marks, instance->child);
}
