/* OS::Heat::ScalingPolicy. It only holds URLs; core/operations/scale.c acts on their signals. */
#include "core/guests/credential.h"
#include "core/guests/step.h"
#include "core/host/guest_names.h"

static void check_policy(HearthCall *call) {
  const Value *kind = step_property(call, "adjustment_type");
  if (!step_property(call, "min_adjustment_step") || value_has_unknown(kind) ||
      value_is_text(kind, "percent_change_in_capacity"))
    return;
  call->blamed = step_property(call, "min_adjustment_step");
  call_refuse(call, PROBLEM_PROPERTY, "min_adjustment_step is only for percent_change_in_capacity");
}

static void create_policy(HearthCall *call) {
  step_set_attribute(call, "alarm_url", NULL);
  if (!call->settings->signal_url) {
    call_warn(call,
              "without --signal-listen or --signal-url it has no URLs, and only \"hearth signal\" "
              "reaches it; to get them later, deploy with --replace");
  } else if (credential_issue(call)) {
    step_set_attribute(call, "alarm_url", credential_url(call, URL_SIGNAL));
    step_set_attribute(call, "signal_url", credential_url(call, URL_RESOURCE));
  }
}

static void update_policy(G_GNUC_UNUSED HearthCall *call) {}

const HearthType scaling_policy_type = {
    .size = sizeof(HearthType),
    .flags = HEARTH_TYPE_TRACELESS,
    .name = SCALING_POLICY_TYPE,
    .summary = "Changes the size of an AutoScalingGroup when it gets a signal",
    .schema =
        "properties:\n"
        "  auto_scaling_group_id: {type: string, required: true}\n"
        "  scaling_adjustment: {type: number, required: true, update: in_place}\n"
        "  adjustment_type:\n"
        "    type: string\n"
        "    required: true\n"
        "    update: in_place\n"
        "    constraints:\n"
        "      - allowed_values: [change_in_capacity, exact_capacity, percent_change_in_capacity]\n"
        "  cooldown: {description: Seconds; by default the group's., type: number, update: "
        "in_place}\n"
        "  min_adjustment_step: {type: integer, update: in_place, constraints: [range: {min: 0}]}\n"
        "attributes:\n"
        "  alarm_url: {description: A POST to it is a signal., stable: true}\n"
        "  signal_url: {description: The same in the form of Heat's own API., stable: true}\n",
    .check = check_policy,
    .create = create_policy,
    .update = update_policy,
};
