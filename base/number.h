/* Numbers to and from text, as Heat (that is, Python) reads and writes them. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

/* An integer of any size from an optional '-' and digits; NULL if the digits are bad. */
Value *number_from_digits(const char *digits, int base);
/* The same from base 60, as in -1:30:00. The caller has checked the digits. */
Value *number_from_sexagesimal(const char *digits);
/* Decimal text with optional sign, padding and underscores; NULL if it is no such number. */
Value *number_parse_integer(const char *text, size_t length);
Value *number_parse(const char *text, size_t length);
/* The integer part of a number or boolean; NULL if it is not finite. */
Value *number_truncate(const Value *number);
/* Negative, zero or positive; zero if either is NaN. */
int number_compare(const Value *a, const Value *b);
/* The remainder of integers, with the divisor's sign. */
Value *number_modulo(const Value *dividend, const Value *divisor);

/* A float is written in the shortest form that reads back the same. */
void number_append(GString *out, const Value *number);

G_END_DECLS
