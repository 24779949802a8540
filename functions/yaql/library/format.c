/* format(), which speaks the language of Python's str.format(). */
#include "functions/yaql/calendar.h"
#include "functions/yaql/integer.h"
#include "functions/yaql/library/library.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_DECIMALS = 1100 }; /* a double has no more */

/* [[fill]align][sign][#][0][width][grouping][.precision][type]; what is absent is 0. */
typedef struct {
  gunichar fill;
  char align, sign, grouping, type;
  bool is_alternate, has_zero;
  int64_t width, precision; /* an absent precision is -1 */
} Spec;

static bool is_one_of(char c, const char *choices) { return c && strchr(choices, c); }

static char take_one_of(const char **at, const char *choices) {
  return is_one_of(**at, choices) ? *(*at)++ : '\0';
}

static int64_t take_number(const char **at) {
  uint64_t number = g_ascii_isdigit(**at) ? g_ascii_strtoull(*at, (char **)at, 10) : 0;
  return MIN(number, INT64_MAX / 4);
}

static Spec parse_spec(Vm *vm, Obj *text) {
  const char *at = text->text;
  Spec spec = {0};
  if (is_one_of(*g_utf8_next_char(at), "<>=^")) {
    spec.fill = g_utf8_get_char(at);
    at = g_utf8_next_char(at);
  }
  spec.align = take_one_of(&at, "<>=^");
  spec.sign = take_one_of(&at, "+- ");
  spec.is_alternate = take_one_of(&at, "#");
  spec.has_zero = take_one_of(&at, "0");
  spec.width = take_number(&at);
  spec.grouping = take_one_of(&at, ",_");
  spec.precision = at[0] == '.' && g_ascii_isdigit(at[1]) ? (at++, take_number(&at)) : -1;
  spec.type = take_one_of(&at, "sbcdnoxXeEfFgG%");
  if (at != text->text + text->length)
    vm_fail(vm, "%s is no format specification", text_brief(vm, text));
  if (!spec.fill)
    spec.fill = spec.has_zero ? '0' : ' ';
  return spec;
}

static void add_fill(Vm *vm, Text *out, gunichar fill, int64_t count) {
  char bytes[6];
  text_add_repeated(vm, out, bytes, g_unichar_to_utf8(fill, bytes), count);
}

static void add_padded(Vm *vm, Text *out, const Spec *spec, const Text *prefix, const Obj *body) {
  int64_t spare = spec->width - (int64_t)prefix->length - text_count(vm, body->text, body->length);
  int64_t before = spec->align == '>' ? spare : spec->align == '^' ? spare / 2 : 0;
  int64_t within = spec->align == '=' ? spare : 0;
  add_fill(vm, out, spec->fill, before);
  text_add_bytes(vm, out, prefix->bytes, prefix->length);
  add_fill(vm, out, spec->fill, within);
  text_add_string(vm, out, body);
  add_fill(vm, out, spec->fill, spare - before - within);
}

/* Separates the leading digits. Zeros that pad them to `width` are separated too. */
static Obj *grouped(Vm *vm, const Obj *number, const Spec *spec, int64_t width) {
  bool is_decimal = !is_one_of(spec->type, "boxX");
  int64_t size = is_decimal ? 3 : 4;
  int64_t count = strspn(number->text, is_decimal ? "0123456789" : "0123456789abcdefABCDEF");
  int64_t room = width - ((int64_t)number->length - count);
  Text text = {0};
  for (int64_t left = count ? MAX(count, room - (room - 1) / (size + 1)) : 0; left > 0; left--) {
    text_add_bytes(vm, &text, left > count ? "0" : number->text + count - left, 1);
    text_add_bytes(vm, &text, &spec->grouping, left > 1 && (left - 1) % size == 0);
  }
  text_add(vm, &text, number->text + count);
  return text_finish(vm, &text);
}

static void add_number(Vm *vm, Text *out, Spec spec, bool is_negative, Obj *digits) {
  Text prefix = {0};
  text_add(vm, &prefix, is_negative ? "-" : spec.sign == '+' ? "+" : spec.sign == ' ' ? " " : "");
  if (spec.is_alternate && is_one_of(spec.type, "boxX"))
    text_add_printf(vm, &prefix, "0%c", spec.type);
  if (!spec.align)
    spec.align = spec.has_zero ? '=' : '>';
  bool pads_with_zeros = spec.align == '=' && spec.fill == '0';
  if (spec.grouping)
    digits = grouped(vm, digits, &spec, pads_with_zeros ? spec.width - (int64_t)prefix.length : 0);
  add_padded(vm, out, &spec, &prefix, digits);
}

