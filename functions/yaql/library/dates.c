#include "functions/yaql/calendar.h"
#include "functions/yaql/integer.h"
#include "functions/yaql/library/library.h"

#include <math.h>
#include <time.h>

static int64_t span_or(const Obj *span, int64_t fallback) {
  return obj_is(span, KIND_TIMESPAN) ? span->integer : fallback;
}

/* Rounds an amount of microseconds, which must leave room for a sum. */
static int64_t whole(Vm *vm, const Obj *amount) {
  double real = integer_to_double(vm, amount);
  if (!(fabs(real) < 0x1p62))
    vm_fail(vm, "the timespan is too long");
  return amount->kind == KIND_FLOAT ? llrint(real) : amount->integer;
}

static int64_t scaled(Vm *vm, const Obj *number, int64_t unit) {
  return whole(vm, number->kind == KIND_FLOAT
                       ? obj_float(vm, number->real * (double)unit)
                       : integer_apply(vm, mpz_mul, number, obj_integer(vm, unit)));
}

/* `given` are the fields and then the offset; those left out keep their values in `base`. */
static Obj *with_fields(Vm *vm, const Obj *base, Obj *const *given) {
  int64_t fields[TIME_FIELDS];
  time_to_fields(base, fields);
  for (size_t i = 0; i < TIME_FIELDS; i++)
    fields[i] = obj_size(given[i], fields[i]);
  return time_from_fields(vm, fields, span_or(given[TIME_FIELDS], base->offset));
}

static Obj *from_fields(Vm *vm, const Args *args) {
  return with_fields(vm, time_at(vm, 0, 0), args->at);
}

static Obj *replace(Vm *vm, const Args *args) { return with_fields(vm, args->at[0], args->at + 1); }

static Obj *in_zone(Vm *vm, int64_t utc, const Obj *offset) {
  return time_at(vm, utc + span_or(offset, 0), span_or(offset, 0));
}

static Obj *from_timestamp(Vm *vm, const Args *args) {
  return in_zone(vm, scaled(vm, args->at[0], G_TIME_SPAN_SECOND), args->at[1]);
}

static Obj *now(Vm *vm, const Args *args) {
  vm->host->impure(vm->call);
  return in_zone(vm, g_get_real_time(), args->at[0]);
}

static Obj *from_string(Vm *vm, const Args *args) {
  Obj *format = args->at[1];
  return time_parse(vm, args->at[0], format && obj_truth(vm, format) ? format : NULL);
}

static Obj *format(Vm *vm, const Args *args) { return time_format(vm, args->at[0], args->at[1]); }

static Obj *timespan(Vm *vm, const Args *args) {
  static const int64_t units[] = {G_TIME_SPAN_DAY,    G_TIME_SPAN_HOUR,        G_TIME_SPAN_MINUTE,
                                  G_TIME_SPAN_SECOND, G_TIME_SPAN_MILLISECOND, 1};
  int64_t total = 0;
  for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
    if (args->at[i])
      total = whole(vm, obj_integer(vm, total + scaled(vm, args->at[i], units[i])));
  return time_span(vm, total);
}

static Obj *local_zone(Vm *vm, G_GNUC_UNUSED const Args *args) {
  vm->host->impure(vm->call);
  time_t moment = time(NULL);
  struct tm local;
  return time_span(vm, localtime_r(&moment, &local) ? local.tm_gmtoff * G_TIME_SPAN_SECOND : 0);
}

static Obj *shifted(Vm *vm, const Obj *time, int64_t span) {
  return time->kind == KIND_DATETIME
             ? time_at(vm, time->clock + span, time->offset)
             : time_span(vm, whole(vm, obj_integer(vm, time->integer + span)));
}

/* The variant is the place of the timespan among the operands, here and in multiply(). */
static Obj *add(Vm *vm, const Args *args) {
  return shifted(vm, args->at[!args->variant], args->at[args->variant]->integer);
}

static Obj *multiply(Vm *vm, const Args *args) {
  return time_span(vm, scaled(vm, args->at[!args->variant], args->at[args->variant]->integer));
}

static Obj *subtract(Vm *vm, const Args *args) {
  const Obj *a = args->at[0];
  const Obj *b = args->at[1];
  return b->kind == KIND_TIMESPAN ? shifted(vm, a, -b->integer)
                                  : time_span(vm, (a->clock - a->offset) - (b->clock - b->offset));
}

static Obj *negate(Vm *vm, const Args *args) { return time_span(vm, -args->at[0]->integer); }

static Obj *divide(Vm *vm, const Args *args) {
  if (!obj_truth(vm, args->at[1]))
    vm_fail(vm, "division by zero");
  Obj *ratio = obj_float(vm, (double)args->at[0]->integer / integer_to_double(vm, args->at[1]));
  return args->at[1]->kind == KIND_TIMESPAN ? ratio : time_span(vm, whole(vm, ratio));
}

const Builtin library_dates[] = {
    OPERATOR("+", "dt:datetime ts:timespan", add, 1),
    OPERATOR("+", "ts:timespan dt:datetime", add, 0),
    OPERATOR("+", "ts1:timespan ts2:timespan", add, 1),
    OPERATOR("-", "dt:datetime ts:timespan", subtract),
    OPERATOR("-", "dt1:datetime dt2:datetime", subtract),
    OPERATOR("-", "ts1:timespan ts2:timespan", subtract),
    OPERATOR("-", "ts:timespan", negate),
    OPERATOR("*", "ts:timespan n:number", multiply, 0),
    OPERATOR("*", "n:number ts:timespan", multiply, 1),
    OPERATOR("/", "ts1:timespan ts2:timespan", divide),
    OPERATOR("/", "ts:timespan n:number", divide),
    FUNCTION("datetime",
             "year:int month:int day:int hour:int= minute:int= second:int= microsecond:int= "
             "offset:timespan=",
             from_fields),
    FUNCTION("datetime", "timestamp:number offset:timespan=", from_timestamp),
    FUNCTION("datetime", "string:string format:string?=", from_string),
    FUNCTION("now", "offset:timespan?=", now),
    FUNCTION("timespan",
             "days:int= hours:int= minutes:int= seconds:int= milliseconds:int= microseconds:int=",
             timespan),
    FUNCTION("utctz", "", timespan),
    FUNCTION("localtz", "", local_zone),
    FUNCTION("isDatetime", "value:any", library_is_kind, KIND_DATETIME),
    FUNCTION("isTimespan", "value:any", library_is_kind, KIND_TIMESPAN),
    METHOD("replace",
           "dt:datetime year:int?= month:int?= day:int?= hour:int?= minute:int?= second:int?= "
           "microsecond:int?= offset:timespan?=",
           replace),
    METHOD("format", "dt:datetime format:string", format),
    {0},
};
