#include "functions/yaql/library/library.h"

static Obj *dict_of(Vm *vm, Table *entries) { return obj_of_table(vm, KIND_DICT, entries); }

static Obj *view_of(Vm *vm, Table *items) {
  return obj_new(vm, (Obj){.kind = KIND_SET, .is_view = true, .table = items});
}

/* The dict in the first argument, or an empty one, with the rules applied. */
static Obj *with_rules(Vm *vm, const Args *args) {
  const Table *rules = args->rest;
  Table *entries = args->at[0] ? table_copy(vm, obj_table(vm, args->at[0]), rules->count)
                               : table_new(vm, rules->count);
  for (size_t i = 0; i < rules->count; i++) {
    Obj *key = eval_lambda(vm, rules->items[i], NULL, NULL);
    table_put(vm, entries, key, eval_lambda(vm, rules->values[i], NULL, NULL));
  }
  return dict_of(vm, entries);
}

/* Python also takes a pair from a string's characters or from a dict's keys. */
static Obj *as_collection(Vm *vm, Obj *pair) {
  if (pair->kind == KIND_STRING)
    return text_characters(vm, obj_read(vm, pair));
  return pair->kind == KIND_DICT ? view_of(vm, obj_table(vm, pair)) : pair;
}

static Obj *from_pairs(Vm *vm, const Args *args) {
  Table *entries = table_new(vm, 0);
  FOR_EACH(vm, pair, args->at[0]) {
    Stream *parts = stream_over(vm, as_collection(vm, pair));
    Obj *key = stream_next(vm, parts);
    Obj *value = stream_next(vm, parts);
    if (!value)
      vm_fail(vm, "each item for dict must have a key and a value");
    table_put(vm, entries, key, value);
  }
  return dict_of(vm, entries);
}

static Obj *to_dict(Vm *vm, const Args *args) {
  Table *entries = table_new(vm, 0);
  FOR_EACH(vm, item, args->at[0]) {
    Obj *key = eval_selector(vm, args->at[1], item);
    table_put(vm, entries, key, eval_selector(vm, args->at[2], item));
  }
  return dict_of(vm, entries);
}

static Obj *get(Vm *vm, const Args *args) {
  Obj *value = obj_lookup(vm, args->at[0], args->at[1]);
  return value ? value : args->at[2] ? args->at[2] : obj_null();
}

static Obj *get_or_fail(Vm *vm, const Args *args) {
  Obj *value = obj_lookup(vm, args->at[0], args->at[1]);
  if (!value)
    vm_fail(vm, "this dict has no key %s", text_brief(vm, args->at[1]));
  return value;
}

static Obj *set_one(Vm *vm, const Args *args) {
  Table *entries = table_copy(vm, obj_table(vm, args->at[0]), 1);
  table_put(vm, entries, args->at[1], args->at[2]);
  return dict_of(vm, entries);
}

static Obj *set_many(Vm *vm, const Args *args) {
  const Table *more = obj_table(vm, args->at[1]);
  Table *entries = table_copy(vm, obj_table(vm, args->at[0]), more->count);
  for (size_t i = 0; i < more->count; i++)
    table_put(vm, entries, more->items[i], more->values[i]);
  return dict_of(vm, entries);
}

static Obj *delete_keys(Vm *vm, const Args *args) {
  Table *unwanted = args->rest ? args->rest : stream_collect(vm, args->at[1]);
  const Table *old = obj_table(vm, args->at[0]);
  Table *entries = table_new(vm, old->count);
  for (size_t i = 0; i < old->count; i++)
    if (table_find(vm, unwanted, old->items[i]) < 0)
      table_append_entry(vm, entries, old->items[i], old->values[i]);
  return dict_of(vm, entries);
}

static Obj *keys(Vm *vm, const Args *args) { return view_of(vm, obj_table(vm, args->at[0])); }

static Obj *values(Vm *vm, const Args *args) {
  const Table *entries = obj_table(vm, args->at[0]);
  Table *shared = vm_new(vm, Table, 1);
  *shared =
      (Table){.items = entries->values ? entries->values : entries->items, .count = entries->count};
  return obj_of_table(vm, KIND_VALUES, shared);
}

