/* Between the host's values and ours. Whatever only passes through is neither read nor copied, so
 * it costs nothing and keeps its own secret marks. */
#include "functions/yaql/calendar.h"
#include "functions/yaql/integer.h"
#include "functions/yaql/stream.h"
#include "functions/yaql/text.h"

#include <string.h>

enum { EXPORT_STEPS = 2 };

Obj *obj_wrap(Vm *vm, const HearthValue *value) {
  static const Kind kinds[] = {
      [HEARTH_NULL] = KIND_NULL,   [HEARTH_BOOLEAN] = KIND_BOOLEAN, [HEARTH_INTEGER] = KIND_INTEGER,
      [HEARTH_FLOAT] = KIND_FLOAT, [HEARTH_STRING] = KIND_STRING,   [HEARTH_LIST] = KIND_LIST,
      [HEARTH_MAP] = KIND_DICT};
  int32_t kind = vm->host->kind(vm->call, value);
  if (kind < HEARTH_NULL || kind > HEARTH_MAP)
    vm_abort(vm);
  bool is_container = kinds[kind] & KINDS_TABLE;
  Obj *obj = is_container ? g_hash_table_lookup(vm->wrappers, value) : NULL;
  if (obj)
    return obj;
  obj = obj_new(vm, (Obj){.kind = kinds[kind], .is_unread = kind != HEARTH_NULL, .origin = value});
  if (is_container)
    g_hash_table_insert(vm->wrappers, (gpointer)value, obj);
  return obj;
}

static Table *read_table(Vm *vm, const Obj *container) {
  size_t count = vm->host->count(vm->call, container->origin);
  Table *table = table_new(vm, count);
  for (size_t i = 0; i < count; i++) {
    Obj *item = obj_wrap(vm, vm->host->item(vm->call, container->origin, i));
    if (container->kind == KIND_DICT)
      table_append_entry(vm, table, obj_wrap(vm, vm->host->key(vm->call, container->origin, i)),
                         item);
    else
      table_append(vm, table, item);
  }
  return table;
}

static void read_integer(Vm *vm, Obj *obj) {
  if (vm->host->integer(vm->call, obj->origin, &obj->integer))
    return;
  const char *digits = vm->host->text(vm->call, obj->origin, HEARTH_TEXT_PLAIN, NULL);
  obj->big = integer_parse(vm, digits)->big;
  obj->is_big = true;
}

Obj *obj_read(Vm *vm, Obj *obj) {
  if (!obj->is_unread)
    return obj;
  if (obj->kind == KIND_STRING)
    obj->text = vm->host->string(vm->call, obj->origin, &obj->length);
  else if (obj->kind == KIND_BOOLEAN)
    obj->integer = vm->host->truth(vm->call, obj->origin) != 0;
  else if (obj->kind == KIND_FLOAT)
    obj->real = vm->host->number(vm->call, obj->origin);
  else if (obj->kind == KIND_INTEGER)
    read_integer(vm, obj);
  else
    obj->table = read_table(vm, obj);
  obj->is_unread = false;
  return obj;
}

size_t obj_count(Vm *vm, Obj *container) {
  return container->is_unread ? vm->host->count(vm->call, container->origin)
                              : container->table->count;
}

Obj *obj_item(Vm *vm, Obj *list, size_t index) {
  return list->is_unread ? obj_wrap(vm, vm->host->item(vm->call, list->origin, index))
                         : list->table->items[index];
}

Obj *obj_lookup(Vm *vm, Obj *dict, Obj *key) {
  if (!dict->is_unread || key->kind != KIND_STRING ||
      strlen(obj_read(vm, key)->text) != key->length)
    return table_get(vm, obj_table(vm, dict), key);
  vm_spend_bytes(vm, key->length);
  const HearthValue *found = vm->host->get(vm->call, dict->origin, key->text);
  return found ? obj_wrap(vm, found) : NULL;
}

static const HearthValue *export_items(Vm *vm, Obj *collection) {
  const Table *items = stream_collect(vm, collection);
  const HearthValue **values = vm_new(vm, const HearthValue *, items->count);
  for (size_t i = 0; i < items->count; i++)
    values[i] = obj_export(vm, items->items[i]);
  return vm->host->make_list(vm->call, values, items->count);
}

static const HearthValue *export_dict(Vm *vm, const Table *dict) {
  const HearthValue **pairs = vm_new(vm, const HearthValue *, 2 * dict->count);
  for (size_t i = 0; i < dict->count; i++) {
    Obj *key = dict->items[i];
    if (!obj_is(key, KINDS_SCALAR))
      vm_fail(vm, "a key in the result is a %s, which cannot be the key of a map",
              obj_kind_name(key));
    pairs[2 * i] = obj_export(vm, text_of(vm, key));
    pairs[2 * i + 1] = obj_export(vm, dict->values[i]);
  }
  return vm->host->make_map(vm->call, pairs, dict->count);
}

static const HearthValue *export_new(Vm *vm, Obj *obj) {
  switch (obj->kind) {
  case KIND_NULL:
    return vm->host->make_null(vm->call);
  case KIND_BOOLEAN:
    return vm->host->make_boolean(vm->call, obj->integer != 0);
  case KIND_INTEGER:
    if (!obj->is_big)
      return vm->host->make_integer(vm->call, obj->integer);
    obj = integer_digits(vm, obj, 10);
    return vm->host->parse_number(vm->call, obj->text, obj->length);
  case KIND_FLOAT:
    return vm->host->make_float(vm->call, obj->real);
  case KIND_STRING:
    return vm->host->make_string(vm->call, obj->text, obj->length);
  case KIND_DATETIME:
    return obj_export(vm, time_format(vm, obj, obj_literal(vm, "%Y-%m-%dT%H:%M:%S.%f")));
  case KIND_DICT:
    return export_dict(vm, obj->table);
  default:
    if (!obj_is(obj, KINDS_ITERABLE))
      vm_fail(vm, "the result holds a %s, which a template has no value for", obj_kind_name(obj));
    return export_items(vm, obj);
  }
}

const HearthValue *obj_export(Vm *vm, Obj *obj) {
  if (obj->origin)
    return obj->origin;
  vm_spend(vm, EXPORT_STEPS);
  vm_enter(vm);
  const HearthValue *value = export_new(vm, obj);
  vm_leave(vm);
  if (!value)
    vm_abort(vm);
  if (obj_is(obj, KINDS_TABLE))
    obj->origin = value;
  return value;
}
