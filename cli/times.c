#include "cli/times.h"

#include "base/error.h"

bool duration_parse(const char *text, double *seconds) {
  static const struct {
    const char *name;
    double seconds;
  } units[] = {{"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  const double longest = 1e9;
  const char *at = text;
  for (*seconds = 0; g_ascii_isdigit(*at);) {
    char *end;
    double amount = g_ascii_strtod(at, &end);
    size_t unit = 0;
    while (unit < G_N_ELEMENTS(units) && !g_str_has_prefix(end, units[unit].name))
      unit++;
    if (unit == G_N_ELEMENTS(units))
      break;
    *seconds += amount * units[unit].seconds;
    at = end + strlen(units[unit].name);
  }
  return !*at && *seconds > 0 && *seconds < longest;
}

/* In milliseconds; 0 if it is none. What is left out at its end is zero, and its zone is the local
 * one. */
static int64_t parse_time(const char *text) {
  static const char *const endings[] = {"", ":00", "T00:00:00"};
  g_autoptr(GTimeZone) zone = g_time_zone_new_local();
  size_t length = strlen(text) - g_str_has_suffix(text, "Z");
  for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
    g_autofree char *whole =
        g_strdup_printf("%.*s%s%s", (int)length, text, endings[i], text + length);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, zone);
    if (time)
      return MAX(g_date_time_to_unix(time) * 1000 + g_date_time_get_microsecond(time) / 1000, 1);
  }
  return 0;
}

bool when_parse(const char *text, const char *what, When *when, GError **error) {
  guint64 number;
  double seconds;
  *when = (When){0};
  if (g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, &number, NULL))
    when->number = (int64_t)number;
  else if (duration_parse(text, &seconds))
    when->time = now_milliseconds() - (int64_t)(seconds * 1000);
  else
    when->time = parse_time(text);
  return when_is_past(*when) ||
         fail(error, ERROR_INVALID,
              "%s is a deployment's number from 1, a time such as 2026-05-01T09:30:00Z, or an age "
              "such as 2h, and not \"%s\"",
              what, text);
}
