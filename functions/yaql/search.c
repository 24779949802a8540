/* PCRE can stop at a number of steps, but does not tell how many it took. So a search starts with
 * a small allowance, and pays for one ten times as large each time that it runs out. */
#include "functions/yaql/search.h"

#include "base/pattern.h"
#include "functions/yaql/text.h"

#include <limits.h>
#include <string.h>
#include <time.h>

enum {
  FIRST_ALLOWANCE = 10,
  ALLOWANCES = 7, /* so the last is 10,000,000 */
  PCRE_STEPS_A_STEP = 3,
  CHECKED_BYTES_A_STEP = 64,
  NANOSECONDS_A_STEP = 100,
  LONG_SUBJECT = 64 * 1024, /* shorter ones skip the first allowance */
  COMPILING_STEPS = 500,
};

typedef struct Regex {
  const GRegex *as_written; /* for its errors and the names of its groups */
  const char *bounded;
  GRegexCompileFlags flags;
  bool is_ascii;
  GRegex *compiled[2][ALLOWANCES]; /* when needed: for UTF-8, and for a raw search */
} Regex;

static GRegex *compile(Vm *vm, const char *pattern, GRegexCompileFlags flags, uint64_t allowance) {
  vm_spend(vm, COMPILING_STEPS + 8 * strlen(pattern));
  GError *error = NULL;
  GRegex *compiled = pattern_compile(pattern, false, flags, allowance, &error);
  if (compiled)
    return vm_own(vm, compiled, (GDestroyNotify)g_regex_unref);
  vm_own(vm, error, (GDestroyNotify)g_error_free);
  vm_fail(vm, "a regular expression is wrong: %s", error->message);
}

/* PCRE counts afresh at each place where it tries to match, so the pattern does the scanning
 * itself. The line break at the end closes any comment in a verbose pattern. */
static const char *with_bounds(Vm *vm, const char *pattern) {
  Text text = {0};
  text_add(vm, &text, "\\G(?s:.*?)\\K(?:");
  text_add(vm, &text, pattern);
  text_add(vm, &text, "(?x)\n)");
  return text.bytes;
}

static bool is_ascii(Vm *vm, const Obj *string) {
  return (size_t)text_count(vm, string->text, string->length) == string->length;
}

Obj *search_compile(Vm *vm, Obj *pattern, GRegexCompileFlags flags) {
  if (!vm->regexes)
    vm->regexes = table_new(vm, 0);
  Obj *key = obj_pair(vm, pattern, obj_integer(vm, flags));
  Obj *known = table_get(vm, vm->regexes, key);
  if (known)
    return known;
  if (strlen(pattern->text) != pattern->length)
    vm_fail(vm, "a regular expression must spell NUL as \\x00");
  const GRegex *as_written = compile(vm, pattern->text, flags, FIRST_ALLOWANCE);
  Regex *regex = vm_new(vm, Regex, 1);
  *regex = (Regex){.as_written = as_written,
                   .bounded = with_bounds(vm, pattern->text),
                   .flags = flags,
                   .is_ascii = is_ascii(vm, pattern) && !strstr(pattern->text, "\\u") &&
                               !strstr(pattern->text, "\\U")};
  known = obj_new(vm, (Obj){.kind = KIND_REGEX, .regex = regex});
  table_append_entry(vm, vm->regexes, key, known);
  return known;
}

Search search_start(Vm *vm, Obj *pattern, const Obj *subject) {
  if (subject->length > INT_MAX)
    vm_fail(vm, "the string is too long to be searched");
  vm_spend(vm, subject->length / 4);
  Obj *regex = pattern->kind == KIND_REGEX ? pattern : search_compile(vm, pattern, 0);
  return (Search){.regex = regex->regex,
                  .subject = subject,
                  .is_raw = regex->regex->is_ascii && is_ascii(vm, subject)};
}

typedef enum { FOUND, NOT_FOUND, OUT_OF_STEPS } Outcome;

static Outcome match(const GRegex *compiled, Search *search, Group previous) {
  g_autoptr(GMatchInfo) info = NULL;
  g_autoptr(GError) error = NULL;
  GRegexMatchFlags flags = previous.start == previous.end ? G_REGEX_MATCH_NOTEMPTY_ATSTART : 0;
  if (!g_regex_match_full(compiled, search->subject->text, (gssize)search->subject->length,
                          previous.end, flags, &info, &error))
    return error ? OUT_OF_STEPS : NOT_FOUND;
  for (size_t i = 0; i < search->count; i++) {
    Group *group = &search->groups[i];
    if ((int)i >= g_match_info_get_match_count(info) ||
        !g_match_info_fetch_pos(info, (int)i, &group->start, &group->end))
      *group = (Group){-1, -1};
  }
  return FOUND;
}

static const GRegex *compiled_for(Vm *vm, const Search *search, size_t level, uint64_t allowance) {
  Regex *regex = search->regex;
  GRegex **slot = &regex->compiled[search->is_raw][level];
  if (!*slot)
    *slot =
        compile(vm, regex->bounded, regex->flags | (search->is_raw ? G_REGEX_RAW : 0), allowance);
  return *slot;
}

/* One step of PCRE's can scan the whole subject, as in a*+ or a{9999}. Only the clock shows that.
 */
static uint64_t processor_steps(void) {
  struct timespec used = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return ((uint64_t)used.tv_sec * 1000000000 + used.tv_nsec) / NANOSECONDS_A_STEP;
}

bool search_next(Vm *vm, Search *search) {
  Group previous = search->groups ? search->groups[0] : (Group){-1, 0};
  size_t unchecked = search->is_raw ? 0 : search->subject->length - previous.end;
  uint64_t allowance = FIRST_ALLOWANCE;
  uint64_t took = 0;
  for (size_t level = 0; level < ALLOWANCES; level++, allowance *= 10) {
    if (!level && search->subject->length < LONG_SUBJECT)
      continue;
    const GRegex *compiled = compiled_for(vm, search, level, allowance);
    if (!search->groups) {
      search->count = g_regex_get_capture_count(compiled) + 1;
      search->groups = vm_new(vm, Group, search->count);
    }
    uint64_t price = MAX(allowance / PCRE_STEPS_A_STEP, 10 * took) + search->count +
                     unchecked / CHECKED_BYTES_A_STEP;
    vm_spend(vm, price);
    uint64_t began = processor_steps();
    Outcome outcome = match(compiled, search, previous);
    took = processor_steps() - began;
    vm_spend(vm, took > price ? took - price : 0);
    if (outcome != OUT_OF_STEPS)
      return outcome == FOUND;
  }
  vm->host->spend(vm->call, UINT64_MAX, 0);
  vm_fail(vm, "a regular expression backtracks too much");
}

int search_group_named(const Search *search, const char *name) {
  return g_regex_get_string_number(search->regex->as_written, name);
}
