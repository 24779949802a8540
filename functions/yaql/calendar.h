/* Datetimes and timespans: the calendar, their properties and their text. */
#pragma once

#include "functions/yaql/object.h"

enum {
  TIME_YEAR,
  TIME_MONTH,
  TIME_DAY,
  TIME_HOUR,
  TIME_MINUTE,
  TIME_SECOND,
  TIME_MICRO,
  TIME_FIELDS
};

/* These fail for what is not in the calendar of the years 1 to 9999. */
Obj *time_at(Vm *vm, int64_t clock, int64_t offset);
Obj *time_from_fields(Vm *vm, const int64_t fields[TIME_FIELDS], int64_t offset);
/* Fills `fields`, and gives the same in the form that the C library wants. */
struct tm time_to_fields(const Obj *datetime, int64_t fields[TIME_FIELDS]);
Obj *time_span(Vm *vm, int64_t microseconds);
/* NULL if `obj` has no such property. */
Obj *time_property(Vm *vm, const Obj *obj, const Obj *name);

/* calendar_text.c */
Obj *time_describe(Vm *vm, const Obj *obj);
Obj *time_format(Vm *vm, const Obj *datetime, const Obj *format);
/* Without a format, the usual ways of writing a date are recognised. */
Obj *time_parse(Vm *vm, Obj *text, const Obj *format);
