#include "plugins/terraform/number.h"

#include <float.h>
#include <math.h>

static bool is_double(Object number) {
  return number.type == MSGPACK_OBJECT_FLOAT32 || number.type == MSGPACK_OBJECT_FLOAT64;
}

static char *format_double(double real, int digits) {
  char format[16], text[64];
  g_snprintf(format, sizeof format, "%%.%dg", digits);
  return g_strdup(g_ascii_formatd(text, sizeof text, format, real));
}

static char *shortest_decimal(double real) {
  for (int digits = DBL_DIG; digits < DBL_DECIMAL_DIG; digits++) {
    g_autofree char *text = format_double(real, digits);
    if (g_ascii_strtod(text, NULL) == real)
      return g_steal_pointer(&text);
  }
  return format_double(real, DBL_DECIMAL_DIG);
}

char *number_text(Object number) {
  if (number.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
    return g_strdup_printf("%ju", (uintmax_t)number.via.u64);
  if (number.type == MSGPACK_OBJECT_NEGATIVE_INTEGER)
    return g_strdup_printf("%jd", (intmax_t)number.via.i64);
  if (number.type == MSGPACK_OBJECT_STR)
    return g_strndup(number.via.str.ptr, number.via.str.size);
  return is_double(number) && isfinite(number.via.f64) ? shortest_decimal(number.via.f64) : NULL;
}

/* Of 0.0120 or 1.2e-2, "12". */
static char *significant_digits(const char *decimal) {
  GString *digits = g_string_new(NULL);
  for (const char *at = decimal; *at && g_ascii_tolower(*at) != 'e'; at++)
    if (g_ascii_isdigit(*at) && (digits->len || *at != '0'))
      g_string_append_c(digits, *at);
  while (g_str_has_suffix(digits->str, "0"))
    g_string_truncate(digits, digits->len - 1);
  return g_string_free(digits, false);
}

/* The doubles settle the sign and the magnitude, and the digits the rest. */
static bool decimals_equal(const char *a, const char *b) {
  g_autofree char *digits_a = significant_digits(a), *digits_b = significant_digits(b);
  return g_ascii_strtod(a, NULL) == g_ascii_strtod(b, NULL) && g_str_equal(digits_a, digits_b);
}

bool numbers_equal(Object a, Object b) {
  if (msgpack_object_equal(a, b))
    return true;
  g_autofree char *text_a = number_text(a), *text_b = number_text(b);
  return text_a && text_b && decimals_equal(text_a, text_b);
}

Object number_to_wire(Zone *zone, Object number) {
  const int exact_digits = 40; /* more than twice those of the shortest decimal */
  g_autofree char *decimal = is_double(number) ? number_text(number) : NULL;
  if (!decimal)
    return number;
  g_autofree char *exact = format_double(number.via.f64, exact_digits);
  return decimals_equal(decimal, exact) ? number : object_copy_string(zone, decimal);
}

Object number_from_wire(Object number) {
  g_autofree char *text = number.type == MSGPACK_OBJECT_STR ? number_text(number) : NULL;
  if (!text || !strchr(text, '.'))
    return number;
  Object real = {MSGPACK_OBJECT_FLOAT64, .via.f64 = g_ascii_strtod(text, NULL)};
  return numbers_equal(number, real) ? real : number;
}
