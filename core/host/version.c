#include "core/host/version.h"

#include "base/error.h"

#include <stdint.h>
#include <string.h>

bool version_is_valid(const char *version) {
  return g_regex_match_simple(
      "^[0-9]{1,18}(\\.[0-9]{1,18})*(-[0-9A-Za-z.-]+)?(\\+[0-9A-Za-z.-]+)?$", version,
      G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Moves past one number and its dot. Beyond the last number it gives 0, so 1.2 equals 1.2.0. */
static uint64_t take_number(const char **at) {
  char *end = (char *)*at;
  uint64_t number = g_ascii_isdigit(**at) ? g_ascii_strtoull(*at, &end, 10) : 0;
  *at = end + (*end == '.');
  return number;
}

static size_t count_numbers(const char *version) {
  size_t count = 0;
  for (; g_ascii_isdigit(*version); count++)
    take_number(&version);
  return count;
}

/* Of the first `count` numbers. */
static int compare_numbers(const char *a, const char *b, size_t count) {
  while (count--) {
    uint64_t first = take_number(&a), second = take_number(&b);
    if (first != second)
      return first < second ? -1 : 1;
  }
  return 0;
}

static char *pre_release(const char *version) {
  const char *tail = version + strspn(version, "0123456789.");
  return g_strndup(tail, strcspn(tail, "+"));
}

/* A pre-release comes before its release, and a build does not count. */
static int compare(const char *a, const char *b) {
  int order = compare_numbers(a, b, MAX(count_numbers(a), count_numbers(b)));
  g_autofree char *first = pre_release(a);
  g_autofree char *second = pre_release(b);
  if (order)
    return order;
  return *first && *second ? strverscmp(first, second) : !*first - !*second;
}

typedef struct {
  const char *symbol;
  bool accepts_older, accepts_same, accepts_newer;
  bool fixes_series; /* only the last number given may grow, as in Terraform */
} Operator;

static const Operator *find_operator(const char *comparison) {
  static const Operator operators[] = {
      {"~>", false, true, true, true},   {">=", false, true, true, false},
      {"<=", true, true, false, false},  {"!=", true, false, true, false},
      {"==", false, true, false, false}, {">", false, false, true, false},
      {"<", true, false, false, false},  {"=", false, true, false, false},
      {"", false, true, false, false},
  };
  const Operator *found = operators;
  while (!g_str_has_prefix(comparison, found->symbol))
    found++;
  return found;
}

static bool passes(const char *version, const Operator *test, const char *bound) {
  int order = compare(version, bound);
  if (test->fixes_series && compare_numbers(version, bound, MAX(count_numbers(bound) - 1, 1)))
    return false;
  return order < 0 ? test->accepts_older : order > 0 ? test->accepts_newer : test->accepts_same;
}

bool version_meets(const char *version, const char *requirement, GError **error) {
  g_autofree char *text = g_strdup(requirement);
  g_auto(GStrv) comparisons = g_strsplit(g_strstrip(text), ",", -1);
  bool is_met = true;
  for (char **comparison = comparisons; *comparison; comparison++) {
    const Operator *test = find_operator(g_strstrip(*comparison));
    const char *bound = g_strchug(*comparison + strlen(test->symbol));
    if (!version_is_valid(bound))
      return fail(error, ERROR_INVALID,
                  "\"%s\" is no version requirement; write one such as '>=1.2', '>=1.2, <2' or "
                  "'~>1.2', or '' for any version",
                  requirement);
    is_met = is_met && version && passes(version, test, bound);
  }
  return is_met;
}
