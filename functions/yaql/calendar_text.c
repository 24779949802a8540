/* Writing and reading dates. The C library does the work, but for fractions and offsets. */
#include "functions/yaql/calendar.h"
#include "functions/yaql/text.h"

#include <locale.h>
#include <string.h>
#include <time.h>

static gpointer make_c_locale(G_GNUC_UNUSED gpointer unused) {
  return newlocale(LC_ALL_MASK, "C", NULL);
}

static locale_t c_locale(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, make_c_locale, NULL);
}

static void add_offset(Vm *vm, Text *out, int64_t offset, const char *separator) {
  int seconds = (int)(ABS(offset) / G_TIME_SPAN_SECOND);
  text_add_printf(vm, out, "%c%02d%s%02d", offset < 0 ? '-' : '+', seconds / 3600, separator,
                  seconds / 60 % 60);
  if (seconds % 60)
    text_add_printf(vm, out, "%s%02d", separator, seconds % 60);
}

static void add_clock(Vm *vm, Text *out, int64_t clock, int hour_digits) {
  int seconds = (int)(clock / G_TIME_SPAN_SECOND);
  text_add_printf(vm, out, "%0*d:%02d:%02d", hour_digits, seconds / 3600, seconds / 60 % 60,
                  seconds % 60);
  if (clock % G_TIME_SPAN_SECOND)
    text_add_printf(vm, out, ".%06d", (int)(clock % G_TIME_SPAN_SECOND));
}

Obj *time_describe(Vm *vm, const Obj *obj) {
  int64_t total = obj->kind == KIND_DATETIME ? obj->clock : obj->integer;
  int64_t clock = (total % G_TIME_SPAN_DAY + G_TIME_SPAN_DAY) % G_TIME_SPAN_DAY;
  int days = (int)(total / G_TIME_SPAN_DAY) - (total % G_TIME_SPAN_DAY < 0);
  Text out = {0};
  if (obj->kind == KIND_DATETIME)
    text_add_string(vm, &out, time_format(vm, obj, obj_literal(vm, "%04Y-%m-%d ")));
  else if (days)
    text_add_printf(vm, &out, "%d day%s, ", days, ABS(days) == 1 ? "" : "s");
  add_clock(vm, &out, clock, obj->kind == KIND_DATETIME ? 2 : 1);
  if (obj->kind == KIND_DATETIME)
    add_offset(vm, &out, obj->offset, ":");
  return text_finish(vm, &out);
}

/* Of a directive with its flags, or of the plain text up to the next one. */
static size_t piece_length(const char *at) {
  if (*at != '%')
    return 1 + strcspn(at + 1, "%");
  size_t length = 1 + strspn(at + 1, "_-^#0123456789EO");
  return length + (g_ascii_isgraph(at[length]) != 0);
}

Obj *time_format(Vm *vm, const Obj *datetime, const Obj *format) {
  int64_t fields[TIME_FIELDS];
  struct tm parts = time_to_fields(datetime, fields);
  Text out = {0};
  for (const char *at = format->text; at < format->text + format->length;) {
    Obj *piece = obj_string(vm, at, piece_length(at));
    char written[256];
    at += piece->length;
    vm_spend(vm, 4);
    if (piece->text[0] != '%')
      text_add_string(vm, &out, piece);
    else if (!strcmp(piece->text, "%f"))
      text_add_printf(vm, &out, "%06d", (int)fields[TIME_MICRO]);
    else if (!strcmp(piece->text, "%z"))
      add_offset(vm, &out, datetime->offset, "");
    else if (!strcmp(piece->text, "%Z"))
      text_add(vm, &out, datetime->offset ? "" : "UTC");
    else
      text_add_bytes(vm, &out, written,
                     strftime_l(written, sizeof written, piece->text, &parts, c_locale()));
  }
  return text_finish(vm, &out);
}

typedef struct {
  struct tm parts;
  int64_t micro;
} Reading;

