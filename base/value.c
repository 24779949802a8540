#include "base/value.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
  NODE_WEIGHT = 16,
  ALLOCATION_BYTES = sizeof(Value) + 16, /* with what malloc() adds */
  COUNTED_AT = 64 << 10,
  UNINDEXED_ENTRIES = 8, /* up to here, a scan beats a hash index */
};

#define STATIC_VALUE(...)                                                                          \
  { .flags = VALUE_STATIC, __VA_ARGS__ }

static Value null_value = STATIC_VALUE(.kind = VALUE_NULL);
static Value false_value = STATIC_VALUE(.kind = VALUE_BOOLEAN);
static Value true_value = STATIC_VALUE(.kind = VALUE_BOOLEAN, .as.boolean = true);
static Value empty_list = STATIC_VALUE(.kind = VALUE_LIST, .depth = 1, .as.weight = NODE_WEIGHT);
static Value empty_map = STATIC_VALUE(.kind = VALUE_MAP, .depth = 1, .as.weight = NODE_WEIGHT);
static Value unknown_value = {.kind = VALUE_UNKNOWN, .flags = VALUE_STATIC | VALUE_HAS_UNKNOWN};
static Value secret_unknown = {.kind = VALUE_UNKNOWN,
                               .flags = VALUE_STATIC | VALUE_HAS_UNKNOWN | VALUE_SECRET |
                                        VALUE_HAS_SECRET};

Value *value_null(void) { return &null_value; }
Value *value_unknown(void) { return &unknown_value; }
Value *value_boolean(bool boolean) { return boolean ? &true_value : &false_value; }
Value *value_empty_list(void) { return &empty_list; }
Value *value_empty_map(void) { return &empty_map; }

static Value **slots_of(const Value *container) { return (Value **)(container + 1); }

static size_t slot_count(const Value *value) {
  return value_count(value) * (value->kind == VALUE_MAP ? 2 : 1);
}

static bool holds_text(const Value *value) {
  return value->kind == VALUE_STRING || (value->flags & VALUE_BIG);
}

/* Each thread adds to the total only now and then, which keeps counting cheap. */
static int64_t memory_total;
static _Thread_local int64_t memory_uncounted;

static void count_memory(int64_t bytes) {
  memory_uncounted += bytes;
  if (G_LIKELY(memory_uncounted < COUNTED_AT && memory_uncounted > -COUNTED_AT))
    return;
  __atomic_fetch_add(&memory_total, memory_uncounted, __ATOMIC_RELAXED);
  memory_uncounted = 0;
}

int64_t value_memory(void) { return __atomic_load_n(&memory_total, __ATOMIC_RELAXED); }

/* A map's index is left out of the count. */
static Value *allocate(ValueKind kind, size_t payload, size_t index_bytes) {
  count_memory((int64_t)(ALLOCATION_BYTES + payload));
  Value *value = g_malloc(sizeof *value + payload + index_bytes);
  *value = (Value){.refs = 1, .kind = kind};
  return value;
}

void value_destroy(Value *value) {
  size_t count = slot_count(value);
  for (size_t i = 0; i < count; i++)
    value_unref(slots_of(value)[i]);
  count_memory(-(int64_t)(ALLOCATION_BYTES +
                          (holds_text(value) ? value->length + 1 : count * sizeof(Value *))));
  g_free(value);
}

Value *value_integer(int64_t integer) {
  Value *value = allocate(VALUE_INTEGER, 0, 0);
  value->as.integer = integer;
  return value;
}

Value *value_big_integer(const char *decimal) {
  Value *value = value_string(decimal);
  value->kind = VALUE_INTEGER;
  value->flags = VALUE_BIG;
  value->as.integer = decimal[0] == '-' ? INT64_MIN : INT64_MAX;
  return value;
}

Value *value_float(double real) {
  Value *value = allocate(VALUE_FLOAT, 0, 0);
  value->as.real = real;
  return value;
}

