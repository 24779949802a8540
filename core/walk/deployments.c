/* The members of a SoftwareDeploymentGroup or a StructuredDeploymentGroup: one for each server. */
#include "core/walk/containers.h"

#include "base/text.h"
#include "core/eval/attributes.h"
#include "core/host/guest_names.h"

static Value *properties_for(const Value *shared, const Value *server) {
  g_auto(Builder) properties = {0};
  for (size_t i = 0; i < shared->length; i++)
    if (!value_is_text(value_key(shared, i), "servers") && !value_is_absent(value_item(shared, i)))
      builder_put(&properties, value_key(shared, i), value_ref(value_item(shared, i)));
  builder_set(&properties, "server", value_ref(server));
  return builder_map(&properties);
}

static bool lay_out(Layout *layout, Visit *visit) {
  Work *work = &visit->work;
  const Value *shared = work->goal.row.properties, *servers = value_get(shared, "servers");
  if (!has_sound_batches(&work->goal.row)) /* a rollback's goal is a stored row */
    return diagnostics_error(work->problems, PROBLEM_FAILED, work->place, DAMAGED_ROW);
  g_autoptr(Value) type = value_string(value_get(shared, "input_key") ? STRUCTURED_DEPLOYMENT_TYPE
                                                                      : SOFTWARE_DEPLOYMENT_TYPE);
  g_auto(Builder) names = {0};
  g_auto(Builder) members = {0};
  g_auto(Builder) outputs = {0};
  for (size_t i = 0; i < servers->length; i++) {
    g_autoptr(Value) name =
        value_derived(text_plain(value_key(servers, i)),
                      value_is_secret(servers) ? servers : value_key(servers, i));
    const char *fault = member_name_fault(name);
    g_autofree char *shown = text_describe(name);
    if (fault)
      return diagnostics_error(work->problems, PROBLEM_PROPERTY, work->place,
                               "servers: the key %s %s", shown, fault);
    builder_put(
        &members, name,
        member_definition(type, properties_for(shared, value_item(servers, i)), NULL, NULL));
    builder_add(&names, value_ref(name));
  }
  layout_batches(layout, &work->goal, work->decision.kept, names.count);
  builder_set(&outputs, GROUP_MEMBERS, builder_list(&names));
  layout_members(layout, visit->node, &members, &outputs);
  return true;
}

const ContainerKind deployments_kind = {.lay_out = lay_out};