static const char *read_fraction(const char *at, Reading *reading) {
  size_t count = strspn(at, "0123456789");
  reading->micro = 0;
  for (size_t i = 0; i < 6; i++)
    reading->micro = reading->micro * 10 + (i < count ? at[i] - '0' : 0);
  return count ? at + count : NULL;
}

/* Gives the end of what was read, or NULL. strptime() lacks %f, so it gets the parts around it. */
static const char *read_by(Vm *vm, const char *at, const char *format, Reading *reading) {
  const char *start = format;
  for (; at; format += piece_length(format)) {
    vm_spend(vm, 4);
    if (*format && !g_str_has_prefix(format, "%f"))
      continue;
    at = strptime_l(at, obj_string(vm, start, format - start)->text, &reading->parts, c_locale());
    if (!at || !*format)
      break;
    at = read_fraction(at, reading);
    start = format + 2;
  }
  return at;
}

/* Reads by the first of `formats` that fits; if none does, nothing changes and it gives NULL. */
static const char *read_any(Vm *vm, const char *at, const char *const *formats, Reading *reading) {
  for (; *formats; formats++) {
    Reading trial = *reading;
    const char *end = read_by(vm, at, *formats, &trial);
    /* %Y takes short numbers too, but nobody means the first century by them. */
    if (end && !g_ascii_isdigit(*end) && trial.parts.tm_year + 1900 >= 100) {
      *reading = trial;
      return end;
    }
  }
  return NULL;
}

/* A weekday, a date, a time, a zone and (as `date` prints it) a year, with any of them left out. */
static const char *read_freely(Vm *vm, const char *at, Reading *reading) {
  static const char *const weekdays[] = {"%a", NULL};
  static const char *const dates[] = {"%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d", "%m/%d/%Y", "%d/%m/%Y",
                                      "%m/%d/%y",  "%d/%m/%y", "%m-%d-%Y", "%d-%m-%Y", "%m.%d.%Y",
                                      "%d.%m.%Y",  "%d %b %Y", "%d-%b-%Y", "%Y-%b-%d", "%Y %b %d",
                                      "%b %d, %Y", "%Y-%m",    "%b %Y",    "%b %d %Y", "%b %d",
                                      "%d %b",     NULL};
  static const char *const packed[] = {"%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%Y%m%d", NULL};
  static const char *const times[] = {"%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S.%f",
                                      "%H:%M:%S,%f", "%H:%M:%S", "%H:%M", NULL};
  static const char *const zones[] = {"%z", "UTC", "GMT", NULL};
  static const char *const years[] = {"%Y", NULL};
  bool is_packed = strspn(at, "0123456789") >= strlen("YYYYMMDD");
  const char *const *const steps[] = {weekdays, is_packed ? packed : dates, times, zones, years};
  bool has_any = false;
  for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
    const char *end = read_any(vm, at, steps[i], reading);
    has_any |= end && i > 0;
    at = end ? end + strspn(end, ", T") : at;
  }
  return has_any ? at : NULL;
}

Obj *time_parse(Vm *vm, Obj *text, const Obj *format) {
  Reading reading = {.parts = {.tm_mday = 1}};
  if (!format) { /* what the text leaves out of the date is today's */
    int64_t today[TIME_FIELDS];
    struct tm now = time_to_fields(time_at(vm, g_get_real_time(), 0), today);
    reading.parts =
        (struct tm){.tm_year = now.tm_year, .tm_mon = now.tm_mon, .tm_mday = now.tm_mday};
  }
  vm_spend(vm, text->length);
  const char *end = format ? read_by(vm, text->text, format->text, &reading)
                           : read_freely(vm, text->text + strspn(text->text, " "), &reading);
  if (end != text->text + text->length)
    vm_fail(vm, "%s cannot be read as a date%s", text_brief(vm, text),
            format ? " in this format" : "; give its format");
  const struct tm *parts = &reading.parts;
  const int64_t fields[] = {parts->tm_year + 1900, parts->tm_mon + 1, parts->tm_mday,
                            parts->tm_hour,        parts->tm_min,     parts->tm_sec,
                            reading.micro};
  return time_from_fields(vm, fields, parts->tm_gmtoff * G_TIME_SPAN_SECOND);
}
