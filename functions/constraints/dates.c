/* Dates, times and time zones. */
#include "functions/constraints/constraints.h"

#define ISO_8601_EXAMPLE "such as 2030-01-31 or 2030-01-31T12:00:00Z"

enum { YEAR = 1, MONTH, DAY, HOUR, MINUTE, SECOND, ZONE_SIGN, ZONE_HOURS, ZONE_MINUTES };

static int number_or(const char *digits, int otherwise) {
  return *digits ? (int)g_ascii_strtoll(digits, NULL, 10) : otherwise;
}

/* Not GLib's parser: Heat also takes a date alone, and has no week or ordinal dates. */
static bool parse_time(const char *text, int64_t *unix_time) {
  g_auto(GStrv) parts =
      matched_groups("^(\\d{4})(?:(?|-(\\d\\d?)|(\\d\\d)(?!$))(?:(?|-(\\d\\d?)|(\\d\\d))"
                     "(?:[ T](\\d\\d)(?::?(\\d\\d))?(?::?(\\d\\d?)(?:[.,]\\d+)?)?"
                     "(?:Z|([+-])(\\d\\d):?(\\d\\d)?)?)?)?)?$",
                     text);
  if (!parts)
    return false;
  g_autoptr(GDateTime) time = g_date_time_new_utc(
      number_or(parts[YEAR], 0), number_or(parts[MONTH], 1), number_or(parts[DAY], 1),
      number_or(parts[HOUR], 0), number_or(parts[MINUTE], 0), number_or(parts[SECOND], 0));
  int offset = 60 * number_or(parts[ZONE_HOURS], 0) + number_or(parts[ZONE_MINUTES], 0);
  if (!time || offset >= 24 * 60)
    return false;
  *unix_time = g_date_time_to_unix(time) - 60 * (*parts[ZONE_SIGN] == '-' ? -offset : offset);
  return true;
}

static bool is_time(const char *text) {
  int64_t unix_time;
  return parse_time(text, &unix_time);
}

static bool is_future_time(const char *text) {
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  int64_t unix_time;
  return parse_time(trimmed, &unix_time) && unix_time > g_get_real_time() / G_USEC_PER_SEC;
}

void check_iso_8601(HearthCall *call, const HearthValue *value) {
  constrain(call, value, is_time, "an ISO 8601 time " ISO_8601_EXAMPLE);
}

void check_expiration(HearthCall *call, const HearthValue *value) {
  if (hearth->truth(call, value))
    constrain(call, value, is_future_time, "an ISO 8601 time in the future, " ISO_8601_EXAMPLE);
}

/* tzdata.zi has "Z NAME ..." for a zone and "L TARGET NAME" for a link. Unlike the zoneinfo folder,
 * it lists only zones, and can be searched case-insensitively. */
static bool lists_zone(const char *source, const char *name) {
  g_auto(GStrv) lines = g_strsplit(source, "\n", 0);
  for (char **line = lines; *line; line++) {
    if (**line != 'Z' && **line != 'L')
      continue;
    g_auto(GStrv) words = g_strsplit(*line, " ", 4);
    if (g_strv_length(words) >= 3 && !g_ascii_strcasecmp(words[**line == 'Z' ? 1 : 2], name))
      return g_ascii_strcasecmp(name, "Factory") != 0; /* stands for "not set" */
  }
  return false;
}

void check_timezone(HearthCall *call, const HearthValue *value) {
  const char *wanted = "a time zone such as UTC or Europe/Paris";
  const char *name = hearth->truth(call, value) ? constrained_text(call, value, wanted) : NULL;
  if (!name || !g_ascii_strcasecmp(name, "UTC"))
    return;
  const char *folder = g_getenv("TZDIR");
  g_autofree char *path =
      g_build_filename(folder && *folder ? folder : "/usr/share/zoneinfo", "tzdata.zi", NULL);
  g_autofree char *source = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &source, NULL, &error))
    hearth->fail(call, "the list of time zones is missing; install tzdata: %s", error->message);
  else if (!lists_zone(source, name))
    reject(call, value, "it", wanted);
}
