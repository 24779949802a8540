/* Building strings, counting their characters, and any value as text. */
#pragma once

#include "functions/yaql/object.h"

/* Starts as {0}, and grows in the arena. */
typedef struct {
  char *bytes;
  size_t length, capacity;
} Text;

void text_add_bytes(Vm *vm, Text *text, const char *bytes, size_t length);
void text_add(Vm *vm, Text *text, const char *words);
void text_add_string(Vm *vm, Text *text, const Obj *string);
void text_add_character(Vm *vm, Text *text, gunichar character);
void text_add_repeated(Vm *vm, Text *text, const char *bytes, size_t length, int64_t times);
G_GNUC_PRINTF(3, 4) void text_add_printf(Vm *vm, Text *text, const char *format, ...);
Obj *text_finish(Vm *vm, const Text *text);

/* The characters in the first `length` bytes of a string. */
int64_t text_count(Vm *vm, const char *bytes, size_t length);
/* Where character `index` starts, in bytes; at most the string's length. */
size_t text_offset(Vm *vm, const Obj *string, int64_t index);
Obj *text_characters(Vm *vm, const Obj *string); /* as a list */

/* repr.c. Each gives a string that has been read. */
Obj *text_of(Vm *vm, Obj *obj);           /* yaql's str(): null, true */
Obj *text_as_python(Vm *vm, Obj *obj);    /* Python's str(): None, True */
Obj *text_as_source(Vm *vm, Obj *obj);    /* Python's repr() */
const char *text_brief(Vm *vm, Obj *obj); /* for messages */
