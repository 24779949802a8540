/* Strings. Positions and lengths are in characters. */
#include "functions/yaql/library/library.h"

#include <string.h>

enum { FROM_LEFT = 1, FROM_RIGHT = 2, FROM_BOTH = 3 };

typedef struct {
  const char *start, *end;
} Span;

static Span span_of(const Obj *string) {
  return (Span){string->text, string->text + string->length};
}

static Obj *string_of(Vm *vm, Span span) {
  return obj_string(vm, span.start, span.end - span.start);
}

static const char *find_last(Vm *vm, Span span, const Obj *part) {
  for (size_t room = span.end - span.start; room >= part->length; room--) {
    const char *at = span.start + room - part->length;
    if (!part->length)
      return at;
    if (*at != *part->text)
      continue;
    vm_spend(vm, 1 + part->length / 256);
    if (!memcmp(at, part->text, part->length))
      return at;
  }
  return NULL;
}

/* Where `part` stands in the span, or NULL. */
static const char *find(Vm *vm, Span span, const Obj *part, int side) {
  const char *found = side == FROM_RIGHT
                          ? find_last(vm, span, part)
                          : memmem(span.start, span.end - span.start, part->text, part->length);
  vm_spend_bytes(vm, side == FROM_RIGHT ? span.end - (found ? found : span.start)
                                        : (found ? found + part->length : span.end) - span.start);
  return found;
}

static Obj *to_string(Vm *vm, const Args *args) {
  return args->at[0]->kind == KIND_STRING ? args->at[0] : text_of(vm, args->at[0]);
}

static Obj *length(Vm *vm, const Args *args) {
  return obj_integer(vm, text_count(vm, args->at[0]->text, args->at[0]->length));
}

static Obj *concat(Vm *vm, const Args *args) {
  Obj *const *parts = args->rest ? args->rest->items : args->at;
  size_t count = args->rest ? args->rest->count : 2;
  Text text = {.capacity = 1};
  for (size_t i = 0; i < count; i++)
    text.capacity += parts[i]->length;
  text.bytes = vm_new(vm, char, text.capacity);
  for (size_t i = 0; i < count; i++)
    text_add_string(vm, &text, parts[i]);
  return text_finish(vm, &text);
}

/* The variant is the place of the string among the arguments, here and in join(). */
static Obj *multiply(Vm *vm, const Args *args) {
  const Obj *string = args->at[args->variant];
  Text text = {0};
  text_add_repeated(vm, &text, string->text, string->length, obj_size(args->at[!args->variant], 0));
  return text_finish(vm, &text);
}

static Obj *join(Vm *vm, const Args *args) {
  Text text = {0};
  bool is_first = true;
  FOR_EACH(vm, item, args->at[!args->variant]) {
    if (!is_first)
      text_add_string(vm, &text, args->at[args->variant]);
    text_add_string(vm, &text, text_of(vm, item));
    is_first = false;
  }
  return text_finish(vm, &text);
}

static Obj *change_case(Vm *vm, const Args *args) {
  Span span = span_of(args->at[0]);
  Text text = {0};
  vm_spend(vm, args->at[0]->length / 2);
  for (const char *at = span.start; at < span.end; at += strlen(at) + 1) { /* GLib stops at NUL */
    char *changed = args->variant == 'A' ? g_utf8_strup(at, -1) : g_utf8_strdown(at, -1);
    text_add_bytes(vm, &text, "", at > span.start);
    text_add(vm, &text, vm_own(vm, changed, g_free));
    vm_spend(vm, 4);
  }
  text_add_bytes(vm, &text, "", span.end > span.start && !span.end[-1]);
  return text_finish(vm, &text);
}

/* Whether the character at `at` is one of `characters`, or without them, is white space. */
static bool is_among(Vm *vm, const char *at, const Obj *characters) {
  if (obj_is(characters, KIND_STRING)) {
    vm_spend_bytes(vm, characters->length);
    return memmem(characters->text, characters->length, at, g_utf8_next_char(at) - at);
  }
  gunichar character = g_utf8_get_char(at);
  return g_unichar_isspace(character) || character == '\v' || character == 0x85 ||
         (character >= 0x1c && character <= 0x1f);
}

/* Drops characters from the sides for as long as is_among() gives `among`. */
static Span drop(Vm *vm, Span span, int sides, const Obj *characters, bool among) {
  size_t before = span.end - span.start;
  while ((sides & FROM_LEFT) && span.start < span.end &&
         is_among(vm, span.start, characters) == among)
    span.start = g_utf8_next_char(span.start);
  while ((sides & FROM_RIGHT) && span.start < span.end &&
         is_among(vm, g_utf8_prev_char(span.end), characters) == among)
    span.end = g_utf8_prev_char(span.end);
  vm_spend(vm, (before - (span.end - span.start)) / 4);
  return span;
}

