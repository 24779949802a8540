#include "base/number.h"

#include <errno.h>
#include <gmp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static Value *take_mpz(mpz_t number) {
  Value *value;
  if (mpz_fits_slong_p(number)) {
    value = value_integer(mpz_get_si(number));
  } else {
    g_autofree char *decimal = g_malloc(mpz_sizeinbase(number, 10) + 2);
    mpz_get_str(decimal, 10, number);
    int64_t small; /* `long` may be narrower than our small integers */
    value = g_ascii_string_to_signed(decimal, 10, INT64_MIN, INT64_MAX, &small, NULL)
                ? value_integer(small)
                : value_big_integer(decimal);
  }
  mpz_clear(number);
  return value;
}

static void init_mpz(mpz_t out, const Value *integer) {
  g_autoptr(GString) decimal = g_string_new(NULL);
  number_append(decimal, integer);
  mpz_init_set_str(out, decimal->str, 10);
}

Value *number_from_digits(const char *digits, int base) {
  const char *first = digits + (digits[0] == '-');
  if (!*first)
    return NULL;
  for (const char *at = first; *at; at++)
    if (!g_ascii_isxdigit(*at) || g_ascii_xdigit_value(*at) >= base)
      return NULL;
  int64_t small = g_ascii_strtoll(digits, NULL, base);
  if (small != INT64_MIN && small != INT64_MAX)
    return value_integer(small);
  mpz_t big;
  mpz_init_set_str(big, digits, base);
  return take_mpz(big);
}

/* Without padding, '+' and underscores between digits; NULL if the text holds a NUL. */
static char *normalise(const char *text, size_t length) {
  if (memchr(text, '\0', length))
    return NULL;
  char *clean = g_strstrip(g_strndup(text, length));
  char *out = clean;
  char previous = '\0';
  for (const char *at = clean + (clean[0] == '+' && clean[1] != '-' && clean[1] != '+'); *at;
       at++) {
    char now = *at;
    if (now != '_' || !g_ascii_isdigit(previous) || !g_ascii_isdigit(at[1]))
      *out++ = now;
    previous = now;
  }
  *out = '\0';
  return clean;
}

Value *number_parse_integer(const char *text, size_t length) {
  g_autofree char *clean = normalise(text, length);
  return clean ? number_from_digits(clean, 10) : NULL;
}

Value *number_parse(const char *text, size_t length) {
  g_autofree char *clean = normalise(text, length);
  if (!clean || !*clean || strpbrk(clean, "xX( \t\n")) /* strtod alone would take these */
    return NULL;
  Value *integer = number_from_digits(clean, 10);
  if (integer)
    return integer;
  char *end;
  double real = g_ascii_strtod(clean, &end);
  return *end ? NULL : value_float(real);
}

Value *number_truncate(const Value *number) {
  if (number->kind == VALUE_INTEGER)
    return value_ref(number);
  if (!isfinite(value_to_double(number)))
    return NULL;
  mpz_t whole;
  mpz_init_set_d(whole, value_to_double(number));
  return take_mpz(whole);
}

int number_compare(const Value *a, const Value *b) {
  if (a->kind != VALUE_INTEGER || b->kind != VALUE_INTEGER)
    return (value_to_double(a) > value_to_double(b)) - (value_to_double(a) < value_to_double(b));
  if (!((a->flags | b->flags) & VALUE_BIG))
    return (a->as.integer > b->as.integer) - (a->as.integer < b->as.integer);
  mpz_t left;
  mpz_t right;
  init_mpz(left, a);
  init_mpz(right, b);
  int order = mpz_cmp(left, right);
  mpz_clears(left, right, NULL);
  return order;
}

Value *number_modulo(const Value *dividend, const Value *divisor) {
  mpz_t rest;
  mpz_t step;
  init_mpz(rest, dividend);
  init_mpz(step, divisor);
  mpz_fdiv_r(rest, rest, step);
  mpz_clear(step);
  return take_mpz(rest);
}

static void append_float(GString *out, double real) {
  if (!isfinite(real)) {
    g_string_append(out, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
    return;
  }
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  char format[8];
  int decimals = -1;
  do {
    g_snprintf(format, sizeof format, "%%.%de", ++decimals);
    g_ascii_formatd(text, sizeof text, format, real);
  } while (g_ascii_strtod(text, NULL) != real);

  const char *exponent_text = strchr(text, 'e');
  long exponent = strtol(exponent_text + 1, NULL, 10);
  if (exponent >= -4 && exponent < 16) {
    g_snprintf(format, sizeof format, "%%.%df", (int)MAX(decimals - exponent, 1));
    g_ascii_formatd(text, sizeof text, format, real);
  }
  g_string_append(out, text);
}

static void append_integer(GString *out, int64_t integer) {
  char digits[24];
  char *first = digits + sizeof digits;
  uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
  do
    *--first = (char)('0' + rest % 10);
  while (rest /= 10);
  if (integer < 0)
    *--first = '-';
  g_string_append_len(out, first, digits + sizeof digits - first);
}

void number_append(GString *out, const Value *number) {
  if (number->kind == VALUE_FLOAT)
    append_float(out, number->as.real);
  else if (number->flags & VALUE_BIG)
    g_string_append(out, value_text(number));
  else
    append_integer(out, number->as.integer);
}