static uint64_t hash_seed;

/* Drawn for each process, so that no file can be written whose keys all collide. */
__attribute__((constructor)) static void draw_hash_seed(void) {
  if (getentropy(&hash_seed, sizeof hash_seed) != 0)
    hash_seed = (uint64_t)g_get_real_time();
}

static uint64_t mix(uint64_t bits) {
  const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ (bits >> 32)) * odd;
  bits = (bits ^ (bits >> 29)) * odd;
  return bits ^ (bits >> 32);
}

static uint32_t hash_text(const char *text, size_t length) {
  uint64_t hash = hash_seed + length;
  uint64_t word;
  for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
    memcpy(&word, text, sizeof word);
    hash = mix(hash ^ word);
  }
  for (word = 1; length; length--)
    word = word << 8 | (uint8_t)*text++;
  return (uint32_t)mix(mix(hash) ^ word);
}

Value *value_string_sized(const char *text, size_t length) {
  g_assert(length <= UINT32_MAX);
  Value *value = allocate(VALUE_STRING, length + 1, 0);
  char *copy = (char *)(value + 1);
  if (length)
    memcpy(copy, text, length);
  copy[length] = '\0';
  value->length = length;
  value->as.hash = hash_text(copy, length);
  return value;
}

Value *value_string(const char *text) { return value_string_sized(text, strlen(text)); }

Value *value_string_from(const GString *text) { return value_string_sized(text->str, text->len); }

Value *value_string_take(char *text) {
  Value *value = value_string(text);
  g_free(text);
  return value;
}

uint64_t value_weight(const Value *value) {
  return value_is_container(value) ? value->as.weight : NODE_WEIGHT + (uint64_t)value->length;
}

static Value *summarised(Value *container) {
  uint64_t weight = NODE_WEIGHT;
  uint16_t depth = 0;
  for (size_t i = 0, count = slot_count(container); i < count; i++) {
    const Value *part = slots_of(container)[i];
    container->flags |= part->flags & (VALUE_HAS_SECRET | VALUE_HAS_UNKNOWN);
    depth = MAX(depth, part->depth);
    if (!g_uint64_checked_add(&weight, weight, value_weight(part)))
      weight = UINT64_MAX;
  }
  container->as.weight = weight;
  container->depth = depth + (depth < UINT16_MAX);
  return container;
}

Value *value_list(Value *const *items, size_t count) {
  Value *list = allocate(VALUE_LIST, count * sizeof(Value *), 0);
  for (size_t i = 0; i < count; i++)
    slots_of(list)[i] = items[i];
  list->length = count;
  return summarised(list);
}

/* A large map's pairs are followed by an open-addressed table of entry numbers, from 1. */
static size_t index_size(size_t entries) {
  return entries > UNINDEXED_ENTRIES ? (size_t)1 << g_bit_storage(entries + entries / 2) : 0;
}

static bool key_matches(const Value *key, const char *text, size_t length, uint32_t hash) {
  return key->as.hash == hash && key->length == length &&
         (value_text(key) == text || !memcmp(value_text(key), text, length));
}

/* `room` is the number of entries that the map was allocated for. */
static uint32_t *index_cell(const Value *map, size_t room, const char *text, size_t length,
                            uint32_t hash) {
  uint32_t *index = (uint32_t *)(slots_of(map) + 2 * room);
  size_t mask = index_size(room) - 1;
  size_t at = hash & mask;
  while (index[at] && !key_matches(value_key(map, index[at] - 1), text, length, hash))
    at = (at + 1) & mask;
  return &index[at];
}

static ptrdiff_t find_key(const Value *map, size_t room, const char *text, size_t length,
                          uint32_t hash) {
  if (room > UNINDEXED_ENTRIES)
    return (ptrdiff_t)*index_cell(map, room, text, length, hash) - 1;
  for (size_t i = 0; i < map->length; i++)
    if (key_matches(value_key(map, i), text, length, hash))
      return (ptrdiff_t)i;
  return -1;
}

