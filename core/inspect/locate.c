#include "core/inspect/locate.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "db/history.h"
#include "db/lock.h"

#include <string.h>

void collect_resource_name(void *row, void *names) {
  builder_add(names, value_ref(((ResourceRow *)row)->name));
}

static bool report_absent(const Location *location, const char *name, const char *holder,
                          GError **error) {
  const Stack *stack = location->stack;
  g_auto(Builder) names = {0};
  if (stack && !store_each(stack->store, QUERY_RESOURCES_OF_STACK, stack->row.id, NULL,
                           collect_resource_name, &names, error))
    return false;
  g_autoptr(Value) candidates = builder_list(&names);
  g_autofree char *guess = suggest_from(name, candidates);
  return fail(error, ERROR_NOT_FOUND, "%s holds no resource \"%s\"%s", holder, name, guess);
}

static bool follow_path(Location *location, const char *path, GError **error) {
  g_auto(GStrv) names = g_strsplit(path, "/", -1);
  g_autoptr(GString) holder = g_string_new(names[0]);
  location->stack = location->root;
  location->path = path + holder->len + (names[1] != NULL);
  for (char **name = names + 1; *name && (**name || name[1]); name++) {
    g_autoptr(Value) key = value_string(*name);
    Instance *found = NULL;
    if (location->stack && !stack_find(location->stack, key, &found, error))
      return false;
    if (!found)
      return report_absent(location, *name, holder->str, error);
    bool passes = location->wants_only_end && name[1] && *name[1];
    if (!(passes ? instance_pass_through : instance_open_child)(found, error))
      return false;
    location->instance = found;
    location->stack = found->child;
    g_string_append_printf(holder, "/%s", *name);
  }
  return true;
}

bool stack_read_path(Stack *stack, const char *path, Instance **found, GError **error) {
  g_auto(GStrv) names = g_strsplit(path, "/", -1);
  *found = NULL;
  for (char **name = names; *name; name++) {
    g_autoptr(Value) key = value_string(*name);
    *found = NULL;
    if (stack && !stack_find(stack, key, found, error))
      return false;
    if (*found && !instance_open_child(*found, error))
      return false;
    stack = *found ? (*found)->child : NULL;
  }
  return true;
}

bool location_find(Location *location, Engine *engine, const char *path, GError **error) {
  g_autofree char *root = root_name_of(path);
  /* Check the lock before and after the first read, so that a run that starts or ends just then is
   * not mistaken for a crashed one. */
  location->has_writer = stack_lock_is_held(engine->store, root);
  if (!(location->root = stack_open(engine, root, error)))
    return false;
  location->has_writer = location->has_writer || stack_lock_is_held(engine->store, root);
  return follow_path(location, path, error);
}

bool location_find_at(Location *location, Engine *engine, const char *path, When at,
                      GError **error) {
  if (!when_is_past(at))
    return location_find(location, engine, path, error);
  Store *store = engine->store;
  g_autofree char *name = root_name_of(path);
  bool had_writer = stack_lock_is_held(store, name);
  g_auto(StackRow) now = {0};
  g_auto(StackRow) then = {0};
  g_auto(DeploymentRow) deployment = {0};
  store_look_at(store, 0, 0);
  if (!root_find(engine, name, &now, error) ||
      !deployment_find_state(store, &now, at, &deployment, error))
    return false;
  store_look_at(store, now.id, deployment.id);
  location->deployment_id = deployment.id;
  if (!store_one(store, QUERY_ROOT, now.id, NULL, &then, error) ||
      !store_one(store, QUERY_LAST_DEPLOYMENT, now.id, NULL, &deployment, error))
    return false;
  if (!then.id)
    return fail(error, ERROR_DATABASE, "%s is corrupt: the history of %s is missing",
                store_path(store), name);
  location->root = stored_stack(&then, store);
  location->is_deleted = stack_row_is_deleted(&now);
  location->has_writer = deployment.status.phase == PHASE_IN_PROGRESS &&
                         (had_writer || stack_lock_is_held(store, name));
  return follow_path(location, path, error);
}

Input *location_input(const Location *location, Store *store, GError **error) {
  if (location->is_deleted)
    return fail_null(
        error, ERROR_REFUSED,
        "%s has been destroyed, and its files went with it, since they may hold secrets",
        value_text(location->root->row.name));
  if (!store_require_key(store, error))
    return NULL;
  g_autoptr(Value) description = store_read_input(store, location->root->row.input_id, error);
  return description ? input_new_closed(description, error) : NULL;
}

Value *location_view(Engine *engine, const char *path, When at, View *view, void *data,
                     GError **error) {
  g_auto(Location) location = {0};
  if (!engine_store(engine, STORE_READ, error) || !store_begin(engine->store, false, error))
    return NULL;
  g_autoptr(Value) result = location_find_at(&location, engine, path, at, error)
                                ? view(engine, &location, data, error)
                                : NULL;
  return store_end(engine->store, result, error) ? g_steal_pointer(&result) : NULL;
}

bool location_need_resource(const Location *location, GError **error) {
  return location->instance ||
         fail(error, ERROR_INVALID, "%s is a root stack; name a resource in it, as in %s/NAME",
              value_text(location->root->row.name), value_text(location->root->row.name));
}

bool location_need_stack(const Location *location, GError **error) {
  if (location->stack)
    return true;
  g_autofree char *path =
      g_strconcat(value_text(location->root->row.name), "/", location->path, NULL);
  g_autofree char *word = text_for_shell(path);
  return fail(error, ERROR_INVALID, "%s is a resource (%s), not a stack; try: hearth show %s",
              location->path, value_text(location->instance->row.type), word);
}

void location_clear(Location *location) { g_clear_pointer(&location->root, stack_unref); }
