#include "templates/constraint.h"

#include "base/error.h"
#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "templates/keywords.h"

#include <math.h>

#define OF(type) (1U << (type))

/* In the order of ConstraintKind, and then the description. */
const Keyword constraint_keys[] = {
    {.hot = "modulo", .since = "2017-02-24"},
    {.hot = "range"},
    {.hot = "length"},
    {.hot = "allowed_values"},
    {.hot = "allowed_pattern"},
    {.hot = "custom_constraint"},
    {.hot = "description"},
    {0},
};

const Keyword bound_keys[] = {{.hot = "min"}, {.hot = "max"}, {0}};
const Keyword modulo_keys[] = {{.hot = "step"}, {.hot = "offset"}, {0}};

static const unsigned applies_to[] = {
    [CONSTRAINT_RANGE] = OF(TYPE_INTEGER) | OF(TYPE_NUMBER),
    [CONSTRAINT_LENGTH] = OF(TYPE_STRING) | OF(TYPE_LIST) | OF(TYPE_MAP),
    [CONSTRAINT_MODULO] = OF(TYPE_INTEGER) | OF(TYPE_NUMBER),
    [CONSTRAINT_ALLOWED_VALUES] = ~OF(TYPE_MAP),
    [CONSTRAINT_ALLOWED_PATTERN] = OF(TYPE_STRING),
    [CONSTRAINT_CUSTOM] = ~0U,
};

static bool takes_two_numbers(ConstraintKind kind) { return kind <= CONSTRAINT_LENGTH; }

static void constraint_clear(gpointer data) {
  Constraint *constraint = data;
  value_unref(constraint->first);
  value_unref(constraint->second);
  g_clear_pointer(&constraint->pattern, pcre2_code_free);
}

static bool read_number(Value **out, const Value *written, GError **error) {
  return value_is_absent(written) || (*out = coerce_property(TYPE_NUMBER, written, error));
}

static bool check_bounds(const Constraint *bounds, GError **error) {
  if (!bounds->first && !bounds->second)
    return fail(error, ERROR_INVALID, "needs a min, a max or both");
  if (bounds->kind == CONSTRAINT_LENGTH &&
      (value_is(bounds->first, VALUE_FLOAT) || value_is(bounds->second, VALUE_FLOAT)))
    return fail(error, ERROR_INVALID, "must count in whole numbers");
  return true;
}

/* NULL unless the number is whole. */
static Value *as_integer(const Value *number) {
  g_autoptr(Value) whole = number ? number_truncate(number) : NULL;
  return whole && value_equal(whole, number, LIKENESS_LOOSE) ? g_steal_pointer(&whole) : NULL;
}

static bool check_modulo(Constraint *modulo, GError **error) {
  value_replace(&modulo->first, as_integer(modulo->first));
  value_replace(&modulo->second, as_integer(modulo->second));
  if (!modulo->first || !modulo->second)
    return fail(error, ERROR_INVALID, "needs a step and an offset, both whole numbers");
  double step = value_to_double(modulo->first);
  double offset = value_to_double(modulo->second);
  if (fabs(offset) >= fabs(step) || step * offset < 0)
    return fail(error, ERROR_INVALID,
                "needs an offset that is smaller than the step, and of its sign");
  return true;
}

static bool check_choices(const Value *choices, const ConstraintReader *reader, GError **error) {
  if (choices->kind != VALUE_LIST)
    return fail(error, ERROR_INVALID, "must be a list");
  bool converts = reader->type == TYPE_NUMBER || reader->type == TYPE_BOOLEAN;
  for (size_t i = 0; converts && i < choices->length; i++) {
    g_autoptr(Value) choice =
        coerce_parameter(reader->type, value_item(choices, i), reader->limits, error);
    if (!choice) {
      g_prefix_error(error, "has an item that ");
      return false;
    }
  }
  return true;
}

static bool prepare(Constraint *constraint, const Value *second, const ConstraintReader *reader,
                    GError **error) {
  const Value *argument = constraint->argument;
  if (takes_two_numbers(constraint->kind)) {
    if (!read_number(&constraint->first, argument, error) ||
        !read_number(&constraint->second, second, error))
      return false;
    return constraint->kind == CONSTRAINT_MODULO ? check_modulo(constraint, error)
                                                 : check_bounds(constraint, error);
  }
  if (constraint->kind == CONSTRAINT_ALLOWED_VALUES)
    return check_choices(argument, reader, error);
  if (argument->kind != VALUE_STRING)
    return fail(error, ERROR_INVALID, "must be a string");
  if (constraint->kind == CONSTRAINT_CUSTOM)
    return true;
  constraint->pattern = pattern_compile(value_text(argument), PATTERN_WHOLE, error);
  if (!constraint->pattern)
    g_prefix_error(error, "is no regular expression: ");
  return constraint->pattern;
}

