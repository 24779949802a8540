#include "core/inspect/locate.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "db/lock.h"

#include <string.h>

static void add_name(void *row, void *names) {
  builder_add(names, value_ref(((ResourceRow *)row)->name));
}

static bool report_absent(const Location *location, const char *name, const char *holder,
                          GError **error) {
  const Stack *stack = location->stack;
  g_auto(Builder) names = {0};
  if (stack && !store_each(stack->store, QUERY_RESOURCES_OF_STACK, stack->row.id, NULL, add_name,
                           &names, error))
    return false;
  g_autoptr(Value) candidates = builder_list(&names);
  g_autofree char *guess = suggest_from(name, candidates);
  return fail(error, ERROR_NOT_FOUND, "%s holds no resource \"%s\"%s", holder, name, guess);
}

bool location_find(Location *location, Engine *engine, const char *path, GError **error) {
  g_auto(GStrv) names = g_strsplit(path, "/", -1);
  const char *root = names[0] ? names[0] : "";
  /* Asked on both sides of the first read, so that a run that starts or ends just then is not
   * taken for one that has died. */
  location->has_writer = stack_lock_is_held(engine->store, root);
  if (!(location->stack = location->root = stack_open(engine, root, error)))
    return false;
  location->has_writer = location->has_writer || stack_lock_is_held(engine->store, root);
  location->path = path + strlen(root) + (names[1] != NULL);

  g_autoptr(GString) holder = g_string_new(root);
  for (char **name = names + 1; *name && (**name || name[1]); name++) {
    g_autoptr(Value) key = value_string(*name);
    Instance *found = NULL;
    if (location->stack && !stack_find(location->stack, key, &found, error))
      return false;
    if (!found)
      return report_absent(location, *name, holder->str, error);
    if (!instance_open_child(found, error))
      return false;
    location->instance = found;
    location->stack = found->child;
    g_string_append_printf(holder, "/%s", *name);
  }
  return true;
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
