/* move: renames a stack, or gives a resource another place, in the same stack or in another. */
#include "core/operations/edits.h"

#include "base/error.h"
#include "core/operations/edited_tree.h"
#include "core/state/consumers.h"
#include "core/state/load.h"
#include "core/state/transitions.h"

#include <string.h>

typedef struct {
  Engine *engine;
  const Request *request;
  const char *from, *to;
  EditedTree source, other; /* the second only if the resource leaves its tree */
  EditedTree *destination;
  StackLock *new_name;
  Value *inside; /* see paths_inside() */
} Move;

static void move_clear(Move *move) {
  edited_tree_clear(&move->source);
  edited_tree_clear(&move->other);
  g_clear_pointer(&move->new_name, stack_lock_release);
  value_unref(move->inside);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Move, move_clear)

static bool rename_stack(Move *move, GError **error) {
  Stack *root = move->source.root;
  Store *store = move->engine->store;
  g_autoptr(Value) name = value_string(move->to);
  g_auto(StackRow) rival = {0};
  if (!check_stack_name(move->to, error) ||
      !(move->new_name = request_take_lock(move->engine, move->request, move->to, error)) ||
      !store_one(store, QUERY_ROOT_NAMED, 0, name, &rival, error) ||
      !consumers_refuse(store, root->row.name, "renamed", error))
    return false;
  if (rival.id)
    return fail(error, ERROR_REFUSED, "there is a stack %s already", move->to);
  value_replace(&root->row.name, g_steal_pointer(&name));
  g_auto(Step) step = {.path = g_strdup(""), .edit = EDIT_MOVE};
  edited_tree_note(&move->source, &step, "renamed from %s", move->from);
  move->inside = paths_inside(root);
  return true;
}

static Stack *find_destination(Move *move, GError **error) {
  size_t length = strcspn(move->to, "/");
  bool stays = !strncmp(move->from, move->to, length + 1);
  g_autoptr(GError) cause = NULL;
  move->destination = stays ? &move->source : &move->other;
  if (!stays && !edited_tree_open(&move->other, move->engine, move->request, move->to, &cause))
    return fail_null(
        error, cause->code, "%s%s", cause->message,
        cause->code == ERROR_NOT_FOUND ? " (deploy it first, with no resources if need be)" : "");
  g_autofree char *outer = g_strndup(move->to, strrchr(move->to, '/') - move->to);
  if (!strchr(outer, '/'))
    return move->destination->root;
  const Instance *owner = edited_tree_find(move->destination, outer, error);
  if (owner && (!owner->child || owner->row.retired))
    return fail_null(error, ERROR_INVALID, "%s is not a stack that can take a resource", outer);
  return owner ? owner->child : NULL;
}

static bool check_places(const Move *move, const Instance *instance, const Stack *stack,
                         const Value *name, GError **error) {
  if (!name->length)
    return fail(error, ERROR_INVALID, "a resource's name cannot be empty");
  if (stack_newest(stack, name))
    return fail(error, ERROR_REFUSED, "there is a resource %s already", move->to);
  if (instance_holds(instance, stack))
    return fail(error, ERROR_INVALID, "%s cannot be moved into itself", move->from);
  if (instance->row.retired || instance->previous ||
      stack_newest(instance->stack, instance->row.name) != instance)
    return fail(error, ERROR_REFUSED,
                "%s has an old instance that waits to be deleted; deploy its stack first",
                move->from);
  return true;
}

/* On another cloud or project, the object would look deleted. */
static bool carry_binding(Move *move, const Instance *instance, GError **error) {
  StackRow *target = &move->other.root->row;
  const Value *plugin = instance->row.plugin;
  const Value *binding = plugin ? value_lookup(move->source.root->row.bindings, plugin) : NULL;
  const Value *rival = binding ? value_lookup(target->bindings, plugin) : NULL;
  if (rival && !value_equal(rival, binding, LIKENESS_TYPED))
    return fail(error, ERROR_REFUSED,
                "the two stacks are not bound to the same place by the plugin %s",
                value_text(plugin));
  if (binding && !rival)
    value_replace(&target->bindings, value_map_with(target->bindings, plugin, value_ref(binding)));
  return true;
}

