#include "functions/yaql/stream.h"

static Stream *allocate(Vm *vm, Stream model) {
  Stream *stream = vm_new(vm, Stream, 1);
  *stream = model;
  stream->position = vm->position;
  return stream;
}

Obj *stream_new(Vm *vm, Stream model) {
  return obj_new(vm, (Obj){.kind = KIND_STREAM, .stream = allocate(vm, model)});
}

Obj *stream_of_call(Vm *vm, const Args *args, StreamNext *next) {
  Args *kept = vm_new(vm, Args, 1);
  *kept = *args;
  Stream *source = obj_is(args->at[0], KINDS_ITERABLE) ? stream_over(vm, args->at[0]) : NULL;
  return stream_new(vm, (Stream){.next = next, .args = kept, .source = source});
}

Obj *stream_next(Vm *vm, Stream *stream) {
  if (!stream->next)
    return NULL;
  unsigned outer = vm->position;
  vm->position = stream->position;
  vm_enter(vm);
  Obj *item = stream->next(vm, stream);
  vm_leave(vm);
  vm->position = outer;
  if (!item)
    stream->next = NULL;
  return item;
}

Obj *stream_next_inner(Vm *vm, Stream *stream) {
  return stream->inner ? stream_next(vm, stream->inner) : NULL;
}

static Obj *next_in_table(G_GNUC_UNUSED Vm *vm, Stream *stream) {
  return (size_t)stream->index < stream->table->count ? stream->table->items[stream->index++]
                                                      : NULL;
}

/* All readers of a memorized query share its source and its table. */
static Obj *next_memorized(Vm *vm, Stream *stream) {
  Obj *item = (size_t)stream->index < stream->table->count ? NULL : stream_next(vm, stream->source);
  if (item)
    table_append(vm, stream->table, item);
  return next_in_table(vm, stream);
}

Obj *stream_memorize(Vm *vm, Obj *collection) {
  if (collection->kind != KIND_STREAM)
    return collection;
  return stream_new(vm, (Stream){.next = next_memorized,
                                 .source = stream_over(vm, collection),
                                 .table = table_new(vm, 0)});
}

Stream *stream_over(Vm *vm, Obj *collection) {
  if (collection->kind != KIND_STREAM)
    return allocate(vm, (Stream){.next = next_in_table, .table = stream_collect(vm, collection)});
  Stream *stream = collection->stream;
  return stream->next == next_memorized ? allocate(vm, *stream) : stream;
}

Table *stream_collect(Vm *vm, Obj *collection) {
  if (!obj_is(collection, KINDS_ITERABLE))
    vm_fail(vm, "a collection is needed, not this %s", obj_kind_name(collection));
  if (collection->kind == KIND_ORDERING)
    return ordering_sort(vm, collection->ordering);
  if (collection->kind != KIND_STREAM)
    return obj_table(vm, collection);
  Table *items = table_new(vm, 0);
  FOR_EACH(vm, item, collection) { table_append(vm, items, item); }
  return items;
}

static Obj *next_flattened(Vm *vm, Stream *stream, bool deeply) {
  unsigned kinds = stream->index;
  for (;;) {
    Obj *item = stream_next_inner(vm, stream);
    if (item)
      return item;
    item = stream_next(vm, stream->source);
    if (!obj_is(item, kinds))
      return item;
    stream->inner = stream_over(vm, deeply ? stream_flatten(vm, item, kinds, true) : item);
  }
}

static Obj *next_deep(Vm *vm, Stream *stream) { return next_flattened(vm, stream, true); }

static Obj *next_shallow(Vm *vm, Stream *stream) { return next_flattened(vm, stream, false); }

Obj *stream_flatten(Vm *vm, Obj *parts, unsigned kinds, bool deeply) {
  return stream_new(vm, (Stream){.next = deeply ? next_deep : next_shallow,
                                 .source = stream_over(vm, parts),
                                 .index = kinds});
}
