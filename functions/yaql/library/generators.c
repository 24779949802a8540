/* Generated sequences, some of them infinite. */
#include "functions/yaql/integer.h"
#include "functions/yaql/library/library.h"

/* The arguments are the start, the stop or NULL, and the step. */
static Obj *next_number(Vm *vm, Stream *stream) {
  Obj *const *at = stream->args->at;
  stream->held = stream->held ? integer_add(vm, stream->held, at[2]) : at[0];
  Order inside = obj_size(at[2], 0) > 0 ? ORDER_LESS : ORDER_GREATER;
  return !at[1] || obj_order(vm, stream->held, at[1]) == inside ? stream->held : NULL;
}

static Obj *integer_or(Vm *vm, Obj *given, int64_t fallback) {
  return obj_is(given, KIND_INTEGER) ? given : obj_integer(vm, obj_size(given, fallback));
}

static Obj *count_from(Vm *vm, Obj *start, Obj *stop, Obj *step) {
  Args args = {.at = {integer_or(vm, start, 0), stop ? integer_or(vm, stop, 0) : NULL,
                      integer_or(vm, step, 1)}};
  return stream_of_call(vm, &args, next_number);
}

static Obj *range_to(Vm *vm, const Args *args) { return count_from(vm, NULL, args->at[0], NULL); }

static Obj *range(Vm *vm, const Args *args) {
  if (!obj_size(args->at[2], 1))
    vm_fail(vm, "the step of a range must not be zero");
  return count_from(vm, args->at[0], args->at[1], args->at[2]);
}

static Obj *sequence(Vm *vm, const Args *args) {
  return count_from(vm, args->at[0], NULL, args->at[1]);
}

static Obj *next_repeated(G_GNUC_UNUSED Vm *vm, Stream *stream) {
  return stream->index-- ? stream->held : NULL;
}

static Obj *repeat(Vm *vm, const Args *args) {
  return stream_new(
      vm, (Stream){.next = next_repeated, .held = args->at[0], .index = obj_size(args->at[1], -1)});
}

static Obj *next_in_cycle(Vm *vm, Stream *stream) {
  Obj *item = stream_next_inner(vm, stream);
  if (item)
    return item;
  stream->inner = stream_over(vm, stream->held);
  return stream_next_inner(vm, stream);
}

static Obj *cycle(Vm *vm, const Args *args) {
  return stream_new(vm, (Stream){.next = next_in_cycle, .held = stream_memorize(vm, args->at[0])});
}

/* Whether the item has come before, if the `decycle` argument asks. */
static bool is_repeat(Vm *vm, Stream *stream, const Obj *decycle, Obj *item) {
  if (!obj_size(decycle, false))
    return false;
  if (!stream->table)
    stream->table = table_new(vm, 0);
  return !table_add(vm, stream->table, item);
}

static Obj *next_generated(Vm *vm, Stream *stream) {
  Obj *const *at = stream->args->at;
  Obj *item = stream->held = stream->held ? eval_selector(vm, at[2], stream->held) : at[0];
  if (!eval_test(vm, at[1], item) || is_repeat(vm, stream, at[4], item))
    return NULL;
  return eval_selector(vm, at[3], item);
}

static Obj *generate(Vm *vm, const Args *args) { return stream_of_call(vm, args, next_generated); }

/* The items to visit are in `rest`: a stack if depth comes first, else a queue from `index` on. */
static Obj *next_visited(Vm *vm, Stream *stream) {
  Obj *const *at = stream->args->at;
  Table *waiting = stream->args->rest;
  bool is_stack = obj_size(at[4], false);
  if (stream->held) {
    const Table *found = stream_collect(vm, eval_selector(vm, at[1], stream->held));
    for (size_t i = 0; i < found->count; i++)
      table_append(vm, waiting, found->items[is_stack ? found->count - 1 - i : i]);
  }
  while ((size_t)stream->index < waiting->count) {
    stream->held = waiting->items[is_stack ? --waiting->count : (size_t)stream->index++];
    if (!is_repeat(vm, stream, at[3], stream->held))
      return eval_selector(vm, at[2], stream->held);
  }
  return NULL;
}

static Obj *generate_many(Vm *vm, const Args *args) {
  Args walk = *args;
  walk.rest = table_new(vm, 0);
  table_append(vm, walk.rest, args->at[0]);
  return stream_of_call(vm, &walk, next_visited);
}

const Builtin library_generators[] = {
    FUNCTION("range", "stop:int", range_to),
    FUNCTION("range", "start:int stop:int step:int=", range),
    FUNCTION("sequence", "start:int= step:int=", sequence),
    METHOD("repeat", "value:any times:int=", repeat),
    METHOD("cycle", "collection:collection", cycle),
    FUNCTION(
        "generate",
        "initial:any predicate:lambda producer:lambda selector:lambda= decycle:bool=", generate),
    FUNCTION("generateMany",
             "initial:any producer:lambda selector:lambda= decycle:bool= depthFirst:bool=",
             generate_many),
    {0},
};
