/* Lazy sequences. As in yaql, a query is used up by reading it, unless it is memorized. */
#pragma once

#include "functions/yaql/overload.h"

typedef struct Stream Stream;
typedef Obj *StreamNext(Vm *vm, Stream *stream); /* NULL at the end; then it is not called again */

/* What the fields after `next` mean is up to it. */
struct Stream {
  StreamNext *next;
  const Args *args;
  Stream *source, *inner;
  Obj *held;
  Table *table;
  struct Search *search;
  int64_t index;
  unsigned position; /* in the expression */
};

/* The result of orderBy(), which is sorted when it is first read. */
typedef struct Ordering {
  Obj *collection;
  Table *criteria; /* each selector, with whether it descends */
  Table *sorted;
} Ordering;

Table *ordering_sort(Vm *vm, Ordering *ordering);

Obj *stream_new(Vm *vm, Stream model);
/* A stream that keeps a call's arguments, with `source` over the first if that is a collection. */
Obj *stream_of_call(Vm *vm, const Args *args, StreamNext *next);
/* Fails unless it is given a collection. */
Stream *stream_over(Vm *vm, Obj *collection);
Obj *stream_next(Vm *vm, Stream *stream);
/* The next item of `stream->inner`, if there is any. */
Obj *stream_next_inner(Vm *vm, Stream *stream);
/* All the items. The table may be the collection's own, so it must not be changed. */
Table *stream_collect(Vm *vm, Obj *collection);
Obj *stream_memorize(Vm *vm, Obj *collection);
/* The items of `parts`, with each that is of `kinds` replaced by its own items. */
Obj *stream_flatten(Vm *vm, Obj *parts, unsigned kinds, bool deeply);

#define FOR_EACH(vm, item, collection)                                                             \
  for (Stream *item##_stream = stream_over(vm, collection); item##_stream; item##_stream = NULL)   \
    for (Obj * (item); ((item) = stream_next(vm, item##_stream));)
