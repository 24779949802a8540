/* Values as text. yaql leaves most of this to Python, so Python's notation shows through. */
#include "functions/yaql/calendar.h"
#include "functions/yaql/integer.h"
#include "functions/yaql/text.h"

static void add_source(Vm *vm, Text *text, Obj *obj);

/* The host writes floats and quoted strings as Python does. `trim` bytes go from both ends. */
static void add_from_host(Vm *vm, Text *text, const HearthValue *value, size_t trim) {
  size_t length;
  const char *bytes = vm->host->text(vm->call, value, HEARTH_TEXT_PLAIN, &length);
  if (!bytes)
    vm_abort(vm);
  vm_spend(vm, 16 + length / 4);
  text_add_bytes(vm, text, bytes + trim, length - 2 * trim);
}

static void add_items(Vm *vm, Text *text, const char *opening, Obj *container,
                      const char *closing) {
  const Table *table = container->table;
  text_add(vm, text, opening);
  for (size_t i = 0; i < table->count; i++) {
    text_add(vm, text, i ? ", " : "");
    add_source(vm, text, table->items[i]);
    if (container->kind == KIND_DICT) {
      text_add(vm, text, ": ");
      add_source(vm, text, table->values[i]);
    }
  }
  text_add(vm, text, closing);
}

static void add_container(Vm *vm, Text *text, Obj *obj) {
  if (obj->kind == KIND_DICT)
    add_items(vm, text, "{", obj, "}");
  else if (obj->kind == KIND_SET && obj->table->count)
    add_items(vm, text, "frozenset({", obj, "})");
  else if (obj->kind == KIND_SET)
    text_add(vm, text, "frozenset()");
  else if (obj->is_python_list)
    add_items(vm, text, "[", obj, "]");
  else
    add_items(vm, text, "(", obj, obj->table->count == 1 ? ",)" : ")");
}

static void add_source(Vm *vm, Text *text, Obj *obj) {
  enum { FLOAT_STEPS = 100 }; /* finding the shortest digits is slow */
  vm_enter(vm);
  if (obj_is(obj_read(vm, obj), KIND_NULL | KIND_BOOLEAN)) {
    text_add(vm, text, obj->kind == KIND_NULL ? "None" : obj->integer ? "True" : "False");
  } else if (obj->kind == KIND_INTEGER) {
    text_add_string(vm, text, integer_digits(vm, obj, 10));
  } else if (obj->kind == KIND_FLOAT) {
    vm_spend(vm, FLOAT_STEPS);
    add_from_host(vm, text, obj_export(vm, obj), 0);
  } else if (obj->kind == KIND_STRING) {
    const HearthValue *string = obj_export(vm, obj);
    add_from_host(vm, text, vm->host->make_list(vm->call, &string, 1), 1);
  } else if (obj_is(obj, KIND_DATETIME | KIND_TIMESPAN)) {
    text_add_string(vm, text, time_describe(vm, obj));
  } else if (obj_is(obj, KIND_LIST | KIND_DICT | KIND_SET) && !obj->is_view) {
    add_container(vm, text, obj);
  } else {
    vm_fail(vm, "this %s has no text; a collection needs toList() first", obj_kind_name(obj));
  }
  vm_leave(vm);
}

Obj *text_as_source(Vm *vm, Obj *obj) {
  Text text = {0};
  add_source(vm, &text, obj);
  return text_finish(vm, &text);
}

Obj *text_as_python(Vm *vm, Obj *obj) {
  return obj->kind == KIND_STRING ? obj_read(vm, obj) : text_as_source(vm, obj);
}

Obj *text_of(Vm *vm, Obj *obj) {
  if (obj_is(obj, KIND_NULL | KIND_BOOLEAN))
    return obj_literal(vm, obj->kind == KIND_NULL ? "null" : obj_truth(vm, obj) ? "true" : "false");
  return text_as_python(vm, obj);
}

const char *text_brief(Vm *vm, Obj *obj) {
  if (!obj_is(obj, KINDS_SCALAR))
    return obj_kind_name(obj);
  return vm->host->text(vm->call, obj_export(vm, obj), HEARTH_TEXT_BRIEF, NULL);
}
