/* Making, joining, cutting and editing lists. */
#include "functions/yaql/library/library.h"

static Obj *list_of(Vm *vm, Table *items) { return obj_of_table(vm, KIND_LIST, items); }

static bool is_tuple(const Obj *obj) { return obj->kind == KIND_LIST && !obj->is_python_list; }

static Obj *literal(Vm *vm, const Args *args) { return list_of(vm, args->rest); }

static Obj *from_arguments(Vm *vm, const Args *args) {
  return list_of(vm, stream_collect(vm, stream_flatten(vm, literal(vm, args), KIND_STREAM, true)));
}

static Obj *to_list(Vm *vm, const Args *args) {
  return is_tuple(args->at[0]) ? args->at[0] : list_of(vm, stream_collect(vm, args->at[0]));
}

static Obj *item_at(Vm *vm, const Args *args) {
  size_t count = obj_count(vm, args->at[0]);
  int64_t index = obj_size(args->at[1], 0);
  uint64_t place = index < 0 ? index + (int64_t)count : index;
  if (place >= count)
    vm_fail(vm, "the index %s is outside a list of length %zu", text_brief(vm, args->at[1]), count);
  return obj_item(vm, args->at[0], place);
}

static void append_range(Vm *vm, Table *list, const Table *from, size_t start, size_t end) {
  vm_spend(vm, (end - start) / 8);
  for (size_t i = start; i < end; i++)
    table_append(vm, list, from->items[i]);
}

static Obj *add(Vm *vm, const Args *args) {
  if (!is_tuple(args->at[0]) || !is_tuple(args->at[1]))
    return stream_flatten(vm, obj_pair(vm, args->at[0], args->at[1]), KINDS_ITERABLE, false);
  const Table *left = obj_table(vm, args->at[0]);
  const Table *right = obj_table(vm, args->at[1]);
  Table *both = table_new(vm, left->count + right->count);
  append_range(vm, both, left, 0, left->count);
  append_range(vm, both, right, 0, right->count);
  return list_of(vm, both);
}

/* The variant is the place of the list among the operands. */
static Obj *multiply(Vm *vm, const Args *args) {
  Obj *list = args->at[args->variant];
  const Table *items = obj_table(vm, list);
  uint64_t total;
  if (!g_uint64_checked_mul(&total, items->count, MAX(obj_size(args->at[!args->variant], 0), 0)))
    total = UINT64_MAX;
  vm_spend(vm, total / 8);
  Table *repeated = table_new(vm, total);
  for (size_t i = 0; i < total; i++)
    table_append(vm, repeated, items->items[i % items->count]);
  return list->is_python_list ? obj_python_list(vm, repeated) : list_of(vm, repeated);
}

static Obj *concat(Vm *vm, const Args *args) {
  return stream_flatten(vm, literal(vm, args), KINDS_ITERABLE, false);
}

static Obj *append(Vm *vm, const Args *args) {
  return stream_flatten(vm, obj_pair(vm, args->at[0], literal(vm, args)), KINDS_ITERABLE, false);
}

static Obj *flatten(Vm *vm, const Args *args) {
  return stream_flatten(vm, args->at[0], KINDS_ITERABLE, true);
}

static Obj *reverse(Vm *vm, const Args *args) {
  Table *reversed = table_reversed(vm, stream_collect(vm, args->at[0]));
  return stream_flatten(vm, list_of(vm, reversed), 0, false);
}

/* A negative position counts from the end, and none lies outside. */
static size_t cut_at(const Table *list, const Obj *position) {
  int64_t index = obj_size(position, 0);
  return CLAMP(index < 0 ? index + (int64_t)list->count : index, 0, (int64_t)list->count);
}

static Obj *split_at(Vm *vm, const Args *args) {
  const Table *items = stream_collect(vm, args->at[0]);
  size_t cut = cut_at(items, args->at[1]);
  Obj *halves = obj_pair(vm, list_of(vm, table_slice(vm, items, 0, cut)),
                         list_of(vm, table_slice(vm, items, cut, items->count)));
  return obj_python_list(vm, halves->table);
}

