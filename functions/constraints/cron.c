/* Cron schedules, in the dialect that Heat takes. */
#include "functions/constraints/constraints.h"

#include <string.h>

enum { MINUTE, HOUR, DAY, MONTH, WEEKDAY, SECOND, FIELD_COUNT };
enum { WHOLE_WEEK = 0x7f, LONGEST_SCHEDULE = 4096 };

typedef struct {
  const char *what, *wanted;
  int least, most;
  const char *const *names; /* of the values from `least` on */
} Field;

static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun", "jul",
                                     "aug", "sep", "oct", "nov", "dec", NULL};
static const char *const weekdays[] = {"sun", "mon", "tue", "wed", "thu", "fri", "sat", NULL};

static const Field fields[FIELD_COUNT] = {
    [MINUTE] = {"minutes", "0-59", 0, 59, NULL},
    [HOUR] = {"hours", "0-23", 0, 23, NULL},
    [DAY] = {"days", "1-31 or L", 1, 31, NULL},
    [MONTH] = {"months", "1-12 or jan-dec", 1, 12, months},
    [WEEKDAY] = {"weekdays", "0-7 or sun-sat, with # or L on all or none", 0, 7, weekdays},
    [SECOND] = {"seconds", "0-59", 0, 59, NULL},
};

/* -1 unless the word is one of the field's values. */
static int value_of(const Field *field, const char *word) {
  guint64 number;
  for (int i = 0; field->names && field->names[i]; i++)
    if (!strcmp(word, field->names[i]))
      return field->least + i;
  bool is_number = g_ascii_string_to_unsigned(word, 10, field->least, field->most, &number, NULL);
  return is_number ? (int)number : -1;
}

/* The values of `*`, `A` or `A-B`, each with an optional `/STEP`, as bits. None if it is invalid.
 */
static uint64_t values_of(const Field *field, int position, const char *item) {
  g_auto(GStrv) parts = matched_groups("^(?:\\*|(\\w+)(?:-(\\w+))?)(?:/(\\d+))?$", item);
  if (!parts)
    return 0;
  if (position == DAY && !strcmp(item, "l"))
    return UINT64_C(1) << field->most;
  guint64 step = *parts[3] ? g_ascii_strtoull(parts[3], NULL, 10) : 1;
  int low = *parts[1] ? value_of(field, parts[1]) : field->least;
  int high = *parts[2] ? value_of(field, parts[2]) : *parts[1] && !*parts[3] ? low : field->most;
  if ((position == DAY && !strcmp(parts[2], "l")) || (position == WEEKDAY && low > 0 && !high))
    high = field->most;
  uint64_t values = 0;
  for (int value = 0; step && low >= 0 && value < 64; value++)
    if (value >= low && value <= high && (value - low) % step == 0)
      values |= UINT64_C(1) << value;
  return values;
}

static uint64_t with_one_sunday(uint64_t days) { return (days | days >> 7) & WHOLE_WEEK; }

static bool is_list(const Field *field, int position, const char *text) {
  g_auto(GStrv) items = g_strsplit(text, ",", 0);
  uint64_t plain = 0;
  uint64_t counted = 0; /* weekdays such as fri#2, the month's second, and l5, its last */
  for (char **item = items; *item; item++) {
    g_auto(GStrv) nth =
        position == WEEKDAY ? matched_groups("^(?|(\\w+)#0*[1-5]|l(\\d+))$", *item) : NULL;
    uint64_t values = values_of(field, position, nth ? nth[1] : *item);
    if (!values)
      return false;
    if (strcmp(*item, "*") != 0)
      *(nth ? &counted : &plain) |= values;
  }
  uint64_t all = with_one_sunday(plain | counted);
  return !counted || all == with_one_sunday(counted) || all == WHOLE_WEEK;
}

static bool is_field(int position, const char *text, bool has_seconds) {
  Field field = fields[position];
  if (position == DAY && has_seconds)
    field.least = 0; /* Heat reads it as 1, though only here */
  g_auto(GStrv) random = matched_groups("^r(?:\\((\\d+-\\d+)\\))?(/\\d+)?$", text);
  g_autofree char *range =
      random ? g_strconcat(*random[1] ? random[1] : "*", random[2], NULL) : NULL;
  return is_list(&field, position, range ? range : text);
}

static GStrv words_of(const char *text) {
  g_autofree char *trimmed = g_strstrip(g_strdup(text));
  return g_regex_split_simple("\\s+", trimmed, 0, 0);
}

void check_cron_expression(HearthCall *call, const HearthValue *value) {
  static const char *const aliases[] = {"@hourly",  "@daily",  "@midnight", "@weekly",
                                        "@monthly", "@yearly", "@annually", NULL};
  const char *wanted = "a cron schedule of five or six fields, such as \"0 4 * * mon\"";
  const char *text = hearth->truth(call, value) ? constrained_text(call, value, wanted) : NULL;
  g_autofree char *schedule = text ? g_ascii_strdown(text, -1) : NULL;
  if (!schedule || g_strv_contains(aliases, schedule))
    return;
  if (strlen(schedule) > LONGEST_SCHEDULE) {
    reject(call, value, "it", "a cron schedule of at most 4096 characters");
    return;
  }
  g_auto(GStrv) words = words_of(schedule);
  guint count = g_strv_length(words);
  if (count != FIELD_COUNT && count != FIELD_COUNT - 1) {
    reject(call, value, "it", wanted);
    return;
  }
  for (int i = 0; words[i]; i++)
    if (!is_field(i, words[i], count == FIELD_COUNT))
      reject(call, hearth->make_string(call, words[i], strlen(words[i])), fields[i].what,
             fields[i].wanted);
}
