#include "base/yaml.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

/* A keyword counts in lower case, capitalised and in upper case. */
static bool is_keyword(const char *text, const char *keyword) {
  if (g_ascii_strcasecmp(text, keyword) != 0)
    return false;
  if (!strcmp(text + 1, keyword + 1))
    return true;
  while (g_ascii_isupper(*text))
    text++;
  return !*text;
}

static Value *keyword_value(const char *text) {
  if (is_keyword(text, "true") || is_keyword(text, "yes") || is_keyword(text, "on"))
    return value_boolean(true);
  if (is_keyword(text, "false") || is_keyword(text, "no") || is_keyword(text, "off"))
    return value_boolean(false);
  return !strcmp(text, "~") || is_keyword(text, "null") ? value_null() : NULL;
}

static char *without_underscores(const char *text, bool negative) {
  GString *clean = g_string_new(negative ? "-" : "");
  for (; *text; text++)
    if (*text != '_')
      g_string_append_c(clean, *text);
  return g_string_free(clean, false);
}

/* The end of the base 60 digits, as in 1:30:00, that `text` starts with. */
static const char *skip_sexagesimal(const char *text) {
  const char *at = text + strspn(text, DIGITS "_");
  while (at[0] == ':' && g_ascii_isdigit(at[1]))
    at += at[1] <= '5' && g_ascii_isdigit(at[2]) ? 3 : 2;
  return at;
}

/* Summed from the last part to the first, to round as Heat does. */
static double sexagesimal_float(const char *digits) {
  g_autofree char *clean = without_underscores(digits, false);
  g_auto(GStrv) parts = g_strsplit(clean, ":", -1);
  double total = 0;
  double unit = 1;
  for (guint i = g_strv_length(parts); i--;) {
    total += g_ascii_strtod(parts[i], NULL) * unit;
    unit *= 60;
  }
  return total;
}

static Value *sexagesimal_value(const char *digits, bool negative) {
  const ptrdiff_t longest = 400; /* conversion is quadratic; no real time is longer */
  const char *rest = skip_sexagesimal(digits);
  if (rest - digits > longest)
    return NULL;
  if (*rest == '.' && !rest[1 + strspn(rest + 1, DIGITS "_")])
    return value_float(negative ? -sexagesimal_float(digits) : sexagesimal_float(digits));
  if (*rest || digits[0] == '0')
    return NULL;
  g_autofree char *clean = without_underscores(digits, negative);
  return number_from_sexagesimal(clean);
}

static Value *integer_value(const char *digits, bool negative) {
  int base = digits[0] != '0' ? 10 : digits[1] == 'x' ? 16 : digits[1] == 'b' ? 2 : 8;
  const char *first = digits + (base == 16 || base == 2 ? 2 : 0);
  if (strchr(first, '-'))
    return NULL;
  g_autofree char *clean = without_underscores(first, negative);
  return number_from_digits(clean, base);
}

/* A float needs its point, and its exponent needs a sign. */
static bool is_float(const char *digits) {
  const char *at = digits + strspn(digits, DIGITS "_");
  if (*at != '.')
    return false;
  at += 1 + strspn(at + 1, DIGITS "_");
  if ((*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-') && g_ascii_isdigit(at[2]))
    at += 2 + strspn(at + 2, DIGITS);
  return !*at;
}

static Value *number_value(const char *text) {
  bool negative = text[0] == '-';
  const char *digits = text + (negative || text[0] == '+');
  if (digits[0] == '.' && is_keyword(digits + 1, "inf"))
    return value_float(negative ? -INFINITY : INFINITY);
  if (!strcmp(text, ".nan") || !strcmp(text, ".NaN") || !strcmp(text, ".NAN"))
    return value_float(NAN);
  if (!g_ascii_isdigit(digits[0]) && (text[0] != '.' || !g_ascii_isdigit(text[1])))
    return NULL;
  if (is_float(digits)) {
    g_autofree char *clean = without_underscores(digits, negative);
    return value_float(g_ascii_strtod(clean, NULL));
  }
  if (digits[0] != '.' && strchr(digits, ':'))
    return sexagesimal_value(digits, negative);
  return integer_value(digits, negative);
}

Value *yaml_plain_scalar(const char *text, size_t length) {
  Value *value = NULL;
  if (!length)
    return value_null();
  if (g_ascii_isdigit(text[0]) || text[0] == '-' || text[0] == '+' || text[0] == '.')
    value = number_value(text);
  else if (length <= strlen("false") && strchr("tTfFyYnNoO~", text[0]))
    value = keyword_value(text);
  return value ? value : value_string_sized(text, length);
}

static Value *binary_value(const char *base64) {
  gsize length;
  g_autofree char *bytes = (char *)g_base64_decode(base64, &length);
  return text_is_utf8(bytes, length) ? value_string_sized(bytes, length) : NULL;
}

Value *yaml_tagged_scalar(const char *tag, const char *text, size_t length) {
  if (!strcmp(tag, "str") || !strcmp(tag, "timestamp"))
    return value_string_sized(text, length);
  if (!strcmp(tag, "null"))
    return value_null();
  if (!strcmp(tag, "merge") && !strcmp(text, "<<"))
    return value_string(text);
  if (!strcmp(tag, "binary"))
    return binary_value(text);

  g_autofree char *lower = g_ascii_strdown(text, -1);
  g_autoptr(Value) plain = yaml_plain_scalar(lower, strlen(lower));
  if (!strcmp(tag, "float")) {
    g_autoptr(Value) number = number_parse(text, length);
    const Value *best = number ? number : plain;
    return value_is_number(best) ? value_float(value_to_double(best)) : NULL;
  }
  bool fits = (!strcmp(tag, "int") && plain->kind == VALUE_INTEGER) ||
              (!strcmp(tag, "bool") && plain->kind == VALUE_BOOLEAN);
  return fits ? g_steal_pointer(&plain) : NULL;
}
