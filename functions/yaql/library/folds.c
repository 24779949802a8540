/* Functions that make one value of a collection. */
#include "functions/yaql/library/library.h"

static Obj *count(Vm *vm, const Args *args) {
  if (obj_is(args->at[0], KINDS_TABLE))
    return obj_integer(vm, obj_count(vm, args->at[0]));
  int64_t total = 0;
  FOR_EACH(vm, item, args->at[0]) { total++; }
  return obj_integer(vm, total);
}

static Obj *or_fail(Vm *vm, Obj *item, Obj *fallback) {
  if (!item && !fallback)
    vm_fail(vm, "the collection is empty, and no default was given");
  return item ? item : fallback;
}

static Obj *first(Vm *vm, const Args *args) {
  return or_fail(vm, stream_next(vm, stream_over(vm, args->at[0])), args->at[1]);
}

static Obj *last(Vm *vm, const Args *args) {
  const Table *items = stream_collect(vm, args->at[0]);
  return or_fail(vm, items->count ? items->items[items->count - 1] : NULL, args->at[1]);
}

static Obj *single(Vm *vm, const Args *args) {
  Stream *items = stream_over(vm, args->at[0]);
  Obj *item = or_fail(vm, stream_next(vm, items), NULL);
  if (stream_next(vm, items))
    vm_fail(vm, "the collection has more than a single item");
  return item;
}

static Obj *any(Vm *vm, const Args *args) {
  FOR_EACH(vm, item, args->at[0]) {
    if (!args->at[1] || eval_test(vm, args->at[1], item))
      return obj_boolean(true);
  }
  return obj_boolean(false);
}

static Obj *all(Vm *vm, const Args *args) {
  FOR_EACH(vm, item, args->at[0]) {
    if (!obj_truth(vm, eval_selector(vm, args->at[1], item)))
      return obj_boolean(false);
  }
  return obj_boolean(true);
}

enum { FIND_LAST = 1, BY_PREDICATE = 2 };

static int64_t find(Vm *vm, Obj *collection, Obj *wanted, int how) {
  if (!how && obj_is(collection, KINDS_TABLE))
    return table_find(vm, obj_table(vm, collection), wanted);
  int64_t found = -1;
  int64_t index = 0;
  FOR_EACH(vm, item, collection) {
    if (how & BY_PREDICATE ? eval_test(vm, wanted, item) : obj_equal(vm, item, wanted))
      found = index;
    if (found >= 0 && !(how & FIND_LAST))
      return found;
    index++;
  }
  return found;
}

static Obj *index_of(Vm *vm, const Args *args) {
  return obj_integer(vm, find(vm, args->at[0], args->at[1], args->variant));
}

/* The variant is the place of the collection among the arguments. */
static Obj *contains(Vm *vm, const Args *args) {
  return obj_boolean(find(vm, args->at[args->variant], args->at[!args->variant], 0) >= 0);
}

static Obj *aggregate(Vm *vm, const Args *args) {
  Obj *total = args->at[2];
  FOR_EACH(vm, item, args->at[0]) {
    total = total ? eval_lambda(vm, args->at[1], total, item) : item;
  }
  return or_fail(vm, total, NULL);
}

static Obj *plus(Vm *vm, Obj *left, Obj *right) {
  Obj name = {.kind = KIND_STRING, .text = "+", .length = 1};
  Argument operands[] = {{.value = left}, {.value = right}};
  return call_dispatch(vm,
                       &(Call){&name, AS_OPERATOR, overload_find("+", true), NULL, operands, 2});
}

/* Joining is associative, so strings and collections are added by halves: that is not quadratic. */
static Obj *sum_of(Vm *vm, Obj *const *items, size_t count) {
  if (count > 2 && obj_is(items[0], KIND_STRING | KIND_LIST | KIND_DICT | KIND_STREAM) &&
      items[count / 2]->kind != KIND_SET) {
    Obj *left = sum_of(vm, items, count / 2);
    return plus(vm, left, sum_of(vm, items + count / 2, count - count / 2));
  }
  Obj *total = items[0];
  for (size_t i = 1; i < count; i++)
    total = plus(vm, total, items[i]);
  return total;
}

static Obj *sum(Vm *vm, const Args *args) {
  Table *terms = table_new(vm, 0);
  if (args->at[1])
    table_append(vm, terms, args->at[1]);
  FOR_EACH(vm, item, args->at[0]) { table_append(vm, terms, item); }
  return or_fail(vm, terms->count ? sum_of(vm, terms->items, terms->count) : NULL, NULL);
}

/* The variant says whether the greater is wanted. */
static Obj *extreme_of(Vm *vm, const Args *args, Obj *a, Obj *b) {
  return (obj_order(vm, b, a) == ORDER_GREATER) == args->variant ? b : a;
}

static Obj *extreme_of_two(Vm *vm, const Args *args) {
  return extreme_of(vm, args, args->at[0], args->at[1]);
}

static Obj *extreme(Vm *vm, const Args *args) {
  Obj *best = args->at[1];
  FOR_EACH(vm, item, args->at[0]) { best = best ? extreme_of(vm, args, best, item) : item; }
  return or_fail(vm, best, NULL);
}

const Builtin library_folds[] = {
    OPERATOR("in", "value:any collection:collection", contains, 1),
    METHOD("contains", "collection:collection value:any", contains, 0),
    EITHER("len", "sequence:list", count),
    EITHER("len", "dict:dict", count),
    EITHER("len", "set:set", count),
    EITHER("len", "collection:query", count),
    METHOD("count", "collection:collection", count),
    METHOD("first", "collection:collection default:any=", first),
    METHOD("last", "collection:collection default:any=", last),
    METHOD("single", "collection:collection", single),
    EITHER("any", "collection:collection predicate:lambda=", any),
    EITHER("all", "collection:collection predicate:lambda=", all),
    METHOD("indexOf", "collection:collection item:any", index_of),
    METHOD("lastIndexOf", "collection:collection item:any", index_of, FIND_LAST),
    METHOD("indexWhere", "collection:collection predicate:lambda", index_of, BY_PREDICATE),
    METHOD("lastIndexWhere", "collection:collection predicate:lambda", index_of,
           BY_PREDICATE | FIND_LAST),
    METHOD("aggregate", "collection:collection selector:lambda seed:any=", aggregate),
    METHOD("reduce", "collection:collection selector:lambda seed:any=", aggregate),
    METHOD("sum", "collection:collection initial:any=", sum),
    METHOD("min", "collection:collection initial:any=", extreme, false),
    METHOD("max", "collection:collection initial:any=", extreme, true),
    FUNCTION("min", "a:any b:any", extreme_of_two, false),
    FUNCTION("max", "a:any b:any", extreme_of_two, true),
    {0},
};
