#include "base/number.h"

#include <float.h>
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
  if (base == 10 && first[0] != '0' && strlen(first) > strlen("9223372036854775807"))
    return value_big_integer(digits); /* converting millions of digits would take seconds */
  mpz_t big;
  mpz_init_set_str(big, digits, base);
  return take_mpz(big);
}

Value *number_from_sexagesimal(const char *digits) {
  bool negative = digits[0] == '-';
  g_auto(GStrv) parts = g_strsplit(digits + negative, ":", -1);
  mpz_t total;
  mpz_init_set_str(total, parts[0], 10);
  for (char **part = parts + 1; *part; part++) {
    mpz_mul_ui(total, total, 60);
    mpz_add_ui(total, total, g_ascii_strtoull(*part, NULL, 10));
  }
  if (negative)
    mpz_neg(total, total);
  return take_mpz(total);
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
  if (!clean || !*clean || strpbrk(clean, "xX( \t\n\r\f\v")) /* strtod alone would take these */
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

static int compare_with_float(const Value *integer, double real) {
  if (isnan(real))
    return 0;
  mpz_t exact;
  init_mpz(exact, integer);
  int order = mpz_cmp_d(exact, real);
  mpz_clear(exact);
  return order;
}

int number_compare(const Value *a, const Value *b) {
  if (a->kind == VALUE_INTEGER && b->kind == VALUE_FLOAT)
    return compare_with_float(a, b->as.real);
  if (a->kind == VALUE_FLOAT && b->kind == VALUE_INTEGER)
    return -compare_with_float(b, a->as.real);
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

/* Writes `real` as d.ddde+dd, and tells whether that reads back the same. */
static bool try_digits(char text[G_ASCII_DTOSTR_BUF_SIZE], double real, int digits) {
  char format[16];
  g_snprintf(format, sizeof format, "%%.%de", digits - 1);
  g_ascii_formatd(text, G_ASCII_DTOSTR_BUF_SIZE, format, real);
  double back = g_ascii_strtod(text, NULL);
  char *last = strchr(text, 'e') - 1;
  if (back >= real || *last == '9')
    return back == real;
  /* Floats lie further apart above a power of two, so rounding up may fit where down did not. */
  ++*last;
  return g_ascii_strtod(text, NULL) == real;
}

/* The fewest digits that stand for `real`, which is not negative. Gives the first one's exponent.
 */
static int shortest_digits(char text[G_ASCII_DTOSTR_BUF_SIZE], double real) {
  /* Up to DBL_DIG digits, a normal float differs from its shortest form only by zeros. */
  int count = isnormal(real) ? DBL_DIG : 1;
  while (!try_digits(text, real, count))
    count++;
  int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
  memmove(text + 1, text + 2, count - 1);
  while (count > 1 && text[count - 1] == '0')
    count--;
  text[count] = '\0';
  return exponent;
}

static void append_float(GString *out, double real) {
  if (!isfinite(real)) {
    g_string_append(out, isnan(real) ? "nan" : real < 0 ? "-inf" : "inf");
    return;
  }
  static const char zeros[] = "000000000000000";
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  int exponent = shortest_digits(digits, fabs(real));
  int count = (int)strlen(digits);
  int whole = exponent + 1;
  if (signbit(real))
    g_string_append_c(out, '-');
  if (exponent < -4 || exponent >= 16)
    g_string_append_printf(out, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1,
                           exponent);
  else if (whole <= 0)
    g_string_append_printf(out, "0.%.*s%s", -whole, zeros, digits);
  else if (whole < count)
    g_string_append_printf(out, "%.*s.%s", whole, digits, digits + whole);
  else
    g_string_append_printf(out, "%s%.*s.0", digits, whole - count, zeros);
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