static Value *collect_pairs(Value *const *pairs, size_t count) {
  size_t index_bytes = index_size(count) * sizeof(uint32_t);
  Value *map = allocate(VALUE_MAP, 2 * count * sizeof(Value *), index_bytes);
  Value **slots = slots_of(map);
  memset(slots + 2 * count, 0, index_bytes);
  for (size_t i = 0; i < count; i++) {
    Value *key = pairs[2 * i];
    ptrdiff_t known = find_key(map, count, value_text(key), key->length, key->as.hash);
    if (known >= 0) {
      value_unref(key);
      value_replace(&slots[2 * known + 1], pairs[2 * i + 1]);
      continue;
    }
    slots[2 * (size_t)map->length] = key;
    slots[2 * (size_t)map->length + 1] = pairs[2 * i + 1];
    map->length++;
    if (index_bytes)
      *index_cell(map, count, value_text(key), key->length, key->as.hash) = map->length;
  }
  return map;
}

Value *value_map(Value *const *pairs, size_t count) {
  Value *map = collect_pairs(pairs, count);
  if (map->length < count && index_size(count)) { /* duplicates left the index in the wrong place */
    Value *loose = map;
    map = collect_pairs(slots_of(loose), loose->length);
    g_free(loose);
    count_memory(-(int64_t)(ALLOCATION_BYTES + 2 * count * sizeof(Value *)));
  } else if (map->length < count) { /* value_destroy() subtracts only the slots that are used */
    count_memory(-(int64_t)(2 * (count - map->length) * sizeof(Value *)));
  }
  return summarised(map);
}

ptrdiff_t value_find_sized(const Value *map, const char *key, size_t length) {
  if (!value_is(map, VALUE_MAP))
    return -1;
  return find_key(map, map->length, key, length, hash_text(key, length));
}

ptrdiff_t value_find(const Value *map, const Value *key) {
  if (!value_is(map, VALUE_MAP) || !value_is(key, VALUE_STRING))
    return -1;
  return find_key(map, map->length, value_text(key), key->length, key->as.hash);
}

const Value *value_lookup(const Value *map, const Value *key) {
  ptrdiff_t index = value_find(map, key);
  return index < 0 ? NULL : value_item(map, index);
}

const Value *value_get(const Value *map, const char *key) {
  ptrdiff_t index = value_find_sized(map, key, strlen(key));
  return index < 0 ? NULL : value_item(map, index);
}

/* A shallow copy. The caller must take references to its children. */
static Value *copy_node(const Value *value) {
  size_t payload = holds_text(value) ? value->length + 1 : slot_count(value) * sizeof(Value *);
  size_t index_bytes = value->kind == VALUE_MAP ? index_size(value->length) * sizeof(uint32_t) : 0;
  Value *copy = allocate(value->kind, payload, index_bytes);
  copy->flags = value->flags & ~VALUE_STATIC;
  copy->depth = value->depth;
  copy->length = value->length;
  copy->mark = value->mark;
  copy->as = value->as;
  memcpy(copy + 1, value + 1, payload + index_bytes);
  return copy;
}

Value *value_marked(Value *value, Mark mark) {
  if (value->flags & VALUE_STATIC)
    value = copy_node(value);
  value->mark = mark;
  return value;
}

Value *value_with_secrecy(const Value *value, bool secret) {
  if (secret ? value_is_secret(value) : !value_has_secret(value))
    return value_ref(value);
  if (value->kind == VALUE_UNKNOWN) /* the built-in functions know these two by their addresses */
    return secret ? &secret_unknown : &unknown_value;
  Value *copy = copy_node(value);
  copy->flags &= ~(VALUE_SECRET | VALUE_HAS_SECRET);
  if (secret)
    copy->flags |= VALUE_SECRET | VALUE_HAS_SECRET;
  for (size_t i = 0, count = slot_count(copy); i < count; i++)
    slots_of(copy)[i] = value_with_secrecy(slots_of(value)[i], secret);
  return copy;
}

