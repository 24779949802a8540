/* Reading the declarations of parameters. */
#include "templates/template.h"

#include "base/suggest.h"
#include "base/text.h"
#include "templates/keywords.h"

enum {
  KEY_TYPE,
  KEY_DEFAULT,
  KEY_HIDDEN,
  KEY_IMMUTABLE,
  KEY_TAGS,
  KEY_CONSTRAINTS,
  KEY_MIN_VALUE,
  KEY_MAX_VALUE,
  KEY_MIN_LENGTH,
  KEY_MAX_LENGTH,
  KEY_ALLOWED_VALUES,
  KEY_ALLOWED_PATTERN,
  KEY_CONSTRAINT_DESCRIPTION
};

const Keyword parameter_keys[] = {
    {.hot = "type", .cfn = "Type"},
    {.hot = "default", .cfn = "Default"},
    {.hot = "hidden", .cfn = "NoEcho"},
    {.hot = "immutable"},
    {.hot = "tags", .since = "2018-03-02"},
    {.hot = "constraints"},
    {.cfn = "MinValue"},
    {.cfn = "MaxValue"},
    {.cfn = "MinLength"},
    {.cfn = "MaxLength"},
    {.cfn = "AllowedValues"},
    {.cfn = "AllowedPattern"},
    {.cfn = "ConstraintDescription"},
    {.hot = "description", .cfn = "Description"},
    {.hot = "label", .cfn = "Label"},
    {.hot = "schema"}, /* Heat accepts and ignores it */
    {0},
};

const char *const *parameter_type_names(Format format) {
  static const char *const hot[] = {"string", "number", "boolean", "comma_delimited_list",
                                    "json",   NULL};
  static const char *const cfn[] = {"String", "Number", "Boolean", "CommaDelimitedList",
                                    "Json",   NULL};
  return format == FORMAT_HOT ? hot : cfn;
}

DataType parameter_type(const Value *name, Format format) {
  static const DataType types[] = {TYPE_STRING, TYPE_NUMBER, TYPE_BOOLEAN, TYPE_LIST, TYPE_MAP};
  int index = text_index(parameter_type_names(format), name);
  return index < 0 ? TYPE_ANY : types[index];
}

static void read_cfn_constraints(ConstraintReader *reader, const Value *const *found) {
  static const struct {
    ConstraintKind kind;
    int key;
  } spellings[] = {{CONSTRAINT_RANGE, KEY_MIN_VALUE},
                   {CONSTRAINT_LENGTH, KEY_MIN_LENGTH},
                   {CONSTRAINT_ALLOWED_VALUES, KEY_ALLOWED_VALUES},
                   {CONSTRAINT_ALLOWED_PATTERN, KEY_ALLOWED_PATTERN}};
  for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
    const Value *first = found[spellings[i].key];
    const Value *second =
        spellings[i].kind <= CONSTRAINT_LENGTH ? found[spellings[i].key + 1] : NULL;
    if (first || second)
      constraints_read_one(reader, spellings[i].kind, first ? first : second, first, second,
                           found[KEY_CONSTRAINT_DESCRIPTION]);
  }
}

bool parameter_is_hidden(const Value *flag, Format format) {
  if (format != FORMAT_HOT && value_is(flag, VALUE_STRING))
    return !g_ascii_strcasecmp(value_text(flag), "true");
  return value_is_truthy(flag);
}

static void report_type(const Parameter *parameter, const Template *owner, const Value *type,
                        Diagnostics *diagnostics) {
  const char *const *names = parameter_type_names(owner->dialect.format);
  g_autofree char *known = g_strjoinv(", ", (char **)names);
  g_autofree char *guess =
      suggest_among(value_is(type, VALUE_STRING) ? value_text(type) : "", names);
  diagnostics_error(diagnostics, PROBLEM_TEMPLATE,
                    (Place){owner->source, type ? type : parameter->name},
                    "the parameter \"%s\" needs one of these types: %s%s",
                    value_text(parameter->name), known, guess);
}

void parameter_read(Parameter *parameter, const Template *owner, const Value *declaration,
                    const Limits *limits, Diagnostics *diagnostics) {
  const Dialect *dialect = &owner->dialect;
  const Value *found[G_N_ELEMENTS(parameter_keys)] = {0};
  parameter->is_broken = true;
  if (!dialect_read_keys(dialect, parameter_keys, (Place){owner->source, declaration},
                         "the parameter", parameter->name, found, diagnostics))
    return;
  parameter->fallback = value_is_absent(found[KEY_DEFAULT]) ? NULL : found[KEY_DEFAULT];
  parameter->immutable = value_is_truthy(found[KEY_IMMUTABLE]);
  parameter->hidden = parameter_is_hidden(found[KEY_HIDDEN], dialect->format);
  if (parameter->hidden)
    source_hide(owner->source, parameter->fallback);
  if (found[KEY_TAGS] && found[KEY_TAGS]->kind != VALUE_LIST)
    diagnostics_error(diagnostics, PROBLEM_TEMPLATE, (Place){owner->source, found[KEY_TAGS]},
                      "a parameter's tags must be a list");
  if ((parameter->type = parameter_type(found[KEY_TYPE], dialect->format)) == TYPE_ANY) {
    report_type(parameter, owner, found[KEY_TYPE], diagnostics);
    return;
  }
  ConstraintReader reader = {dialect, owner->source, limits, diagnostics, parameter->type, NULL};
  constraints_read_list(&reader, found[KEY_CONSTRAINTS]);
  read_cfn_constraints(&reader, found);
  parameter->constraints = reader.constraints;
  parameter->is_broken = false;
}

static void check_member(const Template *owner, const Value *name, bool *grouped,
                         Diagnostics *diagnostics) {
  ptrdiff_t index = value_find(owner->parameter_names, name);
  g_autoptr(Value) text = text_plain(name);
  g_autofree char *guess =
      index < 0 ? suggest_from(value_text(text), owner->parameter_names) : NULL;
  Place place = {owner->source, name};
  if (index < 0 && dialect_has_pseudo_parameter(&owner->dialect, name))
    return;
  if (index < 0)
    diagnostics_error(diagnostics, PROBLEM_UNKNOWN_PARAMETER, place,
                      "the group lists \"%s\", which this template does not declare%s",
                      value_text(text), guess);
  else if (grouped[index])
    diagnostics_error(diagnostics, PROBLEM_TEMPLATE, place,
                      "the parameter \"%s\" is in a group already", value_text(text));
  else
    grouped[index] = true;
}

void parameter_groups_check(const Template *owner, const Value *groups, Diagnostics *diagnostics) {
  if (!value_is_truthy(groups))
    return;
  if (groups->kind != VALUE_LIST) {
    diagnostics_error(diagnostics, PROBLEM_TEMPLATE, (Place){owner->source, groups},
                      "parameter_groups must be a list, not %s", text_kind(groups));
    return;
  }
  g_autofree bool *grouped = g_new0(bool, owner->parameter_names->length + 1);
  for (size_t i = 0; i < groups->length; i++) {
    const Value *members = value_get(value_item(groups, i), "parameters");
    if (!value_is(members, VALUE_LIST))
      diagnostics_error(diagnostics, PROBLEM_TEMPLATE,
                        (Place){owner->source, value_item(groups, i)},
                        "a parameter group needs a list of parameters");
    for (size_t j = 0; value_is(members, VALUE_LIST) && j < members->length; j++)
      check_member(owner, value_item(members, j), grouped, diagnostics);
  }
}
