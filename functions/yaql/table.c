#include "functions/yaql/object.h"

#include <string.h>

enum { UNINDEXED_ITEMS = 8 }; /* up to here, a scan beats a hash index */

static Obj **resized(Vm *vm, Obj *const *slots, size_t count, uint64_t capacity) {
  Obj **copy = vm_new(vm, Obj *, capacity);
  return count ? memcpy(copy, slots, count * sizeof *slots) : copy;
}

Table *table_new(Vm *vm, uint64_t capacity) {
  Table *table = vm_new(vm, Table, 1);
  table->items = vm_new(vm, Obj *, capacity);
  table->capacity = capacity;
  return table;
}

Table *table_copy(Vm *vm, const Table *table, size_t more_room) {
  Table *copy = vm_new(vm, Table, 1);
  *copy = *table;
  copy->capacity = table->count + more_room;
  copy->items = resized(vm, table->items, table->count, copy->capacity);
  if (table->values)
    copy->values = resized(vm, table->values, table->count, copy->capacity);
  if (table->index)
    copy->index = memcpy(vm_new(vm, uint32_t, table->index_size), table->index,
                         table->index_size * sizeof(uint32_t));
  return copy;
}

Table *table_slice(Vm *vm, const Table *table, size_t start, size_t end) {
  return table_copy(vm, &(Table){.items = table->items + start, .count = end - start}, 0);
}

Table *table_reversed(Vm *vm, const Table *table) {
  Table *reversed = table_new(vm, table->count);
  for (size_t i = table->count; i > 0; i--)
    table_append(vm, reversed, table->items[i - 1]);
  return reversed;
}

void table_append(Vm *vm, Table *table, Obj *item) {
  if (table->count == table->capacity) {
    size_t capacity = MAX(4, 2 * table->capacity);
    table->items = resized(vm, table->items, table->count, capacity);
    if (table->values)
      table->values = resized(vm, table->values, table->count, capacity);
    table->capacity = capacity;
  }
  table->items[table->count++] = item;
}

void table_append_entry(Vm *vm, Table *table, Obj *new_key, Obj *value) {
  table_append(vm, table, new_key);
  if (!table->values)
    table->values = vm_new(vm, Obj *, table->capacity);
  table->values[table->count - 1] = value;
}

/* The cell of the index that has the item, or else the empty one where it belongs. */
static uint32_t *cell_for(Vm *vm, const Table *table, Obj *item) {
  uint32_t hash = obj_hash(vm, item);
  size_t mask = table->index_size - 1;
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    uint32_t *cell = &table->index[at];
    if (!*cell)
      return cell;
    vm_spend(vm, 1);
    Obj *held = table->items[*cell - 1];
    if (held == item || (obj_hash(vm, held) == hash && obj_equal(vm, held, item)))
      return cell;
  }
}

static void update_index(Vm *vm, Table *table) {
  if (2 * table->count > table->index_size) {
    size_t size = (size_t)1 << g_bit_storage(3 * table->count);
    table->index = vm_new(vm, uint32_t, size);
    table->index_size = size;
    table->indexed = 0;
  }
  for (; table->indexed < table->count; table->indexed++) {
    uint32_t *cell = cell_for(vm, table, table->items[table->indexed]);
    if (!*cell)
      *cell = table->indexed + 1;
  }
}

ptrdiff_t table_find(Vm *vm, Table *table, Obj *item) {
  vm_spend(vm, 1);
  if (table->count > UNINDEXED_ITEMS) {
    update_index(vm, table);
    return (ptrdiff_t)*cell_for(vm, table, item) - 1;
  }
  for (size_t i = 0; i < table->count; i++)
    if (obj_equal(vm, table->items[i], item))
      return (ptrdiff_t)i;
  return -1;
}

Obj *table_get(Vm *vm, Table *table, Obj *key) {
  ptrdiff_t place = table_find(vm, table, key);
  return place < 0 ? NULL : table->values[place];
}

void table_put(Vm *vm, Table *table, Obj *key, Obj *value) {
  ptrdiff_t place = table_find(vm, table, key);
  if (place < 0)
    table_append_entry(vm, table, key, value);
  else
    table->values[place] = value;
}

bool table_add(Vm *vm, Table *table, Obj *item) {
  bool is_new = table_find(vm, table, item) < 0;
  if (is_new)
    table_append(vm, table, item);
  return is_new;
}
