#include "core/takeover/release.h"

#include "base/error.h"
#include "base/text.h"
#include "core/takeover/heat_stack.h"
#include "core/takeover/retaining.h"

enum { MOST_AT_ONCE = 8, PAUSE_MICROSECONDS = 500000 };

typedef enum { STAGE_HELD, STAGE_BUSY, STAGE_RETAINING, STAGE_GONE } Stage;

/* A stack as Heat shows it now. */
typedef struct {
  Stage stage;
  Value *shown, *document, *resources;
} Observed;

static void observed_clear(Observed *observed) {
  value_unref(observed->shown);
  value_unref(observed->document);
  value_unref(observed->resources);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Observed, observed_clear)

static bool fail_as_heat_did(const Observed *observed, GError **error) {
  return fail(error, ERROR_FAILED, "the stack %s is %s in Heat: %s",
              text_at_key(observed->shown, "stack_name"),
              text_at_key(observed->shown, "stack_status"),
              text_at_key(observed->shown, "stack_status_reason"));
}

/* Anything that Heat has created since the import would be left unmanaged. */
static bool check_unchanged(const Observed *observed, const Value *stack, GError **error) {
  const Value *imported = value_get(stack, "resources");
  g_autoptr(Value) ids = heat_physical_ids(observed->resources);
  bool is_same = is_retaining_template(observed->document) ||
                 (ids->length == value_count(imported) &&
                  g_str_equal(text_at_key(observed->shown, "updated_time"),
                              text_at_key(stack, "updated_time")));
  for (size_t i = 0; is_same && i < ids->length; i++)
    is_same =
        value_equal(value_item(ids, i), value_lookup(imported, value_key(ids, i)), LIKENESS_TYPED);
  return is_same || fail(error, ERROR_REFUSED,
                         "Heat has changed the stack %s since the import; \"hearth forget\" it, "
                         "and import it again",
                         text_at_key(stack, "name"));
}

static bool observe(Observed *observed, const HeatApi *api, const Value *stack, GError **error) {
  g_autoptr(Value) answer =
      heat_send(api, "GET", heat_path(stack, NULL, "?resolve_outputs=false"), NULL, error);
  observed->shown = value_ref(value_get(answer, "stack"));
  const char *status = text_at_key(observed->shown, "stack_status");
  observed->stage = value_is(answer, VALUE_NULL) || g_str_equal(status, "DELETE_COMPLETE")
                        ? STAGE_GONE
                    : g_str_has_suffix(status, "_IN_PROGRESS") ? STAGE_BUSY
                                                               : STAGE_HELD;
  if (!answer || observed->stage != STAGE_HELD)
    return answer;
  if (g_str_has_prefix(status, "DELETE"))
    return fail_as_heat_did(observed, error);
  if (!(observed->document = heat_get(api, heat_path(stack, NULL, "/template"), NULL, error)) ||
      !(observed->resources =
            heat_get(api, heat_path(stack, NULL, "/resources"), "resources", error)))
    return false;
  /* Heat fails a stack at the first failure, while other resources may still be in progress. */
  for (size_t i = 0; i < value_count(observed->resources); i++)
    if (heat_status_is(value_item(observed->resources, i), "resource_status", "_IN_PROGRESS"))
      observed->stage = STAGE_BUSY;
  if (g_str_equal(status, "UPDATE_COMPLETE") &&
      retains_all(observed->document, observed->resources))
    observed->stage = STAGE_RETAINING;
  return check_unchanged(observed, stack, error);
}

/* Heat validates an update as it previews it. */
static bool preview_update(const HeatApi *api, const Value *stack, const Observed *observed,
                           GError **error) {
  Value *body = retaining_update(api, stack, observed->resources, false, error);
  g_autoptr(Value) preview =
      body ? heat_send(api, "PATCH", heat_path(stack, NULL, "/preview"), body, error) : NULL;
  const Value *replaced = value_get(value_get(preview, "resource_changes"), "replaced");
  if (value_count(replaced))
    return fail(error, ERROR_REFUSED, "Heat would replace %s of the stack %s in any update",
                text_at_key(value_item(replaced, 0), "resource_name"), text_at_key(stack, "name"));
  return preview;
}

bool release_rehearse(const HeatApi *api, const Value *stacks, GError **error) {
  for (size_t i = 0; i < stacks->length; i++) {
    const Value *stack = value_item(stacks, i);
    g_auto(Observed) observed = {0};
    if (!observe(&observed, api, stack, error) ||
        (observed.stage == STAGE_HELD && !preview_update(api, stack, &observed, error)))
      return false;
  }
  return true;
}

