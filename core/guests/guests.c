#include "core/guests/guests.h"

#include "core/guests/derived_config.h"
#include "core/guests/step.h"
#include "core/guests/swift.h"
#include "core/host/guest_names.h"

const HearthPlugin *guest_types_init(G_GNUC_UNUSED const HearthHost *host) {
  static const HearthType *const types[] = {
      &wait_condition_type,     &wait_handle_type,         &update_wait_handle_type,
      &aws_wait_condition_type, &aws_wait_handle_type,     &swift_signal_type,
      &swift_handle_type,       &software_deployment_type, &structured_deployment_type,
      &deployed_server_type,    &scaling_policy_type,      NULL};
  static const HearthPlugin plugin = {
      .size = sizeof plugin,
      .abi_major = HEARTH_ABI_MAJOR,
      .threading = HEARTH_PARALLEL,
      .name = GUESTS_PLUGIN,
      .summary = "Wait conditions, software deployments and scaling policies",
      .types = types};
  return &plugin;
}

typedef enum { NEEDS_NOTHING, NEEDS_LISTENER, NEEDS_SWIFT } Need;

static bool is_a(const ResourceRow *row, const HearthType *type) {
  return value_is_text(row->implementation, type->name);
}

static Need need_of_transport(const Value *name) {
  if (!value_is(name, VALUE_STRING) || value_is_text(name, "NO_SIGNAL"))
    return NEEDS_NOTHING;
  return strstr(value_text(name), "TEMP_URL") ? NEEDS_SWIFT : NEEDS_LISTENER;
}

static Need need_of_deployment(const ResourceRow *row, const Instance *kept, Verb verb) {
  g_autofree char *action = g_strndup(status_name((Status){verb, PHASE_FAILED}),
                                      strcspn(status_name((Status){verb, PHASE_FAILED}), "_"));
  const Value *guest = kept ? kept->row.guest : NULL;
  bool runs = config_runs_at(value_get(guest, "source"), row->properties, action) ||
              (verb == VERB_UPDATE && kept && guest_has_pending_job(&kept->row));
  return runs ? need_of_transport(value_get(row->properties, "signal_transport")) : NEEDS_NOTHING;
}

/* A wait condition needs what its handle does. */
static Need need_of_handle(const ResourceRow *row) {
  if (is_a(row, &aws_wait_handle_type) || is_a(row, &update_wait_handle_type))
    return NEEDS_LISTENER;
  if (is_a(row, &swift_handle_type))
    return NEEDS_SWIFT;
  return is_a(row, &wait_handle_type)
             ? need_of_transport(value_get(row->properties, "signal_transport"))
             : NEEDS_NOTHING;
}

static Need need_of_condition(const ResourceRow *row, const Stack *stack) {
  const Value *handle =
      value_get(row->properties, is_a(row, &wait_condition_type) ? "handle" : "Handle");
  for (guint i = 0; value_is(handle, VALUE_STRING) && i < stack->instances->len; i++) {
    const ResourceRow *other = &stack_instance(stack, i)->row;
    if (value_equal(other->reference ? other->reference : other->physical_id, handle,
                    LIKENESS_TYPED))
      return need_of_handle(other);
  }
  return NEEDS_NOTHING;
}

static Need need_of(const GuestStep *step) {
  const ResourceRow *row = step->row;
  if (row->plugin || !row->implementation)
    return NEEDS_NOTHING;
  if (is_deployment_type(row->implementation))
    return need_of_deployment(row, step->kept, step->verb);
  if (step->verb != VERB_CREATE && step->verb != VERB_UPDATE)
    return NEEDS_NOTHING;
  if (is_a(row, &wait_condition_type) || is_a(row, &aws_wait_condition_type))
    return need_of_condition(row, step->stack);
  const Value *transport = value_get(row->properties, "software_config_transport");
  const Value *earlier =
      step->kept ? value_get(step->kept->row.properties, "software_config_transport") : NULL;
  if (is_a(row, &deployed_server_type))
    return value_equal(transport, earlier, LIKENESS_TYPED) ? NEEDS_NOTHING
                                                           : need_of_transport(transport);
  return step->kept ? NEEDS_NOTHING : need_of_handle(row);
}

static bool lacks_listener(const Executor *executor) {
  return executor_asks_services(executor) && !executor->config.is_dry_run &&
         !executor->engine->config.settings.signal_url;
}

const char *guest_check_policy_url(const Executor *executor, const ResourceRow *row) {
  return !(row && row->physical_id) && lacks_listener(executor) ? NO_LISTENER : NULL;
}

void guest_check_step(Executor *executor, const GuestStep *step, Place place,
                      Diagnostics *problems) {
  Need need = executor_asks_services(executor) ? need_of(step) : NEEDS_NOTHING;
  g_autoptr(GError) error = NULL;
  if (need == NEEDS_LISTENER && lacks_listener(executor))
    diagnostics_error(problems, PROBLEM_REFUSED, place, NO_LISTENER);
  if (need == NEEDS_SWIFT && !swift_plugin(executor, problems, &error))
    diagnostics_error(problems, PROBLEM_REFUSED, place, "it needs Swift, but %s", error->message);
}