void constraints_read_one(ConstraintReader *reader, ConstraintKind kind, const Value *place,
                          const Value *first, const Value *second, const Value *description) {
  Constraint constraint = {.kind = kind, .argument = first, .description = description};
  g_autoptr(GError) error = NULL;
  if (!(applies_to[kind] & OF(reader->type)))
    fail(&error, ERROR_INVALID, "does not apply to this type");
  if (error || !prepare(&constraint, second, reader, &error)) {
    diagnostics_error(reader->diagnostics, PROBLEM_TEMPLATE, (Place){reader->source, place},
                      "the %s constraint %s", constraint_keys[kind].hot, error->message);
    constraint_clear(&constraint);
    return;
  }
  if (!reader->constraints) {
    reader->constraints = g_array_new(false, false, sizeof(Constraint));
    g_array_set_clear_func(reader->constraints, constraint_clear);
  }
  g_array_append_val(reader->constraints, constraint);
}

static void read_entry(ConstraintReader *reader, const Value *entry) {
  const Value *found[G_N_ELEMENTS(constraint_keys)] = {0};
  Place place = {reader->source, entry};
  size_t errors = reader->diagnostics->errors;
  dialect_read_keys(reader->dialect, constraint_keys, place, "a constraint", NULL, found,
                    reader->diagnostics);
  bool is_first = true;
  for (ConstraintKind kind = 0; kind <= CONSTRAINT_CUSTOM; kind++) {
    const Value *operands[2] = {takes_two_numbers(kind) ? NULL : found[kind], NULL};
    Place argument = {reader->source, found[kind]};
    if (!found[kind])
      continue;
    if (!is_first)
      diagnostics_warn(reader->diagnostics, PROBLEM_TEMPLATE, argument,
                       "as in Heat, one list item holds one constraint; give %s an item of its own",
                       constraint_keys[kind].hot);
    else if (!takes_two_numbers(kind) ||
             dialect_read_keys(reader->dialect,
                               kind == CONSTRAINT_MODULO ? modulo_keys : bound_keys, argument,
                               constraint_keys[kind].hot, NULL, operands, reader->diagnostics))
      constraints_read_one(reader, kind, found[kind], operands[0], operands[1],
                           found[CONSTRAINT_CUSTOM + 1]);
    is_first = false;
  }
  if (is_first && errors == reader->diagnostics->errors)
    diagnostics_error(reader->diagnostics, PROBLEM_TEMPLATE, place, "this names no constraint");
}

void constraints_read_list(ConstraintReader *reader, const Value *list) {
  if (value_is_absent(list))
    return;
  if (list->kind != VALUE_LIST) {
    diagnostics_error(reader->diagnostics, PROBLEM_TEMPLATE, (Place){reader->source, list},
                      "constraints must be a list, not %s", text_kind(list));
    return;
  }
  for (size_t i = 0; i < list->length; i++)
    read_entry(reader, value_item(list, i));
}

static bool within_bounds(const Constraint *bounds, const Value *number, GError **error) {
  bool too_low = bounds->first && number_compare(number, bounds->first) < 0;
  if (!too_low && !(bounds->second && number_compare(number, bounds->second) > 0))
    return true;
  g_autofree char *given = text_describe(number);
  g_autofree char *bound = text_describe(too_low ? bounds->first : bounds->second);
  return fail(error, ERROR_INVALID, "%s at %s %s, not %s",
              bounds->kind == CONSTRAINT_LENGTH ? "must have a length of" : "must be",
              too_low ? "least" : "most", bound, given);
}

static bool within_length(const Constraint *bounds, const Value *value, GError **error) {
  if (value->kind != VALUE_STRING && !value_is_container(value))
    return fail(error, ERROR_INVALID, "must have a length, but is %s", text_kind(value));
  int64_t length = value->length;
  for (size_t i = 0; value->kind == VALUE_STRING && i < value->length; i++)
    length -= (value_text(value)[i] & 0xc0) == 0x80;
  g_autoptr(Value) number = value_derived(value_integer(length), value);
  return within_bounds(bounds, number, error);
}