static char *print_float(Vm *vm, double real, bool is_alternate, int64_t precision, char type) {
  if (precision > MOST_DECIMALS)
    vm_fail(vm, "the precision of a float can be at most %d", MOST_DECIMALS);
  char format[16];
  int size = DBL_MAX_10_EXP + (int)precision + 16;
  vm_spend(vm, 16 + precision);
  g_snprintf(format, sizeof format, "%%%s.%d%c", is_alternate ? "#" : "", (int)precision, type);
  return g_ascii_formatd(vm_new(vm, char, size), size, format, real);
}

/* With a precision and no type: as 'g', but a whole number ends in ".0", which counts as a digit.
 */
static Obj *untyped_float(Vm *vm, double real, const Spec *spec) {
  int64_t precision = MAX(spec->precision, 1);
  char *text = print_float(vm, real, spec->is_alternate, precision, 'g');
  if (!isfinite(real) || strpbrk(text, ".e"))
    return obj_literal(vm, text);
  Text longer = {0};
  int64_t digits = strlen(text);
  if (digits < precision) {
    text_add(vm, &longer, text);
    text_add(vm, &longer, ".0");
    return text_finish(vm, &longer);
  }
  int64_t needed = digits;
  while (needed > 1 && text[needed - 1] == '0')
    needed--;
  return obj_literal(vm, print_float(vm, real, false, needed - 1, 'e'));
}

static Obj *float_digits(Vm *vm, double real, const Spec *spec) {
  if (!spec->type)
    return spec->precision < 0 ? text_of(vm, obj_float(vm, real)) : untyped_float(vm, real, spec);
  bool is_percent = spec->type == '%';
  char type = is_percent ? 'f' : spec->type == 'n' ? 'g' : spec->type;
  Text text = {0};
  text_add(vm, &text,
           print_float(vm, is_percent ? real * 100 : real, spec->is_alternate,
                       spec->precision < 0 ? 6 : spec->precision, type));
  text_add(vm, &text, is_percent ? "%" : "");
  return text_finish(vm, &text);
}

static void add_integer(Vm *vm, Text *out, const Spec *spec, const Obj *integer) {
  int64_t code = obj_size(integer, 0);
  Text text = {0};
  if (spec->type != 'c') {
    int base = spec->type == 'b'             ? 2
               : spec->type == 'o'           ? 8
               : is_one_of(spec->type, "xX") ? 16
                                             : 10;
    text_add(vm, &text,
             integer_digits(vm, integer, spec->type == 'X' ? -base : base)->text + (code < 0));
  } else if (code >= 0 && code <= UINT32_MAX && g_unichar_validate(code)) {
    text_add_character(vm, &text, code);
  } else {
    vm_fail(vm, "%" G_GINT64_FORMAT " is not the code of a character", code);
  }
  add_number(vm, out, *spec, code < 0, text_finish(vm, &text));
}

static void add_by_spec(Vm *vm, Text *out, Obj *value, Obj *spec_text) {
  Spec spec = parse_spec(vm, spec_text);
  bool is_whole = obj_is(value, KIND_INTEGER | KIND_BOOLEAN);
  if (value->kind == KIND_STRING && (!spec.type || spec.type == 's') && !spec.sign &&
      !spec.is_alternate && !spec.grouping && spec.align != '=') {
    size_t length = spec.precision < 0 ? value->length : text_offset(vm, value, spec.precision);
    add_padded(vm, out, &spec, &(Text){0}, obj_string(vm, value->text, length));
  } else if (is_whole && (!spec.type || is_one_of(spec.type, "bcdnoxX")) && spec.precision < 0) {
    add_integer(vm, out, &spec, value);
  } else if ((is_whole && is_one_of(spec.type, "eEfFgG%")) ||
             (value->kind == KIND_FLOAT && !is_one_of(spec.type, "sbcdoxX"))) {
    double real = integer_to_double(vm, value);
    add_number(vm, out, spec, signbit(real) && !isnan(real), float_digits(vm, fabs(real), &spec));
  } else {
    vm_fail(vm, "the format %s does not suit this %s", text_brief(vm, spec_text),
            obj_kind_name(value));
  }
}

typedef struct {
  const Args *args;
  const char *at, *end;
  size_t next_automatic;
  bool has_numbered;
} Formatter;

/* Up to one of `stops`: an integer if it is all digits, else a string. */
static Obj *take_name(Vm *vm, Formatter *formatter, const char *stops) {
  size_t length = strcspn(formatter->at, stops);
  Obj *name = obj_string(vm, formatter->at, length);
  formatter->at += length;
  return length && strspn(name->text, "0123456789") == length ? integer_parse(vm, name->text)
                                                              : name;
}

