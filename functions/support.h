/* What the intrinsic functions share. Like any plugin, they see only the public header. */
#pragma once

#include "functions/unknown.h"

#include <glib.h>
#include <hearth/plugin.h>
#include <stdbool.h>

extern const HearthHost *hearth;

/* The HOT versions at which functions come and go. */
#define JUNO "2014-10-16"
#define KILO "2015-04-30"
#define LIBERTY "2015-10-15"
#define MITAKA "2016-04-08"
#define NEWTON "2016-10-14"
#define OCATA "2017-02-24"
#define PIKE "2017-09-01"
#define WALLABY "2021-04-16"

/* An entry of a plugin's list of functions. */
#define FUNCTION(...) (&(const HearthFunction){.size = sizeof(HearthFunction), __VA_ARGS__})
#define HOT_FUNCTION(...) FUNCTION(.formats = HEARTH_FORMAT_HOT, __VA_ARGS__)

/* UTF-8 that belongs to someone else, and may hold NUL. */
typedef struct {
  const char *start;
  size_t length;
} Span;

/* Its start is NULL unless the value is a string. */
static inline Span span_of(HearthCall *call, const HearthValue *string) {
  Span span;
  span.start = hearth->string(call, string, &span.length);
  return span;
}

static inline bool is_kind(HearthCall *call, const HearthValue *value, int32_t kind) {
  return hearth->kind(call, value) == kind;
}

/* What get_param gives for a path that is not there. Some functions take it for an empty list. */
static inline bool is_empty_string(HearthCall *call, const HearthValue *value) {
  return is_kind(call, value, HEARTH_STRING) && !hearth->truth(call, value);
}

/* Fails the call with "`what` must be `wanted`, not VALUE", placed at the value. Gives NULL. */
const HearthValue *reject(HearthCall *call, const HearthValue *value, const char *what,
                          const char *wanted);
/* Whether `value` is of this kind; it is rejected if it is known not to be. An unknown is
 * not read. */
bool expect(HearthCall *call, const HearthValue *value, int32_t kind, const char *what);
/* Whether `arguments` is a list of so many items; if not, `form` is given as the right one. */
bool expect_arguments(HearthCall *call, const HearthValue *arguments, size_t least, size_t most,
                      const char *form);
/* Whether `arguments` is a map with both keys. Any other key but `optional` (nullable) is let
 * through as in Heat, with a warning. */
bool expect_keys(HearthCall *call, const HearthValue *arguments, const char *first,
                 const char *second, const char *optional);
/* Like expect(), but null passes too. */
bool expect_or_null(HearthCall *call, const HearthValue *value, int32_t kind, const char *what);

/* Reads a boolean, a number's whole part or an integer's text. A huge one is clamped. */
bool read_integer(HearthCall *call, const HearthValue *value, int64_t *out);
/* A negative index counts from the end. NULL beyond either end. */
const HearthValue *item_at(HearthCall *call, const HearthValue *list, int64_t index);

static inline const HearthValue *list_of(HearthCall *call, const GPtrArray *items) {
  return hearth->make_list(call, (const HearthValue *const *)items->pdata, items->len);
}

static inline const HearthValue *map_of(HearthCall *call, const GPtrArray *pairs) {
  return hearth->make_map(call, (const HearthValue *const *)pairs->pdata, pairs->len / 2);
}

static inline void add_value(GPtrArray *values, const HearthValue *value) {
  g_ptr_array_add(values, (gpointer)value);
}

/* The items of a list from `first` on. */
const HearthValue *list_from(HearthCall *call, const HearthValue *list, size_t first);
/* Appends, unless the text would pass the limit on a value's size. */
bool append_within_limit(HearthCall *call, GString *out, const char *text, size_t length);
