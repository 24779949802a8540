#include "functions/yaql/object.h"

#include <string.h>

/* Threads share these; nothing writes to a null or a boolean that has been read. */
static Obj null_obj = {.kind = KIND_NULL};
static Obj booleans[] = {{.kind = KIND_BOOLEAN}, {.kind = KIND_BOOLEAN, .integer = 1}};

Obj *obj_null(void) { return &null_obj; }

Obj *obj_boolean(bool boolean) { return &booleans[boolean]; }

Obj *obj_new(Vm *vm, Obj model) {
  Obj *obj = vm_new(vm, Obj, 1);
  *obj = model;
  return obj;
}

Obj *obj_integer(Vm *vm, int64_t integer) {
  return obj_new(vm, (Obj){.kind = KIND_INTEGER, .integer = integer});
}

Obj *obj_float(Vm *vm, double real) { return obj_new(vm, (Obj){.kind = KIND_FLOAT, .real = real}); }

Obj *obj_string(Vm *vm, const char *text, size_t length) {
  vm_spend(vm, 1);
  char *copy = memcpy(vm_new(vm, char, length + 1), text, length);
  return obj_new(vm, (Obj){.kind = KIND_STRING, .text = copy, .length = length});
}

Obj *obj_literal(Vm *vm, const char *text) {
  return obj_new(vm, (Obj){.kind = KIND_STRING, .text = text, .length = strlen(text)});
}

Obj *obj_of_table(Vm *vm, Kind kind, Table *table) {
  return obj_new(vm, (Obj){.kind = kind, .table = table});
}

Obj *obj_python_list(Vm *vm, Table *table) {
  return obj_new(vm, (Obj){.kind = KIND_LIST, .is_python_list = true, .table = table});
}

Obj *obj_pair(Vm *vm, Obj *first, Obj *second) {
  Table *pair = table_new(vm, 2);
  table_append(vm, pair, first);
  table_append(vm, pair, second);
  return obj_of_table(vm, KIND_LIST, pair);
}

bool obj_truth(Vm *vm, Obj *obj) {
  if (obj_is(obj, KINDS_TABLE))
    return obj_count(vm, obj) > 0;
  switch (obj_read(vm, obj)->kind) {
  case KIND_NULL:
    return false;
  case KIND_BOOLEAN:
  case KIND_INTEGER:
  case KIND_TIMESPAN:
    return obj->is_big || obj->integer != 0;
  case KIND_FLOAT:
    return obj->real != 0;
  case KIND_STRING:
    return obj->length > 0;
  default:
    return true;
  }
}

const char *obj_kind_name(const Obj *obj) {
  static const char *const names[] = {
      "null",   "boolean", "integer",  "float",    "string",   "list",  "dict",    "set",
      "values", "query",   "ordering", "datetime", "timespan", "regex", "context", "expression"};
  return names[g_bit_nth_lsf(obj->kind, -1)];
}

int64_t obj_size(const Obj *integer, int64_t if_absent) {
  const int64_t vast = INT64_MAX / 4;
  if (!integer || integer->kind == KIND_NULL)
    return if_absent;
  return integer->is_big ? mpz_sgn(integer->big) * vast : CLAMP(integer->integer, -vast, vast);
}
