/* What the intrinsic functions share. Like any plugin, they see only the public header. */
#pragma once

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

static inline bool is_kind(HearthCall *call, const HearthValue *value, int32_t kind) {
  return hearth->kind(call, value) == kind;
}

/* Fails the call with "`what` must be `wanted`, not VALUE", placed at the value. Gives NULL. */
const HearthValue *reject(HearthCall *call, const HearthValue *value, const char *what,
                          const char *wanted);
/* Whether `value` is of this kind; it is rejected if it is known not to be. */
bool expect(HearthCall *call, const HearthValue *value, int32_t kind, const char *what);
/* Whether `arguments` is a list of so many items; if not, `form` is given as the right one. */
bool expect_arguments(HearthCall *call, const HearthValue *arguments, size_t least, size_t most,
                      const char *form);

/* The items of a list from `first` on. */
const HearthValue *list_from(HearthCall *call, const HearthValue *list, size_t first);
/* Appends, unless the text would pass the limit on a value's size. */
bool append_within_limit(HearthCall *call, GString *out, const char *text, size_t length);