static Obj *insert_in_list(Vm *vm, const Args *args) {
  const Table *items = obj_table(vm, args->at[0]);
  size_t cut = cut_at(items, args->at[1]);
  Table *longer = table_new(vm, items->count + 1);
  append_range(vm, longer, items, 0, cut);
  table_append(vm, longer, args->at[2]);
  append_range(vm, longer, items, cut, items->count);
  return obj_python_list(vm, longer);
}

/* How many values an edit puts in. They are its third argument. */
enum { NO_VALUE, ONE_VALUE, MANY_VALUES };

/* The stream's `held` is what is still to be put in. */
static Obj *edit(Vm *vm, const Args *args, StreamNext *next) {
  Obj *edited = stream_of_call(vm, args, next);
  if (args->variant == MANY_VALUES) {
    edited->stream->held = args->at[2];
  } else if (args->variant == ONE_VALUE) {
    edited->stream->held = list_of(vm, table_new(vm, 1));
    table_append(vm, edited->stream->held->table, args->at[2]);
  }
  return edited;
}

static Obj *start_values(Vm *vm, Stream *stream) {
  if (stream->held)
    stream->inner = stream_over(vm, g_steal_pointer(&stream->held));
  return stream_next_inner(vm, stream);
}

static Obj *next_inserted(Vm *vm, Stream *stream) {
  int64_t position = obj_size(stream->args->at[1], 0);
  if (position < 0 && stream->args->variant == ONE_VALUE)
    stream->held = NULL; /* as in yaql */
  Obj *item = stream->index >= position ? start_values(vm, stream) : stream_next_inner(vm, stream);
  if (item)
    return item;
  stream->index++;
  item = stream_next(vm, stream->source);
  return item ? item : start_values(vm, stream);
}

static Obj *insert(Vm *vm, const Args *args) { return edit(vm, args, next_inserted); }

static Obj *next_replaced(Vm *vm, Stream *stream) {
  int64_t position = obj_size(stream->args->at[1], 0);
  int64_t count = obj_size(stream->args->at[stream->args->variant == NO_VALUE ? 2 : 3], 1);
  Obj *item = stream_next_inner(vm, stream);
  while (!item && (item = stream_next(vm, stream->source))) {
    int64_t index = stream->index++;
    if (index >= position && (count < 0 || index < position + count))
      item = start_values(vm, stream);
  }
  return item;
}

static Obj *replace(Vm *vm, const Args *args) { return edit(vm, args, next_replaced); }

const Builtin library_lists[] = {
    OPERATOR("[...]", "*:any", literal),
    OPERATOR("[]", "list:list index:int", item_at),
    OPERATOR("+", "left:collection right:collection", add),
    OPERATOR("*", "left:list right:int", multiply, 0),
    OPERATOR("*", "left:int right:list", multiply, 1),
    FUNCTION("list", "*:any", from_arguments),
    FUNCTION("isList", "arg:any", library_is_kind, KIND_LIST),
    FUNCTION("isIterable", "value:any", library_is_kind, KINDS_ITERABLE),
    METHOD("toList", "collection:collection", to_list),
    EITHER("concat", "*:collection", concat),
    EITHER("append", "collection:collection *:any", append),
    METHOD("flatten", "collection:collection", flatten),
    METHOD("reverse", "collection:collection", reverse),
    METHOD("splitAt", "collection:collection index:int", split_at),
    METHOD("insert", "collection:list position:int value:any", insert_in_list),
    METHOD("insert", "collection:sequence position:int value:any", insert, ONE_VALUE),
    METHOD("insertMany", "collection:collection position:int values:collection", insert,
           MANY_VALUES),
    METHOD("delete", "collection:collection position:int count:int=", replace, NO_VALUE),
    METHOD("replace", "collection:collection position:int value:any count:int=", replace,
           ONE_VALUE),
    METHOD("replaceMany",
           "collection:collection position:int values:collection count:int=", replace, MANY_VALUES),
    {0},
};
