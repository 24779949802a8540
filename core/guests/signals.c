#include "core/guests/signals.h"

#include "base/error.h"
#include "base/text.h"
#include "core/guests/guests.h"
#include "core/guests/step.h"

enum { LONGEST_ID = 255, MOST_SIGNALS = 10000, MOST_BYTES = 64 << 20 }; /* for one resource */

enum { ID, STATUS, REASON, DATA, PARTS };
static const char *const heat_keys[] = {"id", "status", "reason", "data", NULL};
static const char *const aws_keys[] = {"UniqueId", "Status", "Reason", "Data", NULL};

static bool check_keys(const Value *given, bool is_aws, GError **error) {
  const char *const *keys = is_aws ? aws_keys : heat_keys;
  bool ok = value_is_absent(given)
                ? !is_aws
                : given->kind == VALUE_MAP && (!is_aws || given->length == PARTS);
  for (size_t i = 0; ok && i < value_count(given); i++)
    ok = text_index(keys, value_key(given, i)) >= 0;
  return ok || fail(error, ERROR_INVALID, "a signal is a map with %s of the keys %s, %s, %s and %s",
                    is_aws ? "all" : "any", keys[ID], keys[STATUS], keys[REASON], keys[DATA]);
}

Value *signal_normalise(const Value *given, size_t number, bool is_aws, GError **error) {
  const char *const *keys = is_aws ? aws_keys : heat_keys;
  g_autoptr(Value) defaults = value_map_of(
      "id", value_integer((int64_t)number), "status", value_string("SUCCESS"), "reason",
      value_string_take(g_strdup_printf("Signal %zu received", number)), "data", NULL, NULL);
  g_auto(Builder) parts = {0};
  for (size_t i = 0; i < PARTS; i++) {
    const Value *part =
        value_get(given, keys[i]) ? value_get(given, keys[i]) : value_item(defaults, i);
    builder_set(&parts, heat_keys[i], i == DATA ? value_ref(part) : text_plain(part));
  }
  g_autoptr(Value) signal = builder_map(&parts);
  const Value *id = value_item(signal, ID), *status = value_item(signal, STATUS);
  if (!value_is_text(status, "SUCCESS") && !value_is_text(status, "FAILURE"))
    return fail_null(error, ERROR_INVALID, "a signal's status is SUCCESS or FAILURE");
  if (id->length > LONGEST_ID || strlen(value_text(id)) < id->length)
    return fail_null(error, ERROR_INVALID, "a signal's id has at most %d bytes, and no NUL",
                     LONGEST_ID);
  return g_steal_pointer(&signal);
}

/* Marked secret, so that it is encrypted under a key: a guest may send a password. */
static bool put(Store *store, const ResourceRow *row, const Value *name, const Value *content,
                GError **error) {
  g_autoptr(Value) secret = value_with_secrecy(content, true);
  return store_put_message(store, (MessageKey){MESSAGE_SIGNAL, row->id, value_text(name), NULL},
                           secret, error);
}

/* Heat treats a body that is not JSON as a success, and badly quoted templates rely on that. One
 * that mentions FAILURE must still fail. */
static Value *interpret_text(const Value *text) {
  return strstr(value_text(text), "FAILURE")
             ? value_map_of("status", value_string("FAILURE"), "reason", value_ref(text), NULL)
             : value_empty_map();
}

static bool store_for_handle(Store *store, const ResourceRow *row, const Value *given, bool is_aws,
                             GError **error) {
  g_autoptr(Value) body =
      value_is(given, VALUE_STRING) && !is_aws ? interpret_text(given) : value_ref(given);
  int64_t count, bytes;
  if (!check_keys(body, is_aws, error) ||
      !store_measure_messages(store, row->id, &count, &bytes, error))
    return false;
  if (count >= MOST_SIGNALS || bytes >= MOST_BYTES)
    return fail(error, ERROR_LIMIT, "a handle holds at most %d signals, of %d MiB in all",
                MOST_SIGNALS, MOST_BYTES >> 20);
  g_autoptr(Value) signal = signal_normalise(body, count + 1, is_aws, error);
  return signal && put(store, row, value_get(signal, "id"), signal, error);
}

/* Only the first answer to a job counts. */
static bool store_result(Store *store, const ResourceRow *row, const Value *body, GError **error) {
  const Value *job = value_get(value_get(row->guest, "job"), "id");
  if (!value_is_absent(body) && body->kind != VALUE_MAP)
    return fail(error, ERROR_INVALID, "a deployment's result is a map, not %s", text_kind(body));
  if (!guest_has_pending_job(row))
    return fail(error, ERROR_REFUSED, "it is not waiting for a result");
  g_autoptr(Value) earlier = store_find_messages(
      store, (MessageKey){MESSAGE_SIGNAL, row->id, value_text(job), NULL}, error);
  if (value_count(earlier))
    return fail(error, ERROR_REFUSED, "it has been sent its result already");
  return earlier && put(store, row, job, value_is_absent(body) ? value_empty_map() : body, error);
}

/* The row is read in the transaction, so that no signal outlives it. */
static bool store_for_row(Store *store, int64_t resource_id, const Value *body, GError **error) {
  g_auto(ResourceRow) row = {0};
  if (!store_one(store, QUERY_RESOURCE, resource_id, NULL, &row, error))
    return false;
  const Value *takes = value_get(row.guest, "takes");
  if (value_is_text(takes, TAKES_RESULTS))
    return store_result(store, &row, body, error);
  return takes ? store_for_handle(store, &row, body, value_is_text(takes, TAKES_AWS_SIGNALS), error)
               : fail(error, ERROR_NOT_FOUND,
                      "it takes no signals; a wait condition's handle, a deployment and a scaling "
                      "policy do");
}

bool signal_store(Store *store, int64_t resource_id, const Value *body, GError **error) {
  return store_begin(store, true, error) &&
         store_end(store, store_for_row(store, resource_id, body, error), error);
}
