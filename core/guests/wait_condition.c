/* Wait conditions: a step that lasts until their handle has enough signals. */
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "core/guests/inherit.h"
#include "core/guests/step.h"
#include "core/guests/swift.h"

#include <inttypes.h>

/* Heat's types have lowercase property names, and the AWS type capitalised ones. */
static const Value *setting(const HearthCall *call, const char *name, const char *aws_name) {
  return step_property(call, step_property(call, name) ? name : aws_name);
}

/* As in Heat, the handle must be in the same stack. */
static Value *find_handle(Task *task, const void *reference, GError **error) {
  const Stack *stack = task->instance->stack;
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *each = stack_instance(stack, i);
    const ResourceRow *row = &each->row;
    const Value *takes = value_get(row->guest, "takes");
    if (takes && !value_is_text(takes, TAKES_RESULTS) && !each->saving.is_removed &&
        value_equal(row->reference ? row->reference : row->physical_id, reference, LIKENESS_TYPED))
      return value_map_of("id", value_integer(row->id), "name", value_ref(row->name), "mailbox",
                          value_ref(value_get(row->guest, "mailbox")), "points_at_heat",
                          value_boolean(guest_points_at_heat(row)), NULL);
  }
  g_autofree char *shown = text_describe(reference);
  return fail_null(error, ERROR_INVALID, "%s is no wait condition handle of this stack", shown);
}

/* A signal replaces an earlier one with its id. */
static void add_from_swift(HearthCall *call, const Value *mailbox, Value **signals) {
  const Value *texts = swift_read(call, mailbox, NULL);
  for (size_t i = 0; i < value_count(texts) && !call->failure; i++) {
    const Value *text = value_item(texts, i);
    g_autoptr(GError) error = NULL;
    g_autoptr(Value) body =
        text->length ? json_parse(value_text(text), text->length, &call->settings->limits, &error)
                     : NULL;
    Value *signal = error ? NULL : signal_normalise(body, value_count(*signals) + 1, false, &error);
    if (signal)
      value_replace(signals, value_map_with(*signals, value_get(signal, "id"), signal));
    else
      call_refuse(call, PROBLEM_FAILED, "a signal in Swift cannot be read: %s", error->message);
  }
}

static Value *gather(HearthCall *call) {
  if (!step_kept(call, "handle"))
    step_keep(call, "handle",
              value_ref(step_ask_engine(call, find_handle, setting(call, "handle", "Handle"))));
  const Value *handle = step_kept(call, "handle");
  const Value *stored =
      handle ? step_read_signals(call, value_get(handle, "id")->as.integer) : NULL;
  g_auto(Builder) all = {0};
  builder_extend(&all, step_kept(call, "earlier_signals"));
  builder_extend(&all, stored);
  Value *signals = stored ? builder_map(&all) : NULL;
  if (signals && !value_is_absent(value_get(handle, "mailbox")))
    add_from_swift(call, value_get(handle, "mailbox"), &signals);
  return signals;
}

/* The reasons, joined by semicolons as in Heat. NULL if no signal has that status. */
static char *join_reasons(const Value *signals, const char *status) {
  const size_t longest = 2000;
  GString *text = NULL;
  for (size_t i = 0; i < signals->length && !(text && text->len > longest); i++) {
    const Value *signal = value_item(signals, i);
    if (!value_is_text(value_get(signal, "status"), status))
      continue;
    g_autofree char *start =
        g_utf8_make_valid(value_text(value_get(signal, "reason")),
                          (gssize)MIN(value_get(signal, "reason")->length, longest));
    text = g_string_append(text ? g_string_append_c(text, ';') : g_string_new(NULL), start);
  }
  return text ? g_string_free(text, false) : NULL;
}

static void set_data(HearthCall *call, const Value *signals) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < signals->length; i++)
    builder_put(&entries, value_key(signals, i),
                value_ref(value_get(value_item(signals, i), "data")));
  g_autoptr(Value) data = builder_map(&entries);
  g_autoptr(GString) text = g_string_new(NULL);
  json_append(text, data, JSON_SPACED | JSON_ASCII);
  step_set_attribute(call, step_property(call, "handle") ? "data" : "Data",
                     value_string_from(text));
}

static void await_signals(HearthCall *call) {
  g_autoptr(Value) signals = gather(call);
  if (call->failure)
    return;
  int64_t wanted = setting(call, "count", "Count")->as.integer;
  double timeout = value_to_double(setting(call, "timeout", "Timeout"));
  g_autofree char *failures = join_reasons(signals, "FAILURE");
  set_data(call, signals);
  if (failures) {
    call_refuse(call, PROBLEM_FAILED, "WaitConditionFailure: %s", failures);
  } else if (signals->length < wanted &&
             value_is_true(value_get(step_kept(call, "handle"), "points_at_heat"))) {
    call_refuse(call, PROBLEM_FAILED,
                "its handle's URL still leads to Heat; give it a new handle with --replace");
  } else if (signals->length < wanted && step_seconds(call) > timeout) {
    g_autofree char *reasons = join_reasons(signals, "SUCCESS");
    call_refuse(
        call, PROBLEM_FAILED, "WaitConditionTimeout: %zu of %" PRId64 " received in %g s%s%s",
        value_count(signals), wanted, timeout, reasons ? " - " : "", reasons ? reasons : "");
  } else if (signals->length < wanted) {
    step_wait(call, value_string_take(
                        g_strdup_printf("waiting for signals to %s: %zu of %" PRId64 " received",
                                        value_text(value_get(step_kept(call, "handle"), "name")),
                                        value_count(signals), wanted)));
  }
}

#define WAIT_CONDITION(type_name, text, handle, timeout, count, data)                              \
  {                                                                                                \
    .size = sizeof(HearthType), .flags = HEARTH_TYPE_TRACELESS, .name = (type_name),               \
    .summary = (text),                                                                             \
    .schema = "properties:\n"                                                                      \
              "  " handle ": {description: A handle's reference., type: string, required: true}\n" \
              "  " timeout                                                                         \
              ": {type: number, required: true, constraints: [range: {min: 1, max: 43200}]}\n"     \
              "  " count                                                                           \
              ": {type: integer, default: 1, update: in_place, constraints: [range: {min: 1}]}\n"  \
              "attributes:\n"                                                                      \
              "  " data ": {description: JSON text that maps the signals' ids to their data.}\n",  \
    .create = await_signals, .update = await_signals                                               \
  }

const HearthType wait_condition_type =
    WAIT_CONDITION("OS::Heat::WaitCondition", "Waits for signals to a handle", "handle", "timeout",
                   "count", "data");
const HearthType swift_signal_type =
    WAIT_CONDITION("OS::Heat::SwiftSignal", "Waits for signals to a SwiftSignalHandle", "handle",
                   "timeout", "count", "data");
const HearthType aws_wait_condition_type =
    WAIT_CONDITION("AWS::CloudFormation::WaitCondition", "Waits for cfn-signal", "Handle",
                   "Timeout", "Count", "Data");
