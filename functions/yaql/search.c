/* PCRE2 stops at a step limit, but does not report how many steps a match took. So a search is
 * charged for a small limit first, and is retried with ten times the limit whenever it hits it. */
#include "functions/yaql/search.h"

#include "functions/yaql/text.h"

#include <string.h>
#include <time.h>

enum {
  FIRST_LIMIT = 100,
  LAST_LIMIT = 10000000,
  LONG_SUBJECT = 64 * 1024, /* starts at a tenth of the first limit */
  PCRE_STEPS_PER_STEP = 3,
  NANOSECONDS_PER_STEP = 100,
  COMPILING_STEPS = 500,
};

static Pattern *compile(Vm *vm, const char *pattern, uint32_t options) {
  vm_spend(vm, COMPILING_STEPS + 8 * strlen(pattern));
  GError *error = NULL;
  Pattern *compiled = pattern_compile(pattern, options, &error);
  if (compiled)
    return vm_own(vm, compiled, (GDestroyNotify)pcre2_code_free);
  vm_own(vm, error, (GDestroyNotify)g_error_free);
  vm_fail(vm, "a regular expression is wrong: %s", error->message);
}

/* PCRE2 restarts its step count at each starting position, so the pattern is made to scan the
 * subject itself. The final line break ends any comment in a verbose pattern. */
static const char *with_own_scan(Vm *vm, const char *pattern) {
  Text text = {0};
  text_add(vm, &text, "\\G(?s:.*?)\\K(?:");
  text_add(vm, &text, pattern);
  text_add(vm, &text, "(?x)\n)");
  return text.bytes;
}

Obj *search_compile(Vm *vm, Obj *pattern, uint32_t options) {
  if (!vm->regexes)
    vm->regexes = table_new(vm, 0);
  Obj *key = obj_pair(vm, pattern, obj_integer(vm, options));
  Obj *known = table_get(vm, vm->regexes, key);
  if (known)
    return known;
  if (strlen(pattern->text) != pattern->length)
    vm_fail(vm, "a regular expression must spell NUL as \\x00");
  compile(vm, pattern->text, options); /* alone first, or a stray ')' could close our group */
  Pattern *regex = compile(vm, with_own_scan(vm, pattern->text), options);
  known = obj_new(vm, (Obj){.kind = KIND_REGEX, .regex = regex});
  table_append_entry(vm, vm->regexes, key, known);
  return known;
}

Search search_start(Vm *vm, Obj *pattern, const Obj *subject) {
  vm_spend(vm, subject->length / 4);
  const Pattern *regex =
      (pattern->kind == KIND_REGEX ? pattern : search_compile(vm, pattern, 0))->regex;
  uint32_t captures = 0;
  pcre2_pattern_info(regex, PCRE2_INFO_CAPTURECOUNT, &captures);
  Search search = {.regex = regex,
                   .subject = subject,
                   .is_ascii =
                       (size_t)text_count(vm, subject->text, subject->length) == subject->length,
                   .groups = vm_new(vm, Group, captures + 1),
                   .count = captures + 1};
  search.groups[0].start = PCRE2_UNSET;
  return search;
}

/* One PCRE2 step can scan the whole subject, as in a*+ or a{9999}. Only CPU time reveals that. */
static uint64_t cpu_time_in_steps(void) {
  struct timespec used = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return ((uint64_t)used.tv_sec * 1000000000 + used.tv_nsec) / NANOSECONDS_PER_STEP;
}

bool search_next(Vm *vm, Search *search) {
  const Obj *subject = search->subject;
  Group previous = search->groups[0];
  uint32_t options = previous.start == previous.end ? PCRE2_NOTEMPTY_ATSTART : 0;
  uint64_t limit = subject->length < LONG_SUBJECT ? FIRST_LIMIT : FIRST_LIMIT / 10;
  for (uint64_t took = 0; limit <= LAST_LIMIT; limit *= 10) {
    uint64_t price = MAX(limit / PCRE_STEPS_PER_STEP, 10 * took) + search->count;
    vm_spend(vm, price);
    uint64_t began = cpu_time_in_steps();
    PatternResult result = pattern_match(search->regex, subject->text, subject->length,
                                         previous.end, options, limit, (size_t *)search->groups);
    took = cpu_time_in_steps() - began;
    vm_spend(vm, took > price ? took - price : 0);
    if (result != PATTERN_OVER_LIMIT)
      return result == PATTERN_MATCH;
  }
  vm->host->spend(vm->call, UINT64_MAX, 0);
  vm_fail(vm, "a regular expression backtracks too much");
}

int search_group_named(const Search *search, const char *name) {
  return pcre2_substring_number_from_name(search->regex, (PCRE2_SPTR)name);
}
