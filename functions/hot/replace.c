/* str_replace and its stricter forms.
 *
 * Longer keys are replaced first, and replacement text is never searched again. One pass finds the
 * matches of all keys; overlaps are then resolved in order of key length. */
#include "functions/hot/hot.h"

#include <string.h>

enum { BYTES_PER_STEP = 4 };

typedef struct {
  Span key, text; /* the text is only fetched for a key that is used */
  size_t characters, uses;
  const HearthValue *name, *value;
  uint32_t first, last; /* its matches, as a chain of their numbers from 1 */
} Param;

typedef struct {
  Param *param; /* NULL if it overlaps a match of higher priority */
  uint32_t at, next;
} Match;

typedef struct {
  HearthCall *call;
  Span template;
  Param *params; /* sorted by key */
  size_t count;
  bool starts_key[UINT8_MAX + 1];
  GArray *matches; /* Match, from left to right */
} Replacer;

static int compare_keys(const void *left, const void *right) {
  Span a = ((const Param *)left)->key;
  Span b = ((const Param *)right)->key;
  int order = memcmp(a.start, b.start, MIN(a.length, b.length));
  return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int compare_priority(const void *left, const void *right) {
  const Param *a = *(Param *const *)left;
  const Param *b = *(Param *const *)right;
  if (a->characters != b->characters)
    return a->characters < b->characters ? 1 : -1;
  return (a > b) - (a < b);
}

static bool expect_value(HearthCall *call, const Param *param, ReplaceRule rule) {
  if ((rule != REPLACE_SCALARS && rule != REPLACE_VERY_STRICT) || is_unknown(call, param->value))
    return true;
  int32_t kind = hearth->kind(call, param->value);
  bool is_container = kind == HEARTH_LIST || kind == HEARTH_MAP;
  if (rule == REPLACE_SCALARS && is_container)
    return reject(call, param->value, "in this template version, a value of params",
                  "a string or a number");
  if (rule != REPLACE_VERY_STRICT || hearth->truth(call, param->value) ||
      !(is_container || kind == HEARTH_STRING || kind == HEARTH_NULL))
    return true;
  hearth->blame(call, param->name);
  return hearth->fail(call, "the value for \"%s\" is empty", param->key.start);
}

static bool read_params(Replacer *replacer, const HearthValue *params, ReplaceRule rule) {
  HearthCall *call = replacer->call;
  for (size_t i = 0; i < replacer->count; i++) {
    Param *param = &replacer->params[i];
    param->name = hearth->key(call, params, i);
    param->value = hearth->item(call, params, i);
    param->key = span_of(call, param->name);
    param->characters =
        g_utf8_pointer_to_offset(param->key.start, param->key.start + param->key.length);
    if (!param->key.length)
      reject(call, param->name, "a key of params", "at least one character");
    if (!param->key.length || !expect_value(call, param, rule))
      return false;
    replacer->starts_key[(uint8_t)param->key.start[0]] = true;
  }
  qsort(replacer->params, replacer->count, sizeof(Param), compare_keys);
  return true;
}

static Match *match_numbered(const Replacer *replacer, uint32_t number) {
  return number ? &g_array_index(replacer->matches, Match, number - 1) : NULL;
}

static void add_match(Replacer *replacer, Param *param, size_t at) {
  Match match = {param, at, 0};
  g_array_append_val(replacer->matches, match);
  *(param->last ? &match_numbered(replacer, param->last)->next : &param->first) =
      replacer->matches->len;
  param->last = replacer->matches->len;
}

/* Among keys that agree up to `depth`, the first with `byte` or more there. */
static Param *first_from(Param *low, Param *high, size_t depth, unsigned byte) {
  while (low < high) {
    Param *middle = low + (high - low) / 2;
    if ((uint8_t)middle->key.start[depth] < byte)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Narrows the sorted keys byte by byte, as if they were a trie. */
static bool match_at(Replacer *replacer, size_t at) {
  Param *low = replacer->params;
  Param *high = low + replacer->count;
  size_t depth = 0;
  size_t found = 0;
  while (low < high && at + depth < replacer->template.length) {
    unsigned byte = (uint8_t)replacer->template.start[at + depth];
    low = first_from(low, high, depth, byte);
    high = first_from(low, high, depth++, byte + 1);
    if (low < high && low->key.length == depth) {
      add_match(replacer, low++, at);
      found++;
    }
  }
  return hearth->spend(replacer->call, found + depth / BYTES_PER_STEP, 0);
}

static bool find_matches(Replacer *replacer) {
  for (size_t at = 0; at < replacer->template.length; at++)
    if (replacer->starts_key[(uint8_t)replacer->template.start[at]] && !match_at(replacer, at))
      return false;
  return true;
}

/* Keys of higher priority are at least as long, so any overlap covers an end of the match. */
static size_t claim(const Replacer *replacer, const Param *param, bool *is_taken) {
  size_t claimed = 0;
  for (Match *match = match_numbered(replacer, param->first); match;
       match = match_numbered(replacer, match->next)) {
    if (is_taken[match->at] || is_taken[match->at + param->key.length - 1]) {
      match->param = NULL;
      continue;
    }
    memset(is_taken + match->at, true, param->key.length);
    claimed++;
  }
  return claimed;
}

/* Drops the matches that overlap one of higher priority. */
static bool resolve_overlaps(Replacer *replacer, ReplaceRule rule) {
  g_autofree bool *is_taken = g_new0(bool, replacer->template.length + 1);
  g_autofree Param **by_priority = g_new(Param *, replacer->count + 1);
  for (size_t i = 0; i < replacer->count; i++)
    by_priority[i] = &replacer->params[i];
  qsort(by_priority, replacer->count, sizeof *by_priority, compare_priority);

  for (size_t i = 0; i < replacer->count; i++) {
    Param *param = by_priority[i];
    param->uses = claim(replacer, param, is_taken);
    if (!param->uses && rule >= REPLACE_STRICT) {
      hearth->blame(replacer->call, param->name);
      return hearth->fail(replacer->call, "the template has no \"%s\"", param->key.start);
    }
  }
  return true;
}

/* Gives the length of the result, or false if a value that is used has an unknown in it. */
static bool fetch_texts(Replacer *replacer, uint64_t *length) {
  *length = replacer->template.length;
  for (size_t i = 0; i < replacer->count; i++) {
    Param *param = &replacer->params[i];
    if (!param->uses)
      continue;
    param->text = hot_text(replacer->call, param->value);
    if (!param->text.start)
      return false;
    *length = *length - param->uses * param->key.length + param->uses * param->text.length;
  }
  return hearth->spend(replacer->call, 0, *length);
}

static const HearthValue *fill(const Replacer *replacer, size_t length) {
  g_autofree char *result = g_malloc(length + 1);
  char *out = result;
  size_t done = 0;
  for (guint i = 0; i < replacer->matches->len; i++) {
    const Match *match = &g_array_index(replacer->matches, Match, i);
    if (!match->param)
      continue;
    out = mempcpy(out, replacer->template.start + done, match->at - done);
    out = mempcpy(out, match->param->text.start, match->param->text.length);
    done = match->at + match->param->key.length;
  }
  memcpy(out, replacer->template.start + done, replacer->template.length - done);
  return hearth->make_string(replacer->call, result, length);
}

const HearthValue *hot_replace(HearthCall *call, const HearthValue *template,
                               const HearthValue *params, ReplaceRule rule) {
  bool has_template = expect(call, template, HEARTH_STRING, "the template");
  if (!expect(call, params, HEARTH_MAP, "params"))
    return unknown_result(call);
  size_t count = hearth->count(call, params);
  g_autofree Param *sorted = g_new0(Param, count + 1);
  g_autoptr(GArray) matches = g_array_sized_new(false, false, sizeof(Match), count);
  Replacer replacer = {
      call, has_template ? span_of(call, template) : (Span){0}, sorted, count, {0}, matches};
  uint64_t length;
  if (!read_params(&replacer, params, rule) || !has_template || !find_matches(&replacer) ||
      !resolve_overlaps(&replacer, rule) || !fetch_texts(&replacer, &length))
    return unknown_result(call);
  return matches->len ? fill(&replacer, length) : template;
}

static void check_str_replace(HearthCall *call, const HearthValue *arguments) {
  if (expect_keys(call, arguments, "template", "params", NULL))
    expect(call, hearth->get(call, arguments, "params"), HEARTH_MAP, "params");
}

static const HearthValue *replace_by(HearthCall *call, const HearthValue *arguments,
                                     ReplaceRule rule) {
  return hot_replace(call, hearth->get(call, arguments, "template"),
                     hearth->get(call, arguments, "params"), rule);
}

static const HearthValue *str_replace_scalars(HearthCall *call, const HearthValue *arguments) {
  return replace_by(call, arguments, REPLACE_SCALARS);
}

static const HearthValue *str_replace(HearthCall *call, const HearthValue *arguments) {
  return replace_by(call, arguments, REPLACE_ANY);
}

static const HearthValue *str_replace_strict(HearthCall *call, const HearthValue *arguments) {
  return replace_by(call, arguments, REPLACE_STRICT);
}

static const HearthValue *str_replace_vstrict(HearthCall *call, const HearthValue *arguments) {
  return replace_by(call, arguments, REPLACE_VERY_STRICT);
}

#define STR_REPLACE                                                                                \
  .name = "str_replace", .signature = "{template: TEXT, params: MAP} -> string",                   \
  .example = "{str_replace: {template: host-N, params: {N: 1}}}",                                  \
  .summary = "A text with its placeholders filled in", .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN,   \
  .check = check_str_replace

const HearthFunction *const replace_functions[] = {
    HOT_FUNCTION(STR_REPLACE, .until = LIBERTY, .evaluate = str_replace_scalars),
    HOT_FUNCTION(STR_REPLACE, .since = LIBERTY, .evaluate = str_replace),
    HOT_FUNCTION(.name = "str_replace_strict",
                 .signature = "{template: TEXT, params: MAP} -> string",
                 .example = "{str_replace_strict: {template: host-N, params: {N: 1}}}",
                 .summary = "As str_replace, but every placeholder must be used", .since = OCATA,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = check_str_replace,
                 .evaluate = str_replace_strict),
    HOT_FUNCTION(.name = "str_replace_vstrict",
                 .signature = "{template: TEXT, params: MAP} -> string",
                 .example = "{str_replace_vstrict: {template: host-N, params: {N: 1}}}",
                 .summary = "As str_replace_strict, but no value may be empty", .since = PIKE,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .check = check_str_replace,
                 .evaluate = str_replace_vstrict),
    NULL,
};
