/* Immutable, reference-counted values: JSON's kinds, plus "unknown" and a secret mark.
 *
 * Throughout hearth a `Value *` is owned and a `const Value *` is borrowed. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

G_BEGIN_DECLS

typedef enum {
  VALUE_NULL,
  VALUE_BOOLEAN,
  VALUE_INTEGER,
  VALUE_FLOAT,
  VALUE_STRING, /* valid UTF-8, which may hold NUL */
  VALUE_LIST,
  VALUE_MAP, /* string keys, in the order given */
  VALUE_UNKNOWN,
} ValueKind;

enum {
  VALUE_SECRET = 1 << 0, /* this value, and so everything inside it */
  VALUE_HAS_SECRET = 1 << 1,
  VALUE_HAS_UNKNOWN = 1 << 2,
  VALUE_BIG = 1 << 3, /* an integer beyond 64 bits, held as decimal text */
  VALUE_STATIC = 1 << 4,
};

/* Where a parsed value stood in its file, counted in characters from 1. Line 0 is nowhere. */
typedef struct {
  uint32_t line, column, width;
} Mark;

/* The tag is the plugin header's, so that handles cross that boundary without casts. */
typedef struct HearthValue {
  gint refs;
  uint8_t kind, flags;
  uint16_t depth;
  uint32_t length; /* bytes of text, items of a list, or entries of a map */
  Mark mark;
  union {
    bool boolean;
    int64_t integer;
    double real;
    uint32_t hash;   /* of a string */
    uint64_t weight; /* of a list or map; see value_weight() */
  } as;
  /* The text, the items, or the key-value pairs and their index follow. */
} Value;

void value_destroy(Value *value); /* for value_unref() */

/* These take NULL, and are inline because most of a row's values are. */
static inline Value *value_ref(const Value *value) {
  Value *held = (Value *)value;
  if (held && !(held->flags & VALUE_STATIC))
    g_atomic_int_inc(&held->refs);
  return held;
}
static inline void value_unref(Value *value) {
  if (value && !(value->flags & VALUE_STATIC) && g_atomic_int_dec_and_test(&value->refs))
    value_destroy(value);
}
static inline void value_replace(Value **slot, Value *value) {
  value_unref(*slot);
  *slot = value;
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Value, value_unref)

/* These are never freed, so they serve as owned and as borrowed values alike. */
Value *value_null(void);
Value *value_unknown(void);
Value *value_boolean(bool boolean);
Value *value_empty_list(void);
Value *value_empty_map(void);

Value *value_integer(int64_t integer);
Value *value_big_integer(const char *decimal);
Value *value_float(double real);
Value *value_string(const char *text);
static inline Value *value_string_if(const char *text) { return text ? value_string(text) : NULL; }
Value *value_string_sized(const char *text, size_t length);
Value *value_string_take(char *text);
Value *value_string_from(const GString *text);
/* Take over the references in the array, but not the array. */
Value *value_list(Value *const *items, size_t count);
/* `pairs` alternates keys and values. A repeated key keeps its first place and its last value. */
Value *value_map(Value *const *pairs, size_t count);

/* For parsers: takes a value that nobody else holds yet. */
Value *value_marked(Value *value, Mark mark);
Value *value_with_secrecy(const Value *value, bool secret);
/* Takes `value`, and marks it secret if `origin` holds any secret. */
Value *value_derived(Value *value, const Value *origin);

/* The predicates accept NULL. */
static inline bool value_is(const Value *value, ValueKind kind) {
  return value && value->kind == kind;
}
static inline bool value_is_absent(const Value *value) {
  return !value || value->kind == VALUE_NULL;
}
static inline bool value_is_number(const Value *value) {
  return value_is(value, VALUE_INTEGER) || value_is(value, VALUE_FLOAT);
}
static inline bool value_is_container(const Value *value) {
  return value_is(value, VALUE_LIST) || value_is(value, VALUE_MAP);
}
static inline bool value_is_true(const Value *value) {
  return value_is(value, VALUE_BOOLEAN) && value->as.boolean;
}
static inline bool value_is_secret(const Value *value) {
  return value && (value->flags & VALUE_SECRET);
}
static inline bool value_has_secret(const Value *value) {
  return value && (value->flags & VALUE_HAS_SECRET);
}
static inline bool value_has_unknown(const Value *value) {
  return value && (value->flags & VALUE_HAS_UNKNOWN);
}
static inline bool value_is_text(const Value *value, const char *text) {
  return value_is(value, VALUE_STRING) && strlen(text) == value->length &&
         !memcmp(value + 1, text, value->length);
}
/* False for null, false, zero and whatever is empty, as in Python. */
bool value_is_truthy(const Value *value);

/* The NUL-terminated text of a string or a big integer. */
static inline const char *value_text(const Value *value) { return (const char *)(value + 1); }

/* Items or entries; 0 for NULL and for scalars. */
static inline size_t value_count(const Value *value) {
  return value && value_is_container(value) ? value->length : 0;
}
/* A list's item, or the value of a map's entry. */
static inline const Value *value_item(const Value *container, size_t index) {
  Value *const *slots = (Value *const *)(container + 1);
  return slots[container->kind == VALUE_MAP ? 2 * index + 1 : index];
}
static inline const Value *value_key(const Value *map, size_t index) {
  return ((Value *const *)(map + 1))[2 * index];
}

/* Look-ups accept anything as `map`, and give -1 or NULL unless it is a map with that key. */
ptrdiff_t value_find_sized(const Value *map, const char *key, size_t length);
ptrdiff_t value_find(const Value *map, const Value *key);
const Value *value_lookup(const Value *map, const Value *key);
const Value *value_get(const Value *map, const char *key);

/* Roughly the bytes that all values in this process take. */
int64_t value_memory(void);
/* Roughly the bytes that the value would take if nothing in it were shared. */
uint64_t value_weight(const Value *value);
/* The nearest double to a number, or 0 or 1 for a boolean. */
double value_to_double(const Value *number);

typedef enum {
  LIKENESS_LOOSE, /* as templates compare: 1, 1.0 and true are equal */
  LIKENESS_TYPED, /* kinds count */
  LIKENESS_EXACT, /* so do the order of keys and secret marks */
} Likeness;

bool value_equal(const Value *a, const Value *b, Likeness likeness); /* nullable */
/* Whether a list (nullable) has an item that equals this one, kinds counted. */
bool value_holds(const Value *list, const Value *item);

/* For hash tables keyed by strings. Their order differs from one process to the next. */
guint value_string_hash(gconstpointer string);
gboolean value_string_equal(gconstpointer a, gconstpointer b);

G_END_DECLS