static Obj *items(Vm *vm, const Args *args) {
  const Table *entries = obj_table(vm, args->at[0]);
  Table *pairs = table_new(vm, entries->count);
  for (size_t i = 0; i < entries->count; i++)
    table_append(vm, pairs, obj_pair(vm, entries->items[i], entries->values[i]));
  return view_of(vm, pairs);
}

static Obj *contains_key(Vm *vm, const Args *args) {
  return obj_boolean(obj_lookup(vm, args->at[0], args->at[1]));
}

static Obj *contains_value(Vm *vm, const Args *args) {
  return obj_boolean(table_find(vm, values(vm, args)->table, args->at[1]) >= 0);
}

typedef struct {
  Obj *lists, *items; /* lambdas, or NULL */
} Mergers;

static Obj *merge_dicts(Vm *vm, Obj *left, Obj *right, const Mergers *mergers, int64_t levels);

static Obj *distinct_of_both(Vm *vm, Obj *left, Obj *right) {
  Table *merged = table_new(vm, obj_count(vm, left) + obj_count(vm, right));
  FOR_EACH(vm, item, left) { table_add(vm, merged, item); }
  FOR_EACH(vm, item, right) { table_add(vm, merged, item); }
  return obj_of_table(vm, KIND_LIST, merged);
}

static Obj *merge_values(Vm *vm, Obj *left, Obj *right, const Mergers *mergers, int64_t levels) {
  if (levels == 1 || !obj_is(right, KIND_DICT | KIND_LIST))
    return mergers->items ? eval_lambda(vm, mergers->items, left, right) : right;
  if (left->kind != right->kind)
    vm_fail(vm, "mergeWith cannot merge %s with %s", obj_kind_name(left), obj_kind_name(right));
  if (right->kind == KIND_DICT)
    return merge_dicts(vm, left, right, mergers, levels - 1);
  return mergers->lists ? eval_lambda(vm, mergers->lists, left, right)
                        : distinct_of_both(vm, left, right);
}

/* With `levels` below 1 there is no limit. */
static Obj *merge_dicts(Vm *vm, Obj *left, Obj *right, const Mergers *mergers, int64_t levels) {
  if (!obj_count(vm, left) || !obj_count(vm, right))
    return obj_count(vm, left) ? left : right;
  vm_enter(vm);
  const Table *more = obj_table(vm, right);
  Table *entries = table_copy(vm, obj_table(vm, left), more->count);
  for (size_t i = 0; i < more->count; i++) {
    ptrdiff_t place = table_find(vm, entries, more->items[i]);
    if (place < 0)
      table_append_entry(vm, entries, more->items[i], more->values[i]);
    else
      entries->values[place] =
          merge_values(vm, entries->values[place], more->values[i], mergers, levels);
  }
  vm_leave(vm);
  return dict_of(vm, entries);
}

static Obj *merge_with(Vm *vm, const Args *args) {
  return merge_dicts(vm, args->at[0], args->at[1], &(Mergers){args->at[2], args->at[3]},
                     obj_size(args->at[4], 0));
}

const Builtin library_dicts[] = {
    OPERATOR("{...}", "*:rule", with_rules),
    OPERATOR("[]", "dict:dict key:any", get_or_fail),
    OPERATOR("[]", "dict:dict key:any default:any", get),
    OPERATOR("+", "left:dict right:dict", set_many),
    FUNCTION("dict", "*:rule", with_rules),
    FUNCTION("dict", "items:collection", from_pairs),
    FUNCTION("isDict", "arg:any", library_is_kind, KIND_DICT),
    METHOD("toDict", "collection:collection keySelector:lambda valueSelector:lambda=", to_dict),
    METHOD("get", "dict:dict key:any default:any=", get),
    METHOD("set", "dict:dict *:rule", with_rules),
    METHOD("set", "dict:dict key:any value:any", set_one),
    METHOD("set", "dict:dict replacements:dict", set_many),
    METHOD("delete", "dict:dict *:any", delete_keys),
    METHOD("deleteAll", "dict:dict keys:collection", delete_keys),
    METHOD("keys", "dict:dict", keys),
    METHOD("values", "dict:dict", values),
    METHOD("items", "dict:dict", items),
    METHOD("containsKey", "dict:dict key:any", contains_key),
    METHOD("containsValue", "dict:dict value:any", contains_value),
    METHOD(
        "mergeWith",
        "dict:dict another:dict listMerger:lambda= itemMerger:lambda= maxLevels:int=", merge_with),
    {0},
};
