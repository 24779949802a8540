/* Conditions, and choosing by them. */
#include "functions/hot/hot.h"

/* The index of the argument that the condition chooses, or 0 while that is unknown. */
static size_t chosen_branch(HearthCall *call) {
  const HearthValue *verdict = hearth->condition(call, hearth->argument(call, 0));
  if (!is_kind(call, verdict, HEARTH_BOOLEAN))
    return 0;
  return hearth->truth(call, verdict) ? 1 : 2;
}

/* The other branch may name resources that do not exist, so it is never looked at. */
static void check_chosen_branch(HearthCall *call) {
  hearth->check_argument(call, 0);
  size_t branch = chosen_branch(call);
  if (branch)
    hearth->check_argument(call, branch);
}

void hot_check_if(HearthCall *call, const HearthValue *arguments) {
  if (expect_arguments(call, arguments, 3, 3, "[condition, value if true, value if false]"))
    check_chosen_branch(call);
}

static void check_if_with_optional_else(HearthCall *call, const HearthValue *arguments) {
  if (expect_arguments(call, arguments, 2, 3,
                       "[condition, value if true] or [condition, value if true, value if false]"))
    check_chosen_branch(call);
}

const HearthValue *hot_if(HearthCall *call, const HearthValue *arguments) {
  size_t branch = chosen_branch(call);
  if (!branch)
    return NULL;
  return branch < hearth->count(call, arguments) ? hearth->argument(call, branch)
                                                 : hearth->omit(call);
}

void hot_check_equals(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 2, 2, "[value, value]");
}

const HearthValue *hot_equals(HearthCall *call, const HearthValue *arguments) {
  return hearth->make_boolean(call, hearth->equal(call, hearth->item(call, arguments, 0),
                                                  hearth->item(call, arguments, 1)));
}

static void check_not(HearthCall *call, const HearthValue *condition) {
  if (is_kind(call, condition, HEARTH_NULL))
    reject(call, condition, "the argument", "a condition");
}

const HearthValue *hot_not(HearthCall *call, const HearthValue *condition) {
  return hearth->make_boolean(call, !hearth->truth(call, hearth->condition(call, condition)));
}

void hot_check_junction(HearthCall *call, const HearthValue *conditions) {
  expect_arguments(call, conditions, 2, SIZE_MAX, "a list of two or more conditions");
}

/* One `decisive` condition settles it, even if others are unknown. */
static const HearthValue *junction(HearthCall *call, const HearthValue *conditions, bool decisive) {
  const HearthValue *unknown = NULL;
  for (size_t i = 0; i < hearth->count(call, conditions); i++) {
    const HearthValue *verdict = hearth->condition(call, hearth->item(call, conditions, i));
    if (is_kind(call, verdict, HEARTH_UNKNOWN))
      unknown = verdict;
    else if (hearth->truth(call, verdict) == decisive)
      return verdict;
  }
  return unknown ? unknown : hearth->make_boolean(call, !decisive);
}

const HearthValue *hot_and(HearthCall *call, const HearthValue *conditions) {
  return junction(call, conditions, false);
}

const HearthValue *hot_or(HearthCall *call, const HearthValue *conditions) {
  return junction(call, conditions, true);
}

#define IF                                                                                         \
  .name = "if", .summary = "One of two values, chosen by a condition",                             \
  .flags = HEARTH_FUNCTION_LAZY | HEARTH_FUNCTION_TAKES_CONDITION, .evaluate = hot_if
#define JUNCTION                                                                                   \
  .since = NEWTON, .flags = HEARTH_FUNCTION_ONLY_CONDITIONS | HEARTH_FUNCTION_HANDLES_UNKNOWN,     \
  .check = hot_check_junction

const HearthFunction *const condition_functions[] = {
    HOT_FUNCTION(IF, .since = NEWTON, .until = WALLABY, .check = hot_check_if),
    HOT_FUNCTION(IF, .since = WALLABY, .check = check_if_with_optional_else),
    HOT_FUNCTION(.name = "equals", .summary = "Whether two values are equal", .since = NEWTON,
                 .flags = HEARTH_FUNCTION_ONLY_CONDITIONS, .check = hot_check_equals,
                 .evaluate = hot_equals),
    HOT_FUNCTION(.name = "not", .summary = "The opposite of a condition", .since = NEWTON,
                 .flags = HEARTH_FUNCTION_ONLY_CONDITIONS, .check = check_not, .evaluate = hot_not),
    HOT_FUNCTION(JUNCTION, .name = "and", .summary = "Whether all conditions hold",
                 .evaluate = hot_and),
    HOT_FUNCTION(JUNCTION, .name = "or", .summary = "Whether any condition holds",
                 .evaluate = hot_or),
    NULL,
};
