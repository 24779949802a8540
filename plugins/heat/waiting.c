/* OS::Heat::Delay and OS::Heat::TestResource, whose only effect is to take time. */
#include "plugins/heat/types.h"

#include <math.h>

static double number(HearthCall *call, const char *name) {
  return heat_host->number(call, property(call, name));
}

/* Whether the time is over. If not, the callback returns, and is called again unless it failed. */
static bool has_waited(HearthCall *call, double seconds) {
  if (!(seconds > 0))
    return true;
  if (heat_host->cancelled(call))
    heat_host->fail(call, "it was cancelled while it waited");
  else if (isinf(seconds) || !heat_host->truth(call, heat_host->field(call, HEARTH_FIELD_WAITS)))
    heat_host->wait(call, seconds);
  else
    return true;
  return false;
}

static void delay(HearthCall *call, const char *action) {
  const HearthValue *actions = property(call, "actions");
  double jitter = number(call, "max_jitter") * number(call, "jitter_multiplier");
  for (size_t i = 0; i < heat_host->count(call, actions); i++)
    if (!g_strcmp0(heat_host->string(call, heat_host->item(call, actions, i), NULL), action))
      has_waited(call, number(call, "min_wait") + jitter * g_random_double());
}

static void create_delay(HearthCall *call) {
  heat_host->set(call, HEARTH_FIELD_REFERENCE, heat_host->field(call, HEARTH_FIELD_NAME));
  delay(call, "CREATE");
}

static void update_delay(G_GNUC_UNUSED HearthCall *call) {}

static void destroy_delay(HearthCall *call) { delay(call, "DELETE"); }

static void suspend_delay(HearthCall *call) { delay(call, "SUSPEND"); }

static void resume_delay(HearthCall *call) { delay(call, "RESUME"); }

#define NOT_NEGATIVE "type: number, update: in_place, constraints: [{range: {min: 0}}]"

const HearthType delay_type = {
    .size = sizeof delay_type,
    .nature = HEARTH_EFFECTFUL,
    .flags = HEARTH_TYPE_REPLACE_FAILED | HEARTH_TYPE_TRACELESS,
    .name = "OS::Heat::Delay",
    .summary = "Waits for min_wait seconds, and up to max_jitter * jitter_multiplier more",
    .schema = "properties:\n"
              "  min_wait: {default: 0, " NOT_NEGATIVE "}\n"
              "  max_jitter: {default: 0, " NOT_NEGATIVE "}\n"
              "  jitter_multiplier: {default: 1.0, " NOT_NEGATIVE "}\n"
              "  actions:\n"
              "    description: When to wait.\n"
              "    type: list\n"
              "    default: [CREATE]\n"
              "    update: in_place\n"
              "    constraints: [{allowed_values: [CREATE, DELETE, SUSPEND, RESUME]}]\n",
    .create = create_delay,
    .update = update_delay,
    .destroy = destroy_delay,
    .suspend = suspend_delay,
    .resume = resume_delay,
};

static double test_seconds(HearthCall *call, const char *action) {
  const HearthValue *own = heat_host->get(call, property(call, "action_wait_secs"), action);
  double seconds = heat_host->number(call, own ? own : property(call, "wait_secs"));
  return seconds < 0 ? INFINITY : seconds;
}

/* Heat spends the other two times on checking the properties and on reading the attribute. */
static void finish_test(HearthCall *call, double seconds) {
  seconds += fmax(number(call, "constraint_prop_secs"), 0);
  seconds += fmax(number(call, "attr_wait_secs"), 0);
  if (has_waited(call, seconds) && heat_host->truth(call, property(call, "fail")))
    heat_host->fail(call, "it failed, as its property \"fail\" asks");
}

static void store_value(HearthCall *call) {
  if (!heat_host->truth(call, property(call, "fail")))
    set_attribute(call, "output", property(call, "value"));
}

static void create_test(HearthCall *call) {
  store_value(call);
  finish_test(call, test_seconds(call, "create"));
}

static void plan_test(HearthCall *call) {
  const HearthValue *replaces = property(call, "update_replace");
  if (heat_host->kind(call, replaces) == HEARTH_UNKNOWN || heat_host->truth(call, replaces))
    heat_host->decide(call, "value", HEARTH_CHANGE_REPLACE);
}

/* As in Heat, only a new value that is not empty is stored, and takes time. */
static void update_test(HearthCall *call) {
  const HearthValue *value = property(call, "value");
  const HearthValue *old = heat_host->field(call, HEARTH_FIELD_OLD_PROPERTIES);
  bool is_new = heat_host->truth(call, value) &&
                !heat_host->equal(call, value, heat_host->get(call, old, "value"));
  if (is_new)
    store_value(call);
  finish_test(call, is_new ? test_seconds(call, "update") : 0);
}

static void destroy_test(HearthCall *call) { has_waited(call, test_seconds(call, "delete")); }

const HearthType test_resource_type = {
    .size = sizeof test_resource_type,
    .nature = HEARTH_EFFECTFUL,
    .flags = HEARTH_TYPE_REPLACE_FAILED | HEARTH_TYPE_TRACELESS,
    .name = "OS::Heat::TestResource",
    .summary = "Stores a string, and waits, fails or is replaced on request",
    .schema =
        "properties:\n"
        "  value: {type: string, default: test_string, update: in_place}\n"
        "  update_replace:\n"
        "    description: Whether a new value replaces the resource.\n"
        "    type: boolean\n"
        "    default: false\n"
        "    update: in_place\n"
        "  update_replace_value: {description: A change replaces it., type: string}\n"
        "  fail: {type: boolean, default: false, update: in_place}\n"
        "  wait_secs:\n"
        "    description: How long each action takes; forever if it is negative.\n"
        "    type: number\n"
        "    default: 0\n"
        "    update: in_place\n"
        "  action_wait_secs:\n"
        "    update: in_place\n"
        "    fields: {create: {type: number}, update: {type: number}, delete: {type: number}}\n"
        "  attr_wait_secs: {type: number, default: 0, update: in_place}\n"
        "  constraint_prop_secs: {type: number, default: 0, update: in_place}\n"
        "  client_name: {type: string, default: '', update: in_place}\n"
        "  entity_name: {type: string, default: '', update: in_place}\n"
        "attributes:\n"
        "  output: {description: The stored value.}\n",
    .plan = plan_test,
    .create = create_test,
    .update = update_test,
    .destroy = destroy_test,
};