Value *value_derived(Value *value, const Value *origin) {
  if (value && value_has_secret(origin))
    value_replace(&value, value_with_secrecy(value, true));
  return value;
}

bool value_holds(const Value *list, const Value *item) {
  for (size_t i = 0; i < value_count(list); i++)
    if (value_equal(value_item(list, i), item, LIKENESS_TYPED))
      return true;
  return false;
}

double value_to_double(const Value *number) {
  if (number->kind == VALUE_BOOLEAN)
    return number->as.boolean;
  if (number->kind == VALUE_FLOAT)
    return number->as.real;
  return (number->flags & VALUE_BIG) ? g_ascii_strtod(value_text(number), NULL)
                                     : (double)number->as.integer;
}

bool value_is_truthy(const Value *value) {
  if (value_is_number(value) || value_is(value, VALUE_BOOLEAN))
    return value_to_double(value) != 0;
  return value && value->length > 0;
}

static bool same_text(const Value *a, const Value *b) {
  return a->length == b->length && !memcmp(value_text(a), value_text(b), a->length);
}

/* For numbers of different kinds. An integer must be the float exactly, not just round to it. */
static bool numbers_equal(const Value *a, const Value *b) {
  if (value_to_double(a) != value_to_double(b))
    return false;
  const Value *integer = a->kind == VALUE_INTEGER ? a : b;
  double real = value_to_double(integer);
  if (fabs(real) < 0x1p53)
    return true;
  if (!(integer->flags & VALUE_BIG))
    return real < 0x1p63 && (int64_t)real == integer->as.integer;
  g_autofree char *digits = g_strdup_printf("%.0f", real);
  return !strcmp(digits, value_text(integer));
}

static bool is_numeric(const Value *value) {
  return value_is_number(value) || value->kind == VALUE_BOOLEAN;
}

static bool contents_equal(const Value *a, const Value *b, Likeness likeness) {
  if (a->length != b->length)
    return false;
  if (a->kind == VALUE_MAP && likeness != LIKENESS_EXACT) {
    for (size_t i = 0; i < a->length; i++)
      if (!value_equal(value_item(a, i), value_lookup(b, value_key(a, i)), likeness))
        return false;
    return true;
  }
  for (size_t i = 0, count = slot_count(a); i < count; i++)
    if (!value_equal(slots_of(a)[i], slots_of(b)[i], likeness))
      return false;
  return true;
}

bool value_equal(const Value *a, const Value *b, Likeness likeness) {
  if (a == b || !a || !b)
    return a == b;
  if (likeness == LIKENESS_EXACT && value_is_secret(a) != value_is_secret(b))
    return false;
  if (a->kind != b->kind)
    return likeness == LIKENESS_LOOSE && is_numeric(a) && is_numeric(b) && numbers_equal(a, b);
  switch ((ValueKind)a->kind) {
  case VALUE_BOOLEAN:
    return a->as.boolean == b->as.boolean;
  case VALUE_INTEGER:
    return a->as.integer == b->as.integer && same_text(a, b);
  case VALUE_FLOAT: /* NaN must not look like a change on every deployment */
    return a->as.real == b->as.real ||
           (likeness != LIKENESS_LOOSE && isnan(a->as.real) && isnan(b->as.real));
  case VALUE_STRING:
    return same_text(a, b);
  case VALUE_LIST:
  case VALUE_MAP:
    return contents_equal(a, b, likeness);
  case VALUE_NULL:
  case VALUE_UNKNOWN:
    break;
  }
  return true;
}

guint value_string_hash(gconstpointer string) { return ((const Value *)string)->as.hash; }

gboolean value_string_equal(gconstpointer a, gconstpointer b) { return same_text(a, b); }
