#include "functions/hot/value_set.h"

#include "functions/hot/hot.h"

#include <math.h>
#include <string.h>

typedef struct {
  HearthCall *call;
  const HearthValue *value;
} Member;

static uint64_t mix(uint64_t hash, uint64_t more) {
  hash = (hash ^ more) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ (hash >> 32);
}

static uint64_t hash_text(Span text) {
  uint64_t hash = 0;
  for (size_t i = 0; i < text.length; i++)
    hash = mix(hash + 1, (uint8_t)text.start[i]);
  return hash;
}

/* 1, 1.0 and true must hash alike, and so must 0.0 and -0.0. Beyond 64 bits the digits count. */
static uint64_t hash_number(HearthCall *call, const HearthValue *value, int32_t kind) {
  int64_t whole;
  double real = hearth->number(call, value);
  if (kind == HEARTH_BOOLEAN)
    return hearth->truth(call, value);
  if (hearth->integer(call, value, &whole))
    return whole;
  if (kind == HEARTH_INTEGER)
    return hash_text(hot_text(call, value));
  if (real < -0x1p63 || real >= 0x1p63) {
    g_autofree char *digits = g_strdup_printf("%.0f", real);
    return hash_text((Span){digits, strlen(digits)});
  }
  if (real == trunc(real))
    return (int64_t)real;
  memcpy(&whole, &real, sizeof whole);
  return whole;
}

static uint64_t hash_value(HearthCall *call, const HearthValue *value) {
  int32_t kind = hearth->kind(call, value);
  if (kind == HEARTH_BOOLEAN || kind == HEARTH_INTEGER || kind == HEARTH_FLOAT)
    return mix(HEARTH_FLOAT, hash_number(call, value, kind));
  uint64_t hash = mix(kind, hash_text(span_of(call, value)));
  for (size_t i = 0, count = hearth->count(call, value); i < count; i++) {
    uint64_t item = hash_value(call, hearth->item(call, value, i));
    if (kind == HEARTH_MAP) /* a sum, because the order of keys does not count */
      hash += mix(3 * hash_value(call, hearth->key(call, value, i)), item);
    else
      hash = mix(3 * hash, item);
  }
  return hash;
}

static guint hash_member(gconstpointer data) {
  const Member *member = data;
  return hash_value(member->call, member->value);
}

/* Hash collisions count as steps. Once the limit is hit, all values compare equal, to end the
 * call. */
static gboolean members_equal(gconstpointer left, gconstpointer right) {
  const Member *a = left;
  const Member *b = right;
  return !hearth->spend(a->call, 1, 0) || hearth->equal(a->call, a->value, b->value);
}

ValueSet *value_set_new(void) {
  return g_hash_table_new_full(hash_member, members_equal, g_free, NULL);
}

bool value_set_add(ValueSet *set, HearthCall *call, const HearthValue *value) {
  Member member = {call, value};
  return g_hash_table_add(set, g_memdup2(&member, sizeof member));
}

bool value_set_has(ValueSet *set, HearthCall *call, const HearthValue *value) {
  return g_hash_table_contains(set, &(Member){call, value});
}