static bool fits_modulo(const Constraint *modulo, const Value *value, GError **error) {
  g_autoptr(Value) whole = as_integer(value);
  g_autoptr(Value) rest = whole ? number_modulo(whole, modulo->first) : NULL;
  if (value_equal(rest, modulo->second, LIKENESS_LOOSE))
    return true;
  g_autofree char *step = text_describe(modulo->first);
  g_autofree char *offset = text_describe(modulo->second);
  g_autofree char *given = text_describe(value);
  return fail(error, ERROR_INVALID, "must be a multiple of %s plus %s, not %s", step, offset,
              given);
}

static bool is_allowed(const Value *allowed, DataType type, const Value *value,
                       const Limits *limits, GError **error) {
  for (size_t i = 0; i < allowed->length; i++) {
    const Value *written = value_item(allowed, i);
    g_autoptr(Value) choice =
        type == TYPE_ANY ? value_ref(written) : coerce_parameter(type, written, limits, NULL);
    if (value_equal(choice, value, LIKENESS_LOOSE))
      return true;
  }
  g_autofree char *choices = text_describe(allowed);
  g_autofree char *given = text_describe(value);
  g_autofree char *guess = value->kind == VALUE_STRING && !value_is_secret(value)
                               ? suggest_from(value_text(value), allowed)
                               : g_strdup("");
  return fail(error, ERROR_INVALID, "must be one of %s, not %s%s", choices, given, guess);
}

static bool all_allowed(const Value *allowed, DataType type, const Value *value,
                        const Limits *limits, GError **error) {
  if (value->kind != VALUE_LIST)
    return is_allowed(allowed, type, value, limits, error);
  for (size_t i = 0; i < value->length; i++)
    if (!value_has_unknown(value_item(value, i)) &&
        !is_allowed(allowed, TYPE_ANY, value_item(value, i), limits, error))
      return false;
  return true;
}

static bool matches(const Constraint *constraint, const Value *value, const Limits *limits,
                    GError **error) {
  PatternResult result = pattern_match(constraint->pattern, value_text(value), value->length, 0, 0,
                                       limits->steps, NULL);
  bool runaway = result == PATTERN_OVER_LIMIT;
  if (result == PATTERN_MATCH)
    return true;
  g_autofree char *given = runaway ? limits_check_steps(limits, UINT64_MAX) : text_describe(value);
  return fail(error, runaway ? ERROR_LIMIT : ERROR_INVALID,
              runaway ? "cannot be matched against the pattern %s: %s"
                      : "must match the pattern %s, and %s does not",
              value_text(constraint->argument), given);
}

static bool satisfies(const Constraint *constraint, DataType type, const Value *value,
                      const Checker *checker, GError **error) {
  switch (constraint->kind) {
  case CONSTRAINT_RANGE:
    return within_bounds(constraint, value, error);
  case CONSTRAINT_LENGTH:
    return within_length(constraint, value, error);
  case CONSTRAINT_MODULO:
    return fits_modulo(constraint, value, error);
  case CONSTRAINT_ALLOWED_VALUES:
    return all_allowed(constraint->argument, type, value, checker->limits, error);
  case CONSTRAINT_ALLOWED_PATTERN:
    return matches(constraint, value, checker->limits, error);
  case CONSTRAINT_CUSTOM:
    break;
  }
  return !checker->custom || checker->custom(checker->data, constraint->argument, value, error);
}

/* The known items of a partly unknown list can still be checked against allowed_values. */
static bool can_check(const Constraint *constraint, const Value *value) {
  return !value_has_unknown(value) ||
         (value->kind == VALUE_LIST && constraint->kind == CONSTRAINT_ALLOWED_VALUES);
}

bool constraints_need_text(const GArray *constraints) {
  for (guint i = 0; constraints && i < constraints->len; i++) {
    ConstraintKind kind = g_array_index(constraints, Constraint, i).kind;
    if (kind == CONSTRAINT_LENGTH || kind == CONSTRAINT_ALLOWED_PATTERN)
      return true;
  }
  return false;
}

bool constraints_check(const GArray *constraints, DataType type, const Value *value,
                       const Checker *checker, GError **error) {
  for (guint i = 0; constraints && i < constraints->len; i++) {
    const Constraint *constraint = &g_array_index(constraints, Constraint, i);
    g_autoptr(GError) cause = NULL;
    if (!can_check(constraint, value) || satisfies(constraint, type, value, checker, &cause))
      continue;
    if (!value_is(constraint->description, VALUE_STRING))
      return fail(error, cause->code, "%s", cause->message);
    g_autofree char *note = g_strchomp(g_strdup(value_text(constraint->description)));
    return fail(error, cause->code, "%s (%s)", cause->message, note);
  }
  return true;
}
