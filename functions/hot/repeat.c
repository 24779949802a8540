/* repeat: copies of a template, with the loops' values in place of their placeholders.
 *
 * The template is scanned once. Parts without a placeholder are shared by all copies, and the
 * minimum cost of all copies is charged to the budget before the first is made. */
#include "functions/hot/hot.h"

#include <string.h>

enum {
  BYTES_PER_STEP = 64,
  LEAST_VALUE_BYTES = 16,
};

typedef struct {
  Span name;
  const HearthValue *values; /* a list, a map that stands for its keys, null or unknown */
  size_t count, at;
} Loop;

/* A part of the template. */
typedef struct Part {
  const HearthValue *value;
  bool varies;
  size_t count;
  struct Part *parts; /* of a container that varies; a map's alternate keys and values */
} Part;

typedef struct {
  HearthCall *call;
  Loop *loops;
  size_t loop_count;
  bool permutes;
  bool has_unknown_loop;
  Part part;
  bool has_strings;
  uint64_t copy_steps, copy_bytes; /* the least that one copy takes */
  GString *buffers[2];
} Repeat;

static void part_clear(Part *part) {
  for (size_t i = 0; part->parts && i < part->count; i++)
    part_clear(&part->parts[i]);
  g_clear_pointer(&part->parts, g_free);
}

static void repeat_clear(Repeat *repeat) {
  part_clear(&repeat->part);
  g_free(repeat->loops);
  g_string_free(repeat->buffers[0], true);
  g_string_free(repeat->buffers[1], true);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Repeat, repeat_clear)

static const HearthValue *loop_value(HearthCall *call, const Loop *loop, size_t index) {
  const HearthValue *key = hearth->key(call, loop->values, index);
  return key ? key : hearth->item(call, loop->values, index);
}

static bool holds_name(HearthCall *call, Span text, const Loop *loop) {
  return hearth->spend(call, text.length / BYTES_PER_STEP, 0) &&
         memmem(text.start, text.length, loop->name.start, loop->name.length);
}

static void scan_string(Repeat *repeat, Part *part) {
  HearthCall *call = repeat->call;
  Span text = span_of(call, part->value);
  for (size_t i = 0; !part->varies && i < repeat->loop_count && hearth->spend(call, 1, 0); i++)
    part->varies = holds_name(call, text, &repeat->loops[i]);
  repeat->has_strings = true;
  repeat->copy_steps += part->varies ? repeat->loop_count : 0;
  repeat->copy_bytes += part->varies ? 0 : text.length;
}

static void scan_part(Repeat *repeat, Part *part, const HearthValue *value) {
  HearthCall *call = repeat->call;
  int32_t kind = is_unknown(call, value) ? HEARTH_UNKNOWN : hearth->kind(call, value);
  size_t width = kind == HEARTH_MAP ? 2 : 1;
  *part = (Part){.value = value};
  repeat->copy_bytes += LEAST_VALUE_BYTES;
  if (kind == HEARTH_STRING)
    scan_string(repeat, part);
  else if (kind != HEARTH_UNKNOWN)
    part->count = width * hearth->count(call, value);
  if (!part->count || !hearth->spend(call, part->count, 0))
    return;
  part->parts = g_new(Part, part->count);
  for (size_t i = 0; i < part->count; i++) {
    bool is_key = kind == HEARTH_MAP && i % 2 == 0;
    scan_part(repeat, &part->parts[i],
              (is_key ? hearth->key : hearth->item)(call, value, i / width));
    part->varies |= part->parts[i].varies;
  }
  if (part->varies)
    repeat->copy_steps += part->count + 1;
  else
    part_clear(part);
}

/* An empty name is found before each character and at the end. */
static bool substitute(HearthCall *call, GString *out, Span text, Span name, Span value) {
  const char *end = text.start + text.length;
  const char *done = text.start;
  g_string_truncate(out, 0);
  for (const char *at = done; (at = memmem(at, end - at, name.start, name.length));) {
    bool is_paid = done == text.start; /* the first match is in the copy's cost */
    if (!hearth->spend(call, !is_paid, 0) || !append_within_limit(call, out, done, at - done) ||
        !append_within_limit(call, out, value.start, value.length))
      return false;
    done = at + name.length;
    if (done == end)
      break;
    at = name.length ? done : g_utf8_next_char(done);
  }
  return append_within_limit(call, out, done, end - done);
}