static bool change_tree(Move *move, const Instance *instance, GError **error) {
  Stack *child = instance->child;
  bool ok = carry_binding(move, instance, error);
  if (child)
    child->row.root_id = move->other.root->row.id;
  for (guint i = 0; ok && child && i < child->instances->len; i++)
    ok = change_tree(move, stack_instance(child, i), error);
  return ok;
}

static void note_move(Move *move, const Instance *instance) {
  g_auto(Step) departure = step_of_edit(EDIT_MOVE, instance);
  g_auto(Step) arrival = step_of_edit(EDIT_MOVE, instance);
  arrival.moved_from = value_string_take(arrival.path);
  arrival.path = g_strdup(strchr(move->to, '/') + 1);
  if (move->other.root) {
    arrival.moved_from_root = move->source.root->row.id;
    edited_tree_note(&move->source, &departure, "moved to %s", move->to);
  } else {
    g_autoptr(Value) reason = value_string_take(g_strconcat("moved to ", move->to, NULL));
    journal_event(&move->source.journal, departure.path, (Status){VERB_UPDATE, PHASE_COMPLETE},
                  reason);
  }
  edited_tree_note(move->destination, &arrival, "moved from %s", move->from);
}

static bool move_resource(Move *move, GError **error) {
  Instance *instance = edited_tree_find(&move->source, move->from, error);
  Stack *stack = instance ? find_destination(move, error) : NULL;
  g_autoptr(Value) name = value_string(strrchr(move->to, '/') + 1);
  if (!stack || !check_places(move, instance, stack, name, error))
    return false;
  const Stack *other = move->other.root;
  if (other && !value_equal(other->row.build_set, move->source.root->row.build_set, LIKENESS_TYPED))
    return fail(error, ERROR_REFUSED, "the two stacks are not pinned to the same set of builds");
  if (other && !change_tree(move, instance, error))
    return false;
  note_move(move, instance);
  if (stack != instance->stack)
    transition_detach(&move->source.journal, instance);
  transition_move(&move->source.journal, instance, stack, name);
  if (other) /* the source's history gets its own copies, which pruning the target cannot remove */
    journal_save_below(&move->source.journal, instance);
  move->inside = paths_inside(instance->child);
  return true;
}

static Value *list_moved(const Move *move) {
  g_auto(Builder) moved = {0};
  for (size_t i = 0; i <= value_count(move->inside); i++) {
    const char *rest = i ? value_text(value_key(move->inside, i - 1)) : "";
    g_auto(Builder) fields = {0};
    builder_set(&fields, "from", value_string_take(g_strconcat(move->from, rest, NULL)));
    builder_set(&fields, "to", value_string_take(g_strconcat(move->to, rest, NULL)));
    builder_add(&moved, builder_map(&fields));
  }
  return builder_list(&moved);
}

Value *edit_move(Engine *engine, const Request *request, const char *from, const char *to,
                 GError **error) {
  g_autofree char *source = path_trim(from);
  g_autofree char *target = path_trim(to);
  g_auto(Move) move = {.engine = engine, .request = request, .from = source, .to = target};
  bool is_root = !strchr(source, '/');
  if (is_root != !strchr(target, '/'))
    return fail_null(
        error, ERROR_INVALID,
        "a stack moves to a stack's name, and a resource to a path such as STACK/NAME");
  if (g_str_equal(source, target))
    return fail_null(error, ERROR_INVALID, "%s is there already", source);
  bool ok = edited_tree_open(&move.source, engine, request, source, error) &&
            (is_root ? rename_stack : move_resource)(&move, error) &&
            ask_to_edit(request, error, "Move %s to %s", source, target) &&
            edited_trees_commit(&move.source, move.other.root ? &move.other : NULL, "move", error);
  return ok ? list_moved(&move) : NULL;
}