static Obj *trim(Vm *vm, const Args *args) {
  return string_of(vm, drop(vm, span_of(args->at[0]), args->variant, args->at[1], true));
}

static Obj *norm(Vm *vm, const Args *args) {
  Obj *trimmed = args->at[0]->kind == KIND_STRING ? trim(vm, args) : NULL;
  return trimmed && trimmed->length ? trimmed : obj_null();
}

static Obj *is_empty(Vm *vm, const Args *args) {
  if (args->at[0]->kind == KIND_NULL)
    return obj_boolean(true);
  int sides = obj_size(args->at[1], true) ? FROM_BOTH : 0;
  Span span = drop(vm, span_of(args->at[0]), sides, args->at[2], true);
  return obj_boolean(span.start == span.end);
}

/* The next separator from one side: `separator`, or else a run of white space. Empty if none. */
static Span next_gap(Vm *vm, Span span, const Obj *separator, int side) {
  if (separator) {
    const char *found = find(vm, span, separator, side);
    return found ? (Span){found, found + separator->length} : (Span){0};
  }
  Span from_gap = drop(vm, span, side, NULL, false);
  Span beyond = drop(vm, from_gap, side, NULL, true);
  return side == FROM_LEFT ? (Span){from_gap.start, beyond.start}
                           : (Span){beyond.end, from_gap.end};
}

static Obj *split(Vm *vm, const Args *args) {
  const Obj *separator = obj_is(args->at[1], KIND_STRING) ? args->at[1] : NULL;
  if (separator && !separator->length)
    vm_fail(vm, "the separator is empty");
  int side = args->variant;
  Span rest = drop(vm, span_of(args->at[0]), separator ? 0 : side, NULL, true);
  Table *parts = table_new(vm, 0);
  for (int64_t left = obj_size(args->at[2], -1); left; left--) {
    Span gap = next_gap(vm, rest, separator, side);
    if (gap.start == gap.end)
      break;
    Span before = {rest.start, gap.start};
    Span after = {gap.end, rest.end};
    table_append(vm, parts, string_of(vm, side == FROM_LEFT ? before : after));
    rest = side == FROM_LEFT ? after : before;
  }
  if (separator || rest.start < rest.end)
    table_append(vm, parts, string_of(vm, rest));
  return obj_python_list(vm, side == FROM_LEFT ? parts : table_reversed(vm, parts));
}

static Obj *replaced(Vm *vm, Obj *string, const Obj *old, const Obj *new, int64_t count) {
  Text text = {0};
  Span rest = span_of(string);
  const char *copied = rest.start;
  for (const char *found; count && (found = find(vm, rest, old, FROM_LEFT)); count--) {
    vm_spend(vm, 1);
    text_add_bytes(vm, &text, copied, found - copied);
    text_add_string(vm, &text, new);
    copied = found + old->length;
    if (copied == rest.end)
      break;
    rest.start = old->length ? copied : g_utf8_next_char(copied);
  }
  text_add_bytes(vm, &text, copied, rest.end - copied);
  return text_finish(vm, &text);
}

static Obj *replace(Vm *vm, const Args *args) {
  return replaced(vm, args->at[0], args->at[1], args->at[2], obj_size(args->at[3], -1));
}

static Obj *replace_each(Vm *vm, const Args *args) {
  const Table *changes = obj_table(vm, args->at[1]);
  Obj *string = args->at[0];
  for (size_t i = 0; i < changes->count; i++)
    string = replaced(vm, string, text_of(vm, changes->items[i]), text_of(vm, changes->values[i]),
                      obj_size(args->at[2], -1));
  return string;
}

/* As a slice in Python, where a negative bound counts from the end. NULLs if it is backwards. */
static Span slice(Vm *vm, const Obj *string, int64_t size, int64_t start, int64_t end) {
  start = start < 0 ? MAX(start + size, 0) : start;
  end = end < 0 ? MAX(end + size, 0) : MIN(end, size);
  if (start > end)
    return (Span){0};
  return (Span){string->text + text_offset(vm, string, start),
                string->text + text_offset(vm, string, end)};
}

static Obj *substring(Vm *vm, const Args *args) {
  int64_t size = length(vm, args)->integer;
  int64_t start = obj_size(args->at[1], 0);
  int64_t count = obj_size(args->at[2], -1);
  start += start < 0 ? size : 0;
  Span span = slice(vm, args->at[0], size, start, start + (count < 0 ? size : count));
  return span.start ? string_of(vm, span) : obj_literal(vm, "");
}