/* One loop after another, so a value may bring in the name of a later loop. */
static const HearthValue *copy_string(const Repeat *repeat, const HearthValue *string) {
  HearthCall *call = repeat->call;
  Span text = span_of(call, string);
  for (size_t i = 0, turn = 0; i < repeat->loop_count; i++) {
    const Loop *loop = &repeat->loops[i];
    if (!holds_name(call, text, loop))
      continue;
    const HearthValue *value = loop_value(call, loop, loop->at);
    if (is_unknown(call, value))
      return value;
    GString *out = repeat->buffers[turn++ % 2];
    if (!substitute(call, out, text, loop->name, span_of(call, value)))
      return NULL;
    text = (Span){out->str, out->len};
  }
  return hearth->make_string(call, text.start, text.length);
}

static const HearthValue *copy(const Repeat *repeat, const Part *part) {
  if (!part->varies)
    return part->value;
  if (!part->parts)
    return copy_string(repeat, part->value);
  g_autofree const HearthValue **parts = g_new(const HearthValue *, part->count);
  bool is_map = is_kind(repeat->call, part->value, HEARTH_MAP);
  for (size_t i = 0; i < part->count; i++) {
    parts[i] = copy(repeat, &part->parts[i]);
    if (!parts[i] || (is_map && i % 2 == 0 && is_unknown(repeat->call, parts[i])))
      return parts[i]; /* an unknown key makes its map unknown */
  }
  return is_map ? hearth->make_map(repeat->call, parts, part->count / 2)
                : hearth->make_list(repeat->call, parts, part->count);
}

/* The last loop is the innermost. */
static void advance(Repeat *repeat) {
  for (size_t i = repeat->loop_count; i--;) {
    Loop *loop = &repeat->loops[i];
    loop->at = (loop->at + 1) % loop->count;
    if (loop->at && repeat->permutes)
      return;
  }
}

static uint64_t product(uint64_t a, uint64_t b) {
  uint64_t result;
  return g_uint64_checked_mul(&result, a, b) ? result : UINT64_MAX;
}

/* Counts the copies that the known loops allow. */
static bool read_loops(Repeat *repeat, const HearthValue *for_each, bool takes_maps,
                       uint64_t *copies) {
  HearthCall *call = repeat->call;
  const Loop *model = NULL; /* the first that is not null */
  *copies = repeat->permutes ? 1 : UINT64_MAX;
  for (size_t i = 0; i < repeat->loop_count; i++) {
    const HearthValue *values = hearth->item(call, for_each, i);
    Loop *loop = &repeat->loops[i];
    *loop = (Loop){.name = span_of(call, hearth->key(call, for_each, i)), .values = values};
    if (is_unknown(call, values)) {
      repeat->has_unknown_loop = true;
      continue;
    }
    loop->count = hearth->count(call, values);
    if (!(takes_maps && is_kind(call, values, HEARTH_MAP)) &&
        !expect_or_null(call, values, HEARTH_LIST, "a value of for_each"))
      return false;
    *copies = repeat->permutes ? product(*copies, loop->count) : MIN(*copies, loop->count);
    if (repeat->permutes || is_kind(call, values, HEARTH_NULL))
      continue;
    model = model ? model : loop;
    if (loop->count != model->count) {
      hearth->blame(call, values);
      return hearth->fail(call,
                          "without permutations the lists must be equally long, but \"%s\" has %zu "
                          "items and \"%s\" has %zu",
                          model->name.start, model->count, loop->name.start, loop->count);
    }
  }
  return true;
}

