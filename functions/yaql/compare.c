/* Equality as Python has it, a hash that agrees with it, and yaql's order. */
#include "functions/yaql/integer.h"

#include <math.h>
#include <string.h>

#define ORDER_OF(a, b) ((a) < (b) ? ORDER_LESS : (a) > (b) ? ORDER_GREATER : ORDER_SAME)

static uint32_t scramble(uint64_t bits) {
  bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 29)) * 0xbf58476d1ce4e5b9U;
  return bits >> 32;
}

uint32_t obj_hash_text(const char *text, size_t length) {
  uint64_t hash = length;
  uint64_t word;
  for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
    memcpy(&word, text, sizeof word);
    hash = (hash ^ (hash >> 31) ^ word) * 0x9e3779b97f4a7c15U;
  }
  word = 0;
  memcpy(&word, text, length);
  return scramble(scramble(hash) ^ word) | 1U << 31;
}

/* An integer hashes as the float that it equals, if there is one. */
static uint32_t hash_number(Vm *vm, const Obj *number) {
  double real = number->kind == KIND_FLOAT ? number->real
                : number->is_big           ? mpz_get_d(number->big)
                                           : (double)number->integer;
  if (number->is_big && (isinf(real) || mpz_cmp_d(number->big, real))) {
    size_t bytes = mpz_size(number->big) * sizeof(mp_limb_t);
    vm_spend_bytes(vm, bytes);
    return obj_hash_text((const char *)mpz_limbs_read(number->big), bytes);
  }
  if (real >= -0x1p63 && real < 0x1p63 && real == trunc(real) && number->kind == KIND_FLOAT)
    return scramble((int64_t)real);
  if (number->kind != KIND_FLOAT && !number->is_big)
    return scramble(number->integer);
  return obj_hash_text((const char *)&real, sizeof real);
}

static uint32_t hash_table(Vm *vm, const Obj *container) {
  const Table *table = container->table;
  uint64_t hash = container->kind;
  vm_enter(vm);
  vm_spend(vm, table->count);
  for (size_t i = 0; i < table->count; i++) {
    uint64_t other = container->kind == KIND_DICT   ? obj_hash(vm, table->values[i])
                     : container->kind == KIND_LIST ? i
                                                    : 0;
    hash += scramble(other << 32 | obj_hash(vm, table->items[i]));
  }
  vm_leave(vm);
  return scramble(hash) | 1U << 31;
}

uint32_t obj_hash(Vm *vm, Obj *obj) {
  if (obj->hash)
    return obj->hash;
  if (obj_is(obj_read(vm, obj), KINDS_NUMERIC))
    return hash_number(vm, obj);
  switch (obj->kind) {
  case KIND_NULL:
    return 0;
  case KIND_STRING:
    return obj->hash = obj_hash_text(obj->text, obj->length);
  case KIND_LIST:
  case KIND_DICT:
  case KIND_SET:
    return obj->hash = hash_table(vm, obj);
  case KIND_DATETIME:
    return scramble(obj->clock - obj->offset);
  case KIND_TIMESPAN:
    return scramble(obj->integer);
  default:
    return scramble((uintptr_t)obj);
  }
}

static Order order_numbers(Vm *vm, const Obj *a, const Obj *b) {
  if ((a->kind == KIND_FLOAT && isnan(a->real)) || (b->kind == KIND_FLOAT && isnan(b->real)))
    return ORDER_NONE;
  if (a->kind == KIND_FLOAT && b->kind == KIND_FLOAT)
    return ORDER_OF(a->real, b->real);
  if (a->kind != KIND_FLOAT && b->kind != KIND_FLOAT && !a->is_big && !b->is_big)
    return ORDER_OF(a->integer, b->integer);
  if (a->is_big && b->is_big)
    vm_spend_bytes(vm, mpz_size(a->big) * sizeof(mp_limb_t));
  int sign = a->kind == KIND_FLOAT   ? -mpz_cmp_d(integer_widen(vm, b), a->real)
             : b->kind == KIND_FLOAT ? mpz_cmp_d(integer_widen(vm, a), b->real)
                                     : mpz_cmp(integer_widen(vm, a), integer_widen(vm, b));
  return ORDER_OF(sign, 0);
}

