/* Queries that make one lazy sequence of another. */
#include "functions/yaql/integer.h"
#include "functions/yaql/library/library.h"

/* Defines a library function that does nothing until its result is read, by next_NAME(). */
#define LAZY(name)                                                                                 \
  static Obj *name(Vm *vm, const Args *args) { return stream_of_call(vm, args, next_##name); }

static Obj *next_where(Vm *vm, Stream *stream) {
  Obj *item;
  do
    item = stream_next(vm, stream->source);
  while (item && !eval_test(vm, stream->args->at[1], item));
  return item;
}
LAZY(where)

static Obj *next_selected(Vm *vm, Stream *stream) {
  Obj *item = stream_next(vm, stream->source);
  return item ? eval_selector(vm, stream->args->at[1], item) : NULL;
}
LAZY(selected)

static Obj *select_many(Vm *vm, const Args *args) {
  return stream_flatten(vm, selected(vm, args), KINDS_ITERABLE, false);
}

static int64_t count_of(Vm *vm, const Args *args) {
  int64_t count = obj_size(args->at[1], 0);
  if (count < 0)
    vm_fail(vm, "a number of items must not be negative");
  return count;
}

static Obj *next_skip(Vm *vm, Stream *stream) {
  while (stream->index < count_of(vm, stream->args) && stream_next(vm, stream->source))
    stream->index++;
  return stream_next(vm, stream->source);
}
LAZY(skip)

static Obj *next_take(Vm *vm, Stream *stream) {
  return stream->index++ < count_of(vm, stream->args) ? stream_next(vm, stream->source) : NULL;
}
LAZY(take)

static Obj *next_skip_while(Vm *vm, Stream *stream) {
  Obj *item;
  do
    item = stream_next(vm, stream->source);
  while (item && !stream->index && eval_test(vm, stream->args->at[1], item));
  stream->index++;
  return item;
}
LAZY(skip_while)

static Obj *next_take_while(Vm *vm, Stream *stream) {
  Obj *item = stream_next(vm, stream->source);
  return item && eval_test(vm, stream->args->at[1], item) ? item : NULL;
}
LAZY(take_while)

static Obj *next_distinct(Vm *vm, Stream *stream) {
  if (!stream->table)
    stream->table = table_new(vm, 0);
  Obj *item;
  do
    item = stream_next(vm, stream->source);
  while (item && !table_add(vm, stream->table, eval_selector(vm, stream->args->at[1], item)));
  return item;
}
LAZY(distinct)

static Obj *next_enumerate(Vm *vm, Stream *stream) {
  Obj *item = stream_next(vm, stream->source);
  if (!item)
    return NULL;
  Obj *number = obj_integer(vm, stream->index++);
  if (stream->args->at[1])
    number = integer_add(vm, number, stream->args->at[1]);
  return obj_python_list(vm, obj_pair(vm, number, item)->table);
}
LAZY(enumerate)

static Obj *next_accumulate(Vm *vm, Stream *stream) {
  Obj *seed = stream->args->at[2];
  Obj *item = !stream->held && seed ? seed : stream_next(vm, stream->source);
  if (!item && !stream->held)
    vm_fail(vm, "accumulate needs a seed, because the collection is empty");
  return stream->held =
             item && stream->held ? eval_lambda(vm, stream->args->at[1], stream->held, item) : item;
}
LAZY(accumulate)

static Obj *next_slice(Vm *vm, Stream *stream) {
  Table *items = table_new(vm, 0);
  for (Obj *item; (int64_t)items->count < count_of(vm, stream->args) &&
                  (item = stream_next(vm, stream->source));)
    table_append(vm, items, item);
  return items->count ? obj_of_table(vm, KIND_LIST, items) : NULL;
}
LAZY(slice)

static Obj *next_split_where(Vm *vm, Stream *stream) {
  Table *items = table_new(vm, 0);
  Obj *item;
  while ((item = stream_next(vm, stream->source)) && !eval_test(vm, stream->args->at[1], item))
    table_append(vm, items, item);
  return item || items->count ? obj_of_table(vm, KIND_LIST, items) : NULL;
}
LAZY(split_where)

/* `table` is the run being gathered, and `held` what the predicate said of it. */
static Obj *next_slice_where(Vm *vm, Stream *stream) {
  Table *ended = NULL;
  for (Obj *item; !ended && (item = stream_next(vm, stream->source));) {
    Obj *verdict = eval_selector(vm, stream->args->at[1], item);
    if (!stream->table || !obj_equal(vm, verdict, stream->held)) {
      ended = stream->table;
      stream->table = table_new(vm, 0);
    }
    stream->held = verdict;
    table_append(vm, stream->table, item);
  }
  if (!ended)
    ended = g_steal_pointer(&stream->table);
  return ended ? obj_of_table(vm, KIND_LIST, ended) : NULL;
}
LAZY(slice_where)

/* `table` has a stream for each column, and `held` fills the gaps if the longest is to count. */
static Obj *next_row(Vm *vm, Stream *stream) {
  Table *row = table_new(vm, stream->table->count);
  bool has_any = false;
  for (size_t i = 0; i < stream->table->count; i++) {
    Obj *item = stream_next(vm, stream->table->items[i]->stream);
    if (!item && !stream->held)
      return NULL;
    has_any |= item != NULL;
    table_append(vm, row, item ? item : stream->held);
  }
  return has_any ? obj_of_table(vm, KIND_LIST, row) : NULL;
}

static Obj *zip(Vm *vm, const Args *args) {
  Table *columns = table_new(vm, args->rest->count);
  for (size_t i = 0; i < args->rest->count; i++) {
    Stream *column = stream_over(vm, args->rest->items[i]);
    table_append(vm, columns, obj_new(vm, (Obj){.kind = KIND_STREAM, .stream = column}));
  }
  return stream_new(vm, (Stream){.next = next_row, .table = columns});
}

static Obj *zip_longest(Vm *vm, const Args *args) {
  Obj *filler = table_get(vm, args->keywords, obj_literal(vm, "default"));
  if (args->keywords->count > (filler ? 1 : 0))
    vm_fail(vm, "the only keyword of zipLongest is 'default'");
  Obj *rows = zip(vm, args);
  rows->stream->held = filler ? filler : obj_null();
  return rows;
}

static Obj *next_joined(Vm *vm, Stream *stream) {
  Obj *const *at = stream->args->at;
  for (;;) {
    for (Obj *other; (other = stream_next_inner(vm, stream));)
      if (obj_truth(vm, eval_lambda(vm, at[2], stream->held, other)))
        return eval_lambda(vm, at[3], stream->held, other);
    stream->held = stream_next(vm, stream->source);
    if (!stream->held)
      return NULL;
    stream->inner = stream_over(vm, at[1]);
  }
}

static Obj *join(Vm *vm, const Args *args) {
  Args rereadable = *args;
  rereadable.at[1] = stream_memorize(vm, args->at[1]);
  return stream_of_call(vm, &rereadable, next_joined);
}

static Obj *memorize(Vm *vm, const Args *args) { return stream_memorize(vm, args->at[0]); }

static Obj *default_if_empty(Vm *vm, const Args *args) {
  Obj *collection = memorize(vm, args);
  return stream_next(vm, stream_over(vm, collection)) ? collection : args->at[1];
}

const Builtin library_queries[] = {
    METHOD("where", "collection:collection predicate:lambda", where),
    METHOD("filter", "collection:collection predicate:lambda", where),
    METHOD("select", "collection:collection selector:lambda", selected),
    METHOD("map", "collection:collection selector:lambda", selected),
    METHOD("selectMany", "collection:collection selector:lambda", select_many),
    METHOD("skip", "collection:collection count:int", skip),
    METHOD("take", "collection:collection count:int", take),
    METHOD("limit", "collection:collection count:int", take),
    METHOD("skipWhile", "collection:collection predicate:lambda", skip_while),
    METHOD("takeWhile", "collection:collection predicate:lambda", take_while),
    EITHER("distinct", "collection:collection keySelector:lambda=", distinct),
    EITHER("enumerate", "collection:collection start:int=", enumerate),
    METHOD("accumulate", "collection:collection selector:lambda seed:any=", accumulate),
    METHOD("slice", "collection:collection length:int", slice),
    METHOD("splitWhere", "collection:collection predicate:lambda", split_where),
    METHOD("sliceWhere", "collection:collection predicate:lambda", slice_where),
    METHOD("zip", "*:collection", zip),
    METHOD("zipLongest", "*:collection **", zip_longest),
    METHOD("join", "collection1:collection collection2:collection predicate:lambda selector:lambda",
           join),
    METHOD("memorize", "collection:collection", memorize),
    METHOD("defaultIfEmpty", "collection:collection default:collection", default_if_empty),
    {0},
};