typedef struct Member {
  const Value *stack;
  struct Member *outer; /* NULL at the root */
  size_t inner_left;    /* its nested stacks that Heat still has */
  Value *failed;        /* a map: the resources whose update has failed so far */
  bool has_updated, has_deleted, is_gone;
} Member;

static Member *list_members(const Value *stacks) {
  Member *members = g_new0(Member, stacks->length);
  g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < stacks->length; i++) {
    const char *path = text_at_key(value_item(stacks, i), "path"), *slash = strrchr(path, '/');
    g_autofree char *outer = g_strndup(path, slash ? slash - path : 0);
    members[i] =
        (Member){.stack = value_item(stacks, i), .outer = g_hash_table_lookup(by_path, outer)};
    if (members[i].outer)
      members[i].outer->inner_left++;
    g_hash_table_insert(by_path, (gpointer)path, &members[i]);
  }
  return members;
}

/* An alarm would make Heat scale the group up again. Heat does not scale an unhealthy group. */
static bool stop_scaling(const HeatApi *api, const Member *group, GError **error) {
  const char *path = text_at_key(group->stack, "path");
  g_autoptr(Value) name = value_string(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
  g_auto(Observed) observed = {0};
  return observe(&observed, api, group->stack, error) &&
         (observed.stage == STAGE_GONE || heat_mark(api, group->outer->stack, name, true, error));
}

/* Some of Heat's types fail in any update, but only once they have taken the new definition. The
 * next update then finds nothing to do for them. */
static bool has_new_failure(Member *member, const Observed *observed) {
  size_t known = value_count(member->failed);
  for (size_t i = 0; i < value_count(observed->resources); i++) {
    const Value *resource = value_item(observed->resources, i);
    g_autoptr(Value) name = value_string(text_at_key(resource, "resource_name"));
    if (heat_status_is(resource, "resource_status", "_FAILED"))
      value_replace(&member->failed, value_map_with(member->failed, name, value_null()));
  }
  return value_count(member->failed) > known;
}

static bool advance(const HeatApi *api, Member *member, const Observer *observer, GError **error) {
  const Value *stack = member->stack;
  g_auto(Observed) observed = {0};
  if (!observe(&observed, api, stack, error))
    return false;
  if (observed.stage == STAGE_GONE) {
    member->is_gone = true;
    if (member->outer)
      member->outer->inner_left--;
    observer_notify(observer, "Heat has let go of %s.", text_at_key(stack, "name"));
  }
  if (observed.stage == STAGE_GONE || observed.stage == STAGE_BUSY || member->has_deleted)
    return true;
  if (observed.stage == STAGE_HELD && member->has_updated && !has_new_failure(member, &observed))
    return fail_as_heat_did(&observed, error);
  member->has_updated = true;
  member->has_deleted = observed.stage == STAGE_RETAINING;
  Value *body =
      member->has_deleted ? NULL : retaining_update(api, stack, observed.resources, true, error);
  g_autoptr(Value) answer =
      body || member->has_deleted
          ? heat_send(api, body ? "PATCH" : "DELETE", heat_path(stack, NULL, NULL), body, error)
          : NULL;
  return answer;
}

static bool release_all(const HeatApi *api, Member *members, size_t count, const Observer *observer,
                        GError **error) {
  for (size_t i = 1; i < count; i++)
    if (value_is_true(value_get(members[i].stack, "scales")) &&
        !stop_scaling(api, &members[i], error))
      return false;
  while (!members[0].is_gone) {
    size_t busy = 0;
    for (size_t i = count; i-- > 0 && busy < MOST_AT_ONCE;) {
      if (members[i].is_gone || members[i].inner_left)
        continue;
      if (!advance(api, &members[i], observer, error))
        return false;
      busy += !members[i].is_gone;
    }
    g_usleep(busy ? PAUSE_MICROSECONDS : 0);
  }
  return true;
}

bool release_carry_out(const HeatApi *api, const Value *stacks, const Observer *observer,
                       GError **error) {
  g_autofree Member *members = list_members(stacks);
  bool ok = release_all(api, members, stacks->length, observer, error);
  for (size_t i = 0; i < stacks->length; i++)
    value_unref(members[i].failed);
  return ok;
}