static Order order_strings(Vm *vm, const Obj *a, const Obj *b) {
  size_t shared = MIN(a->length, b->length);
  vm_spend_bytes(vm, shared / 4);
  int sign = memcmp(a->text, b->text, shared);
  return sign ? ORDER_OF(sign, 0) : ORDER_OF(a->length, b->length);
}

static bool is_subset(Vm *vm, const Table *part, Table *whole) {
  for (size_t i = 0; i < part->count; i++)
    if (table_find(vm, whole, part->items[i]) < 0)
      return false;
  return true;
}

static bool contents_equal(Vm *vm, Kind kind, const Table *a, Table *b) {
  if (kind == KIND_SET)
    return is_subset(vm, a, b);
  for (size_t i = 0; i < a->count; i++) {
    Obj *other = kind == KIND_DICT ? table_get(vm, b, a->items[i]) : b->items[i];
    vm_spend(vm, 1);
    if (!other || !obj_equal(vm, kind == KIND_DICT ? a->values[i] : a->items[i], other))
      return false;
  }
  return true;
}

static bool tables_equal(Vm *vm, Obj *a, Obj *b) {
  if (a->is_python_list != b->is_python_list || obj_count(vm, a) != obj_count(vm, b))
    return false;
  vm_enter(vm);
  bool is_equal = contents_equal(vm, a->kind, obj_table(vm, a), obj_table(vm, b));
  vm_leave(vm);
  return is_equal;
}

bool obj_equal(Vm *vm, Obj *a, Obj *b) {
  if (obj_is(a, KINDS_NUMERIC) && obj_is(b, KINDS_NUMERIC))
    return order_numbers(vm, obj_read(vm, a), obj_read(vm, b)) == ORDER_SAME;
  if (a == b || a->kind != b->kind)
    return a == b;
  if (obj_is(a, KIND_STRING))
    return obj_read(vm, a)->length == obj_read(vm, b)->length &&
           order_strings(vm, a, b) == ORDER_SAME;
  if (obj_is(a, KIND_LIST | KIND_DICT | KIND_SET))
    return tables_equal(vm, a, b);
  return obj_is(a, KIND_NULL | KIND_DATETIME | KIND_TIMESPAN) && obj_order(vm, a, b) == ORDER_SAME;
}

static Order order_sets(Vm *vm, Table *a, Table *b) {
  bool is_nested = a->count < b->count ? is_subset(vm, a, b) : is_subset(vm, b, a);
  return is_nested ? ORDER_OF(a->count, b->count) : ORDER_NONE;
}

Order obj_order(Vm *vm, Obj *a, Obj *b) {
  if (a->kind == KIND_NULL || b->kind == KIND_NULL)
    return ORDER_OF(a->kind != KIND_NULL, b->kind != KIND_NULL);
  if (obj_is(a, KINDS_NUMBER) && obj_is(b, KINDS_NUMBER))
    return order_numbers(vm, obj_read(vm, a), obj_read(vm, b));
  switch (a->kind & b->kind) {
  case KIND_STRING:
    return order_strings(vm, obj_read(vm, a), obj_read(vm, b));
  case KIND_SET:
    return order_sets(vm, a->table, b->table);
  case KIND_DATETIME:
    return ORDER_OF(a->clock - a->offset, b->clock - b->offset);
  case KIND_TIMESPAN:
    return ORDER_OF(a->integer, b->integer);
  default:
    vm_fail(vm, "there is no order between %s and %s", obj_kind_name(a), obj_kind_name(b));
  }
}