static Obj *index_of(Vm *vm, const Args *args) {
  const Obj *string = args->at[0];
  int64_t size = length(vm, args)->integer;
  int64_t start = obj_size(args->at[2], 0);
  int64_t count = obj_size(args->at[3], -1);
  start += start < 0 && args->at[3] ? size : 0;
  Span span = slice(vm, string, size, start, count < 0 ? size : start + count);
  const char *found = span.start ? find(vm, span, args->at[1], args->variant) : NULL;
  return obj_integer(vm, found ? text_count(vm, string->text, found - string->text) : -1);
}

static Obj *is_in(Vm *vm, const Args *args) {
  return obj_boolean(find(vm, span_of(args->at[1]), args->at[0], FROM_LEFT));
}

static Obj *has_affix(Vm *vm, const Args *args) {
  const Obj *string = args->at[0];
  for (size_t i = 0; i < args->rest->count; i++) {
    const Obj *affix = args->rest->items[i];
    if (affix->length > string->length)
      continue;
    vm_spend_bytes(vm, affix->length);
    size_t offset = args->variant == FROM_LEFT ? 0 : string->length - affix->length;
    if (!memcmp(string->text + offset, affix->text, affix->length))
      return obj_boolean(true);
  }
  return obj_boolean(false);
}

static Obj *to_characters(Vm *vm, const Args *args) { return text_characters(vm, args->at[0]); }

static bool is_in_class(char c, size_t parameter) {
  bool is_space = g_ascii_isspace(c) || c == '\v';
  const bool classes[] = {g_ascii_isdigit(c),   g_ascii_isxdigit(c), g_ascii_islower(c),
                          g_ascii_isupper(c),   g_ascii_isalpha(c),  g_ascii_isalpha(c),
                          c >= '0' && c <= '7', g_ascii_ispunct(c),  g_ascii_isprint(c) || is_space,
                          g_ascii_islower(c),   g_ascii_isupper(c),  is_space};
  return classes[parameter];
}

static Obj *character_classes(Vm *vm, const Args *args) {
  Table *characters = table_new(vm, 0);
  for (int c = 1; c <= '~'; c++) {
    bool is_wanted = false;
    for (size_t i = 0; i < G_N_ELEMENTS(args->at); i++)
      is_wanted |= obj_size(args->at[i], false) && is_in_class(c, i);
    vm_spend(vm, 2);
    if (is_wanted)
      table_append(vm, characters, obj_string(vm, &(char){c}, 1));
  }
  return obj_of_table(vm, KIND_LIST, characters);
}

const Builtin library_strings[] = {
    OPERATOR("+", "left:string right:string", concat),
    OPERATOR("*", "left:string right:int", multiply, 0),
    OPERATOR("*", "left:int right:string", multiply, 1),
    OPERATOR("in", "left:string right:string", is_in),
    FUNCTION("str", "value:any", to_string),
    FUNCTION("isString", "arg:any", library_is_kind, KIND_STRING),
    FUNCTION("concat", "*:string", concat),
    EITHER("len", "string:string", length),
    METHOD("join", "separator:string sequence:collection", join, 0),
    METHOD("join", "sequence:collection separator:string", join, 1),
    METHOD("toUpper", "string:string", change_case, 'A'),
    METHOD("toLower", "string:string", change_case, 'a'),
    METHOD("trim", "string:string chars:string?=", trim, FROM_BOTH),
    METHOD("trimLeft", "string:string chars:string?=", trim, FROM_LEFT),
    METHOD("trimRight", "string:string chars:string?=", trim, FROM_RIGHT),
    EITHER("norm", "string:string? chars:string?=", norm, FROM_BOTH),
    EITHER("isEmpty", "string:string? trim:bool= chars:string?=", is_empty),
    METHOD("split", "string:string separator:string?= maxSplits:int=", split, FROM_LEFT),
    METHOD("rightSplit", "string:string separator:string?= maxSplits:int=", split, FROM_RIGHT),
    METHOD("replace", "string:string old:string new:string count:int=", replace),
    METHOD("replace", "string:string replacements:dict count:int=", replace_each),
    METHOD("substring", "string:string start:int length:int=", substring),
    METHOD("indexOf", "string:string sub:string start:int= length:int=", index_of, FROM_LEFT),
    METHOD("lastIndexOf", "string:string sub:string start:int= length:int=", index_of, FROM_RIGHT),
    METHOD("startsWith", "string:string *:string", has_affix, FROM_LEFT),
    METHOD("endsWith", "string:string *:string", has_affix, FROM_RIGHT),
    METHOD("toCharArray", "string:string", to_characters),
    FUNCTION("characters",
             "digits:bool?= hexdigits:bool?= asciiLowercase:bool?= asciiUppercase:bool?= "
             "asciiLetters:bool?= letters:bool?= octdigits:bool?= punctuation:bool?= "
             "printable:bool?= lowercase:bool?= uppercase:bool?= whitespace:bool?=",
             character_classes),
    {0},
};
