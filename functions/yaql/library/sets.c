#include "functions/yaql/library/library.h"

#include <stdlib.h>

static int by_integer(const void *a, const void *b) {
  int64_t left = (*(Obj *const *)a)->integer;
  int64_t right = (*(Obj *const *)b)->integer;
  return (left > right) - (left < right);
}

/* Python's sets have no set order, but small integers come out ascending, and people rely on it. */
static Obj *set_of(Vm *vm, Table *members) {
  for (size_t i = 0; i < members->count; i++)
    if (members->items[i]->kind != KIND_INTEGER || obj_read(vm, members->items[i])->is_big)
      return obj_of_table(vm, KIND_SET, members);
  Table *sorted = table_slice(vm, members, 0, members->count);
  vm_spend(vm, sorted->count);
  qsort(sorted->items, sorted->count, sizeof(Obj *), by_integer);
  return obj_of_table(vm, KIND_SET, sorted);
}

static Obj *to_set(Vm *vm, const Args *args) {
  Obj *collection =
      args->rest ? stream_flatten(vm, obj_of_table(vm, KIND_LIST, args->rest), KIND_STREAM, true)
                 : args->at[0];
  Table *members = table_new(vm, 0);
  FOR_EACH(vm, item, collection) { table_add(vm, members, item); }
  return set_of(vm, members);
}

/* Which members a combination keeps. */
enum { ONLY_LEFT = 1, IN_BOTH = 2, ONLY_RIGHT = 4, IN_EITHER = 7 };

static Obj *combine(Vm *vm, const Args *args) {
  Table *left = args->at[0]->table;
  Table *right = args->rest ? args->rest : args->at[1]->table;
  Table *members = table_new(vm, left->count);
  for (size_t i = 0; i < left->count; i++)
    if (args->variant & (table_find(vm, right, left->items[i]) < 0 ? ONLY_LEFT : IN_BOTH))
      table_append(vm, members, left->items[i]);
  for (size_t i = 0; i < right->count && (args->variant & ONLY_RIGHT); i++)
    if (table_find(vm, left, right->items[i]) < 0)
      table_add(vm, members, right->items[i]);
  return set_of(vm, members);
}

static Obj *add_sets(Vm *vm, const Args *args) {
  if (args->at[0]->is_view || args->at[1]->is_view)
    return stream_flatten(vm, obj_pair(vm, args->at[0], args->at[1]), KIND_SET, false);
  return combine(vm, args);
}

const Builtin library_sets[] = {
    OPERATOR("+", "left:set right:set", add_sets, IN_EITHER),
    OPERATOR("-", "left:set right:set", combine, ONLY_LEFT),
    FUNCTION("set", "*:any", to_set),
    FUNCTION("isSet", "arg:any", library_is_kind, KIND_SET),
    METHOD("toSet", "collection:collection", to_set),
    METHOD("union", "left:set right:set", combine, IN_EITHER),
    METHOD("intersect", "left:set right:set", combine, IN_BOTH),
    METHOD("difference", "left:set right:set", combine, ONLY_LEFT),
    METHOD("symmetricDifference", "left:set right:set", combine, ONLY_LEFT | ONLY_RIGHT),
    METHOD("add", "set:set *:any", combine, IN_EITHER),
    METHOD("remove", "set:set *:any", combine, ONLY_LEFT),
    {0},
};
