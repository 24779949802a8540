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

/* A map with one key may be a call. */
static bool is_plain_container(HearthCall *call, const HearthValue *written) {
  return is_kind(call, written, HEARTH_LIST) ||
         (is_kind(call, written, HEARTH_MAP) && hearth->count(call, written) != 1);
}

/* Unlike in a comparison, 1 is not 1.0, nor "1". */
static bool is_same_scalar(HearthCall *call, const HearthValue *a, const HearthValue *b) {
  return hearth->kind(call, a) == hearth->kind(call, b) && !is_kind(call, a, HEARTH_MAP) &&
         hearth->equal(call, a, b) &&
         !g_strcmp0(hot_text(call, a).start, hot_text(call, b).start); /* 0.0 and -0.0 */
}

/* What two branches, as they are written, have in common. */
static const HearthValue *common_part(HearthCall *call, const HearthValue *a,
                                      const HearthValue *b) {
  if (!is_plain_container(call, a))
    return is_same_scalar(call, a, b) ? a : unknown_result(call);
  size_t count = hearth->count(call, a);
  if (hearth->kind(call, a) != hearth->kind(call, b) || count != hearth->count(call, b))
    return unknown_result(call);
  g_autoptr(GPtrArray) parts = g_ptr_array_new();
  for (size_t i = 0; i < count; i++) {
    const HearthValue *key = hearth->key(call, a, i);
    const HearthValue *left = hearth->item(call, a, i);
    const HearthValue *right = hearth->item(call, b, i);
    bool may_omit = hearth->get(call, left, "if") || hearth->get(call, right, "if");
    if (may_omit || (key && !hearth->equal(call, key, hearth->key(call, b, i))))
      return unknown_result(call);
    if (key)
      add_value(parts, key);
    add_value(parts, common_part(call, left, right));
  }
  return is_kind(call, a, HEARTH_MAP) ? map_of(call, parts) : list_of(call, parts);
}

const HearthValue *hot_if(HearthCall *call, const HearthValue *arguments) {
  size_t branch = chosen_branch(call);
  if (!branch && hearth->count(call, arguments) == 2)
    hearth->omit(call); /* with an unknown result, this says that the item may be left out */
  if (!branch)
    return common_part(call, hearth->item(call, arguments, 1), hearth->item(call, arguments, 2));
  return branch < hearth->count(call, arguments) ? hearth->argument(call, branch)
                                                 : hearth->omit(call);
}

void hot_check_equals(HearthCall *call, const HearthValue *arguments) {
  expect_arguments(call, arguments, 2, 2, "[value, value]");
}

const HearthValue *hot_equals(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *a = hearth->item(call, arguments, 0);
  const HearthValue *b = hearth->item(call, arguments, 1);
  bool is_equal = hearth->equal(call, a, b);
  return !is_equal && has_unknown(call, arguments) && may_equal(call, a, b)
             ? unknown_result(call)
             : hearth->make_boolean(call, is_equal);
}

static void check_not(HearthCall *call, const HearthValue *condition) {
  if (is_kind(call, condition, HEARTH_NULL))
    reject(call, condition, "the argument", "a condition");
}

const HearthValue *hot_not(HearthCall *call, const HearthValue *condition) {
  const HearthValue *verdict = hearth->condition(call, condition);
  return is_unknown(call, verdict) ? verdict
                                   : hearth->make_boolean(call, !hearth->truth(call, verdict));
}

void hot_check_junction(HearthCall *call, const HearthValue *conditions) {
  expect_arguments(call, conditions, 2, SIZE_MAX, "a list of two or more conditions");
}

/* One condition that equals `decisive` decides the result, even if others are unknown. */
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
  .name = "if", .signature = "[CONDITION, THEN, ELSE] -> any",                                     \
  .example = "{if: [true, large, small]}", .summary = "One of two values, chosen by a condition",  \
  .flags =                                                                                         \
      HEARTH_FUNCTION_LAZY | HEARTH_FUNCTION_TAKES_CONDITION | HEARTH_FUNCTION_HANDLES_UNKNOWN,    \
  .evaluate = hot_if
#define JUNCTION .since = NEWTON, .flags = CONDITION_FLAGS, .check = hot_check_junction

const HearthFunction *const condition_functions[] = {
    HOT_FUNCTION(IF, .since = NEWTON, .until = WALLABY, .check = hot_check_if),
    HOT_FUNCTION(IF, .since = WALLABY, .check = check_if_with_optional_else),
    HOT_FUNCTION(.name = "equals", .signature = "[VALUE, VALUE] -> boolean",
                 .example = "{equals: [{get_param: tier}, production]}",
                 .summary = "Whether two values are equal", .since = NEWTON,
                 .flags = CONDITION_FLAGS, .check = hot_check_equals, .evaluate = hot_equals),
    HOT_FUNCTION(.name = "not", .signature = "CONDITION -> boolean", .example = "{not: is_small}",
                 .summary = "The opposite of a condition", .since = NEWTON,
                 .flags = CONDITION_FLAGS, .check = check_not, .evaluate = hot_not),
    HOT_FUNCTION(JUNCTION, .name = "and", .signature = "[CONDITION, ...] -> boolean",
                 .example = "{and: [is_small, is_public]}",
                 .summary = "Whether all conditions hold", .evaluate = hot_and),
    HOT_FUNCTION(JUNCTION, .name = "or", .signature = "[CONDITION, ...] -> boolean",
                 .example = "{or: [is_small, is_public]}", .summary = "Whether any condition holds",
                 .evaluate = hot_or),
    NULL,
};
