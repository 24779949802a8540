/* HOT's functions, and what of them the CloudFormation ones use under other names. */
#pragma once

#include "functions/support.h"

/* Each file's functions, in lists that end in NULL. */
extern const HearthFunction *const collection_functions[];
extern const HearthFunction *const condition_functions[];
extern const HearthFunction *const digest_functions[];
extern const HearthFunction *const reference_functions[];
extern const HearthFunction *const repeat_functions[];
extern const HearthFunction *const replace_functions[];
extern const HearthFunction *const string_functions[];
extern const HearthFunction *const url_functions[];

/* A map's value, a list's item or a string's character; NULL if there is none, and unknown
 * if the value or the key is. */
const HearthValue *hot_step_into(HearthCall *call, const HearthValue *value,
                                 const HearthValue *key);
const HearthValue *hot_get_attr_then_select(HearthCall *call, const HearthValue *arguments);

typedef struct {
  const char *metadata, *deletion_policy, *update_policy;
} FacadeNames;

/* The parent's field of this name; any other name fails the call. */
int32_t hot_facade_field(HearthCall *call, const HearthValue *name, const FacadeNames *names);
const HearthValue *hot_facade(HearthCall *call, const HearthValue *name, const FacadeNames *names);

/* A value as it is put into a string: null is empty, and a list or a map is JSON. Its start is
 * NULL if the value has an unknown in it. */
Span hot_text(HearthCall *call, const HearthValue *value);
void hot_check_join_strings(HearthCall *call, const HearthValue *arguments);
const HearthValue *hot_join_strings(HearthCall *call, const HearthValue *arguments);
/* A null delimiter splits at runs of white space. */
const HearthValue *hot_split(HearthCall *call, const HearthValue *delimiter,
                             const HearthValue *string);

typedef enum {
  REPLACE_SCALARS, /* no value is a list or a map */
  REPLACE_ANY,
  REPLACE_STRICT,      /* every key is found */
  REPLACE_VERY_STRICT, /* and no value is empty */
} ReplaceRule;

const HearthValue *hot_replace(HearthCall *call, const HearthValue *template,
                               const HearthValue *params, ReplaceRule rule);

#define CONDITION_FLAGS (HEARTH_FUNCTION_ONLY_CONDITIONS | HEARTH_FUNCTION_HANDLES_UNKNOWN)

void hot_check_if(HearthCall *call, const HearthValue *arguments);
const HearthValue *hot_if(HearthCall *call, const HearthValue *arguments);
void hot_check_equals(HearthCall *call, const HearthValue *arguments);
const HearthValue *hot_equals(HearthCall *call, const HearthValue *arguments);
const HearthValue *hot_not(HearthCall *call, const HearthValue *condition);
void hot_check_junction(HearthCall *call, const HearthValue *conditions);
const HearthValue *hot_and(HearthCall *call, const HearthValue *conditions);
const HearthValue *hot_or(HearthCall *call, const HearthValue *conditions);
