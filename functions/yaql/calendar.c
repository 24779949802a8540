#include "functions/yaql/calendar.h"

#include <string.h>
#include <time.h>

/* The first moments of the years 1 and 10000. */
#define FIRST_CLOCK (-62135596800 * G_TIME_SPAN_SECOND)
#define END_CLOCK (253402300800 * G_TIME_SPAN_SECOND)

Obj *time_at(Vm *vm, int64_t clock, int64_t offset) {
  if (clock < FIRST_CLOCK || clock >= END_CLOCK)
    vm_fail(vm, "the date is outside the years 1 to 9999");
  if (offset <= -G_TIME_SPAN_DAY || offset >= G_TIME_SPAN_DAY)
    vm_fail(vm, "the offset from UTC must be less than a day");
  return obj_new(vm, (Obj){.kind = KIND_DATETIME, .clock = clock, .offset = offset});
}

Obj *time_from_fields(Vm *vm, const int64_t fields[TIME_FIELDS], int64_t offset) {
  static const int64_t most[] = {9999, 12, 31, 23, 59, 59, 999999};
  for (size_t i = 0; i < TIME_FIELDS; i++)
    if (fields[i] < (i <= TIME_DAY) || fields[i] > most[i])
      vm_fail(vm, "there is no such date or time");
  if (!g_date_valid_dmy(fields[TIME_DAY], fields[TIME_MONTH], fields[TIME_YEAR]))
    vm_fail(vm, "the month has no such day");
  struct tm parts = {.tm_year = fields[TIME_YEAR] - 1900,
                     .tm_mon = fields[TIME_MONTH] - 1,
                     .tm_mday = fields[TIME_DAY],
                     .tm_hour = fields[TIME_HOUR],
                     .tm_min = fields[TIME_MINUTE],
                     .tm_sec = fields[TIME_SECOND]};
  return time_at(vm, timegm(&parts) * G_TIME_SPAN_SECOND + fields[TIME_MICRO], offset);
}

struct tm time_to_fields(const Obj *datetime, int64_t fields[TIME_FIELDS]) {
  int64_t micro = (datetime->clock - FIRST_CLOCK) % G_TIME_SPAN_SECOND;
  time_t seconds = (datetime->clock - micro) / G_TIME_SPAN_SECOND;
  struct tm parts;
  gmtime_r(&seconds, &parts);
  const int64_t all[] = {parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
                         parts.tm_min,         parts.tm_sec,     micro};
  memcpy(fields, all, sizeof all);
  return parts;
}

Obj *time_span(Vm *vm, int64_t microseconds) {
  return obj_new(vm, (Obj){.kind = KIND_TIMESPAN, .integer = microseconds});
}

static Obj *span_property(Vm *vm, int64_t span, const char *name) {
  static const struct {
    const char *name;
    int64_t unit;
  } units[] = {{"milliseconds", G_TIME_SPAN_MILLISECOND},
               {"seconds", G_TIME_SPAN_SECOND},
               {"minutes", G_TIME_SPAN_MINUTE},
               {"hours", G_TIME_SPAN_HOUR},
               {"days", G_TIME_SPAN_DAY}};
  for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
    if (!strcmp(name, units[i].name))
      return obj_float(vm, (double)span / (double)units[i].unit);
  return strcmp(name, "microseconds") ? NULL : obj_integer(vm, span);
}

static Obj *datetime_property(Vm *vm, const Obj *datetime, const char *name) {
  static const char *const names[] = {"year",   "month",  "day",        "hour",
                                      "minute", "second", "microsecond"};
  int64_t fields[TIME_FIELDS];
  struct tm parts = time_to_fields(datetime, fields);
  int64_t since_midnight = (datetime->clock - FIRST_CLOCK) % G_TIME_SPAN_DAY;
  for (size_t i = 0; i < TIME_FIELDS; i++)
    if (!strcmp(name, names[i]))
      return obj_integer(vm, fields[i]);
  if (!strcmp(name, "weekday"))
    return obj_integer(vm, (parts.tm_wday + 6) % 7);
  if (!strcmp(name, "date"))
    return time_at(vm, datetime->clock - since_midnight, datetime->offset);
  if (!strcmp(name, "time"))
    return time_span(vm, since_midnight);
  if (!strcmp(name, "offset"))
    return time_span(vm, datetime->offset);
  /* yaql's `utc` moves the clock but keeps the offset, and its `timestamp` builds on that. */
  if (!strcmp(name, "utc"))
    return time_at(vm, datetime->clock - datetime->offset, datetime->offset);
  if (!strcmp(name, "timestamp"))
    return span_property(vm, datetime->clock - 2 * datetime->offset, "seconds");
  return NULL;
}

Obj *time_property(Vm *vm, const Obj *obj, const Obj *name) {
  vm_spend(vm, 2);
  return obj->kind == KIND_DATETIME   ? datetime_property(vm, obj, name->text)
         : obj->kind == KIND_TIMESPAN ? span_property(vm, obj->integer, name->text)
                                      : NULL;
}
