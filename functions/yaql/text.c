#include "functions/yaql/text.h"

#include <string.h>

/* Lengthens the text, and gives the place of the new bytes. A NUL follows them. */
static char *extend(Vm *vm, Text *text, uint64_t length) {
  vm_spend(vm, 1);
  if (length >= text->capacity - text->length) {
    uint64_t capacity = MAX(text->length + MIN(length, UINT64_MAX / 2) + 16, 2 * text->capacity);
    char *bytes = vm_new(vm, char, capacity);
    text->bytes = text->length ? memcpy(bytes, text->bytes, text->length) : bytes;
    text->capacity = capacity;
  }
  text->length += length;
  return text->bytes + text->length - length;
}

void text_add_bytes(Vm *vm, Text *text, const char *bytes, size_t length) {
  if (length)
    memcpy(extend(vm, text, length), bytes, length);
}

void text_add(Vm *vm, Text *text, const char *words) {
  text_add_bytes(vm, text, words, strlen(words));
}

void text_add_string(Vm *vm, Text *text, const Obj *string) {
  text_add_bytes(vm, text, string->text, string->length);
}

void text_add_character(Vm *vm, Text *text, gunichar character) {
  char bytes[6];
  text_add_bytes(vm, text, bytes, g_unichar_to_utf8(character, bytes));
}

void text_add_repeated(Vm *vm, Text *text, const char *bytes, size_t length, int64_t times) {
  uint64_t total;
  if (times <= 0 || !length)
    return;
  if (!g_uint64_checked_mul(&total, length, times))
    total = UINT64_MAX;
  char *start = memcpy(extend(vm, text, total), bytes, length);
  for (size_t done = length; done < total; done *= 2)
    memcpy(start + done, start, MIN(done, total - done));
}

void text_add_printf(Vm *vm, Text *text, const char *format, ...) {
  char small[128];
  va_list arguments;
  va_start(arguments, format);
  int length = g_vsnprintf(small, sizeof small, format, arguments);
  va_end(arguments);
  g_assert(length < (int)sizeof small);
  vm_spend(vm, 4);
  text_add(vm, text, small);
}

Obj *text_finish(Vm *vm, const Text *text) {
  return obj_new(
      vm,
      (Obj){.kind = KIND_STRING, .text = text->bytes ? text->bytes : "", .length = text->length});
}

int64_t text_count(Vm *vm, const char *bytes, size_t length) {
  int64_t count = 0;
  vm_spend_bytes(vm, length);
  for (size_t i = 0; i < length; i++)
    count += (bytes[i] & 0xc0) != 0x80;
  return count;
}

size_t text_offset(Vm *vm, const Obj *string, int64_t index) {
  if (index >= (int64_t)string->length)
    return string->length;
  const char *at = string->text;
  for (; index > 0 && at < string->text + string->length; index--)
    at = g_utf8_next_char(at);
  vm_spend_bytes(vm, 2 * (at - string->text));
  return at - string->text;
}

Obj *text_characters(Vm *vm, const Obj *string) {
  Table *characters = table_new(vm, string->length);
  for (const char *at = string->text; at < string->text + string->length; at = g_utf8_next_char(at))
    table_append(vm, characters, obj_string(vm, at, g_utf8_next_char(at) - at));
  return obj_of_table(vm, KIND_LIST, characters);
}