static bool expect_strings(const Repeat *repeat) {
  for (size_t i = 0; i < repeat->loop_count; i++)
    for (size_t j = 0; j < repeat->loops[i].count; j++) {
      const HearthValue *value = loop_value(repeat->call, &repeat->loops[i], j);
      if (!expect(repeat->call, value, HEARTH_STRING, "an item of for_each") &&
          !is_unknown(repeat->call, value))
        return false;
    }
  return true;
}

static const HearthValue *make_copies(HearthCall *call, const HearthValue *arguments,
                                      bool takes_maps, bool permutes) {
  const HearthValue *for_each = hearth->get(call, arguments, "for_each");
  const HearthValue *template = hearth->get(call, arguments, "template");
  if (!expect(call, for_each, HEARTH_MAP, "for_each"))
    return unknown_result(call);
  if (!hearth->count(call, for_each))
    return reject(call, for_each, "for_each", "a map with at least one key");
  g_auto(Repeat) repeat = {.call = call,
                           .loops = g_new(Loop, hearth->count(call, for_each)),
                           .loop_count = hearth->count(call, for_each),
                           .permutes = permutes,
                           .buffers = {g_string_new(NULL), g_string_new(NULL)}};
  uint64_t copies;
  if (!read_loops(&repeat, for_each, takes_maps, &copies))
    return NULL;
  scan_part(&repeat, &repeat.part, template ? template : hearth->make_null(call));
  if (copies && ((repeat.has_strings && !expect_strings(&repeat)) || repeat.has_unknown_loop))
    return unknown_result(call);
  if (!hearth->spend(call, product(copies, MAX(repeat.copy_steps, repeat.loop_count)),
                     product(copies, repeat.copy_bytes)))
    return NULL;

  g_autofree const HearthValue **items = g_new(const HearthValue *, copies + 1);
  for (size_t i = 0; i < copies; i++, advance(&repeat))
    if (!(items[i] = copy(&repeat, &repeat.part)))
      return NULL;
  return hearth->make_list(call, items, copies);
}

static bool check_keys(HearthCall *call, const HearthValue *arguments, const char *optional) {
  const HearthValue *for_each = hearth->get(call, arguments, "for_each");
  return expect_keys(call, arguments, "for_each", "template", optional) &&
         (is_kind(call, for_each, HEARTH_UNKNOWN) ||
          expect(call, for_each, HEARTH_MAP, "for_each"));
}

static void check_repeat(HearthCall *call, const HearthValue *arguments) {
  check_keys(call, arguments, NULL);
}

static void check_repeat_or_zip(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *permutations = hearth->get(call, arguments, "permutations");
  if (check_keys(call, arguments, "permutations") && permutations &&
      !is_kind(call, permutations, HEARTH_BOOLEAN))
    reject(call, permutations, "permutations", "written as true or false");
}

static const HearthValue *repeat_lists(HearthCall *call, const HearthValue *arguments) {
  return make_copies(call, arguments, false, true);
}

static const HearthValue *repeat_lists_and_maps(HearthCall *call, const HearthValue *arguments) {
  return make_copies(call, arguments, true, true);
}

static const HearthValue *repeat_or_zip(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *permutations = hearth->get(call, arguments, "permutations");
  bool permutes = !permutations || hearth->truth(call, permutations);
  return make_copies(call, arguments, permutes, permutes);
}

#define REPEAT                                                                                     \
  .name = "repeat", .signature = "{for_each: MAP, template: VALUE} -> list",                       \
  .example = "{repeat: {for_each: {N: [a, b]}, template: host-N}}",                                \
  .summary = "A copy of a template for each item of some lists",                                   \
  .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN

const HearthFunction *const repeat_functions[] = {
    HOT_FUNCTION(REPEAT, .since = KILO, .until = NEWTON, .check = check_repeat,
                 .evaluate = repeat_lists),
    HOT_FUNCTION(REPEAT, .since = NEWTON, .until = PIKE, .check = check_repeat,
                 .evaluate = repeat_lists_and_maps),
    HOT_FUNCTION(REPEAT, .since = PIKE, .check = check_repeat_or_zip, .evaluate = repeat_or_zip),
    NULL,
};