static Obj *item_or_null(const Table *items, uint64_t index) {
  return index < items->count ? items->items[index] : NULL;
}

static Obj *take_argument(Vm *vm, Formatter *formatter) {
  Obj *name = take_name(vm, formatter, "[.!:}");
  if (name->kind == KIND_INTEGER)
    formatter->has_numbered = true;
  else if (!name->length)
    name = obj_integer(vm, formatter->next_automatic++);
  if (formatter->has_numbered && formatter->next_automatic)
    vm_fail(vm, "a format cannot have both numbered and unnumbered fields");
  Obj *value = name->kind == KIND_INTEGER ? item_or_null(formatter->args->rest, obj_size(name, 0))
                                          : table_get(vm, formatter->args->keywords, name);
  if (!value)
    vm_fail(vm, "format has no argument %s", text_brief(vm, name));
  return value;
}

static Obj *item_of(Vm *vm, Obj *value, Obj *key) {
  if (value->kind == KIND_DICT)
    return obj_lookup(vm, value, key);
  if (key->kind != KIND_INTEGER || !obj_is(value, KIND_LIST | KIND_STRING))
    return NULL;
  if (value->kind == KIND_LIST)
    return item_or_null(obj_table(vm, value), obj_size(key, 0));
  size_t offset = text_offset(vm, obj_read(vm, value), obj_size(key, 0));
  const char *at = value->text + offset;
  return at < value->text + value->length ? obj_string(vm, at, g_utf8_next_char(at) - at) : NULL;
}

static Obj *take_field(Vm *vm, Formatter *formatter) {
  Obj *value = take_argument(vm, formatter);
  for (char opening; (opening = take_one_of(&formatter->at, "[."));) {
    Obj *key = take_name(vm, formatter, opening == '[' ? "]" : "[.!:}");
    Obj *part = NULL;
    if (opening == '[' && take_one_of(&formatter->at, "]"))
      part = item_of(vm, value, key);
    else if (value->kind == KIND_DATETIME && key->kind == KIND_STRING)
      part = time_property(vm, value, key);
    if (!part)
      vm_fail(vm, "this %s has no part %s to format", obj_kind_name(value), text_brief(vm, key));
    value = part;
  }
  if (!take_one_of(&formatter->at, "!"))
    return obj_read(vm, value);
  char conversion = take_one_of(&formatter->at, "rs");
  if (!conversion)
    vm_fail(vm, "the conversion in a format must be !r or !s");
  return conversion == 'r' ? text_as_source(vm, value) : text_as_python(vm, value);
}

/* After the opening brace. The specification may have fields of its own. */
static void add_field(Vm *vm, Text *out, Formatter *formatter, bool is_nested) {
  Obj *value = take_field(vm, formatter);
  Text spec = {0};
  if (take_one_of(&formatter->at, ":")) {
    while (formatter->at < formatter->end && *formatter->at != '}') {
      if (!is_nested && take_one_of(&formatter->at, "{"))
        add_field(vm, &spec, formatter, true);
      else
        text_add_bytes(vm, &spec, formatter->at++, 1);
    }
  }
  if (!take_one_of(&formatter->at, "}"))
    vm_fail(vm, "a field of the format lacks its '}'");
  if (!spec.length)
    text_add_string(vm, out, text_as_python(vm, value));
  else if (value->kind == KIND_DATETIME)
    text_add_string(vm, out, time_format(vm, value, text_finish(vm, &spec)));
  else
    add_by_spec(vm, out, value, text_finish(vm, &spec));
}

static Obj *format(Vm *vm, const Args *args) {
  const Obj *pattern = args->at[0];
  Formatter formatter = {.args = args, .at = pattern->text, .end = pattern->text + pattern->length};
  Text out = {0};
  while (formatter.at < formatter.end) {
    char brace = take_one_of(&formatter.at, "{}");
    if (!brace || *formatter.at == brace) {
      size_t length = 1 + strcspn(formatter.at + 1, "{}");
      text_add_bytes(vm, &out, formatter.at, length);
      formatter.at += length;
    } else if (brace == '{') {
      add_field(vm, &out, &formatter, false);
    } else {
      vm_fail(vm, "a '}' that ends no field of the format must be doubled");
    }
  }
  return text_finish(vm, &out);
}

const Builtin library_format[] = {
    EITHER("format", "__format:string *:any **", format),
    {0},
};
