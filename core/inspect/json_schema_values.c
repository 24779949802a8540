#include "core/inspect/json_schema_values.h"

#include "base/text.h"
#include "base/yaml.h"
#include "core/inspect/json_schema_fragment.h"

#include <math.h>

/* Editors read YAML 1.2, in which these booleans and numbers of YAML 1.1 are strings. */
#define OLD_BOOLEANS "[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF"
#define OLD_NUMBERS "0[xb][0-9a-fA-F_]+|[0-9_:.]+"

#define BOOLEAN_TEXT "'^([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]|" OLD_BOOLEANS ")$'"
#define FLOAT_TEXT "[0-9_.]+([eE][-+]?[0-9_]+)?|[Ii][Nn][Ff]([Ii][Nn][Ii][Tt][Yy])?|[Nn][Aa][Nn]"
#define NUMBER_TEXT "'^\\s*[-+]?(" FLOAT_TEXT "|" OLD_NUMBERS "|" OLD_BOOLEANS ")\\s*$'"

#define NUMBER_RULE "pattern: " NUMBER_TEXT ", patternErrorMessage: Expected a number."
#define BOOLEAN_RULE "pattern: " BOOLEAN_TEXT ", patternErrorMessage: Expected true or false."

/* These kinds, a call, or a null, which stands for the default or the empty value. With an anyOf,
 * an editor would answer a value of the wrong kind by asking for a call. */
#define CALL_OR(kinds) "type: [" kinds ", 'null', object], if: {type: object}, then: {$ref: call}"

static const struct {
  const char *name, *schema;
} data_types[] = {
    [TYPE_ANY] = {"any", NULL}, /* made from the functions */
    [TYPE_STRING] = {"string", "{" CALL_OR("string, integer, boolean") "}"},
    [TYPE_INTEGER] = {"integer", "$ref: number"}, /* a fraction is cut off */
    [TYPE_NUMBER] = {"number", "{" CALL_OR("number, string, boolean") ", " NUMBER_RULE "}"},
    [TYPE_BOOLEAN] = {"boolean", "{" CALL_OR("boolean, string") ", " BOOLEAN_RULE "}"},
    [TYPE_LIST] = {"list", "{" CALL_OR("array") ", items: {$ref: any}}"},
    [TYPE_MAP] = {"map", "{type: [object, 'null'], allOf: [$ref: any]}"},
};

/* Whether it exists in conditions, or else outside them, in any version. */
static bool is_usable(const Host *host, const Value *name, bool in_condition) {
  const Function *function = g_hash_table_lookup(host->functions, value_text(name));
  const unsigned conditional = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_ONLY_CONDITIONS;
  for (; function; function = function->next_overload)
    if (in_condition ? function->api.flags & conditional
                     : !(function->api.flags & HEARTH_FUNCTION_ONLY_CONDITIONS))
      return true;
  return false;
}

/* The definition `self`, which accepts everything and suggests functions at every depth. */
static Value *expression(const char *self, const Host *host, const Value *functions,
                         bool in_condition) {
  g_autoptr(Value) recursion = FRAGMENT("$ref: _", value_string(self));
  g_auto(Builder) calls = {0};
  for (size_t i = 0; i < functions->length; i++)
    if (is_usable(host, value_key(functions, i), in_condition))
      builder_put(&calls, value_key(functions, i),
                  FRAGMENT("{description: _, allOf: [_]}",
                           fragment_description(value_item(functions, i)), value_ref(recursion)));
  if (!in_condition)
    builder_set(&calls, "each",
                fragment("description: In a resource with for_each, the member's key or value\n"
                         "examples: [key, value]\n"));
  /* yaml-language-server overflows its stack on a schema that is directly its own `items`. */
  return FRAGMENT("{properties: _, additionalProperties: _, items: {allOf: [_]}}",
                  builder_map(&calls), value_ref(recursion), value_ref(recursion));
}

/* A pattern, since an editor would offer the names of an enum wherever this is only a test. A name
 * that carries its plugin's may be found at run time. */
static Value *one_key_of(const Value *functions) {
  g_autoptr(GString) pattern = g_string_new(NULL);
  for (size_t i = 0; i < functions->length; i++) {
    g_autofree char *name = g_regex_escape_string(value_text(value_key(functions, i)), -1);
    g_string_append_printf(pattern, "%s%s", i ? "|" : "^([a-z0-9_-]+::.+|", name);
  }
  g_string_append(pattern, ")$");
  return FRAGMENT("type: object\n"
                  "minProperties: 1\n"
                  "maxProperties: 1\n"
                  "propertyNames: {pattern: _, patternErrorMessage: Expected a function.}\n",
                  value_string_from(pattern));
}

void json_schema_define_values(Builder *definitions, const Host *host, const Value *functions) {
  g_autoptr(Value) any = expression("any", host, functions, false);
  for (size_t i = 0; i < G_N_ELEMENTS(data_types); i++)
    builder_set(definitions, data_types[i].name,
                i == TYPE_ANY ? value_ref(any) : fragment(data_types[i].schema));
  builder_set(definitions, "literal_number",
              fragment("{type: [number, string, boolean, 'null'], " NUMBER_RULE "}"));
  builder_set(definitions, "is_call", one_key_of(value_get(any, "properties")));
  builder_set(definitions, "call",
              fragment("allOf: [$ref: is_call, $ref: any]\n"
                       "properties:\n"
                       "  each:\n"
                       "    anyOf: [enum: [key, value], {type: array, items: [const: value]}]\n"));
  builder_set(definitions, "condition", expression("condition", host, functions, true));
  builder_set(definitions, "truth",
              FRAGMENT("allOf: [$ref: condition]\n"
                       "anyOf: [{type: [boolean, string], pattern: '^(" OLD_BOOLEANS ")$'}, _]\n",
                       one_key_of(functions)));
}

/* YAML has infinities, and JSON does not. */
static bool fits_json(const Value *value) {
  for (size_t i = 0; i < value_count(value); i++)
    if (!fits_json(value_item(value, i)))
      return false;
  return !value_is(value, VALUE_FLOAT) || isfinite(value->as.real);
}

static Value *bound(const Value *number) {
  return value_is_number(number) && fits_json(number) ? value_ref(number) : NULL;
}

static Value *count_bound(const Value *number) {
  return number && value_to_double(number) >= 0 ? bound(number) : NULL;
}

static void add_once(Builder *list, Value *item) {
  bool is_wanted = fits_json(item);
  for (size_t i = 0; is_wanted && i < list->count; i++)
    is_wanted = !value_equal(builder_parts(list)[i], item, LIKENESS_TYPED);
  if (is_wanted)
    builder_add(list, item);
  else
    value_unref(item);
}

/* Values are compared once they are converted, so 4 and '4' stand for each other. */
static Value *one_of(const Value *choices, DataType type) {
  g_auto(Builder) spellings = {0};
  for (size_t i = 0; i < choices->length; i++) {
    g_autoptr(Value) text = text_plain(value_item(choices, i));
    add_once(&spellings, yaml_plain_scalar(value_text(text), text->length));
    if (type == TYPE_STRING)
      add_once(&spellings, value_ref(text));
  }
  if (!spellings.count)
    return NULL;
  /* A number has too many spellings to list, so only a whole one is held to the choices. */
  return FRAGMENT(type == TYPE_STRING ? "anyOf: [enum: _, type: 'null', $ref: call]"
                                      : "anyOf: [enum: _, not: {type: integer}]",
                  builder_list(&spellings));
}

/* NULL for one that JSON Schema cannot express. Patterns are among those: theirs are not PCRE's. */
static Value *of_constraint(const Constraint *constraint, DataType type) {
  const Value *least = constraint->first;
  const Value *most = constraint->second;
  switch (constraint->kind) {
  case CONSTRAINT_RANGE:
    return FRAGMENT(type == TYPE_INTEGER ? "{if: {type: integer}, then: {minimum: _, maximum: _}}"
                                         : "{minimum: _, maximum: _}",
                    bound(least), bound(most));
  case CONSTRAINT_LENGTH: /* a list may be written longer, since `if` can leave items out */
    return type == TYPE_STRING
               ? FRAGMENT("{minLength: _, maxLength: _}", count_bound(least), count_bound(most))
               : FRAGMENT("minItems: _", count_bound(least));
  case CONSTRAINT_ALLOWED_VALUES:
    if (type == TYPE_LIST)
      return FRAGMENT("items: _", one_of(constraint->argument, TYPE_STRING));
    if (type == TYPE_STRING || type == TYPE_INTEGER || type == TYPE_NUMBER)
      return one_of(constraint->argument, type);
    return fits_json(constraint->argument)
               ? FRAGMENT("examples: _", value_ref(constraint->argument))
               : NULL;
  default:
    return NULL;
  }
}

static Value *of_declaration(const Schema *schema, const Value *declaration);

static Value *of_kind(const Schema *schema, const Value *declaration) {
  if (schema->names)
    return json_schema_of_fields(schema, NULL);
  if (schema->type == TYPE_LIST && schema->items)
    return FRAGMENT("{" CALL_OR("array") ", items: _}",
                    of_declaration(schema->items, value_get(declaration, "items")));
  return FRAGMENT("$ref: _", value_string(data_types[schema->type].name));
}

static Value *of_declaration(const Schema *schema, const Value *declaration) {
  g_auto(Builder) rules = {0};
  builder_add(&rules, of_kind(schema, declaration));
  for (guint i = 0; schema->constraints && i < schema->constraints->len; i++) {
    Value *rule = of_constraint(&g_array_index(schema->constraints, Constraint, i), schema->type);
    if (rule)
      builder_add(&rules, rule);
  }
  Value *description = fragment_description(value_get(declaration, "description"));
  Value *fallback = fits_json(schema->fallback) ? value_ref(schema->fallback) : NULL;
  if (rules.count == 1 && !description && !fallback)
    return value_ref(builder_parts(&rules)[0]);
  return FRAGMENT("{description: _, default: _, allOf: _}", description, fallback,
                  builder_list(&rules));
}

/* NULL if there are none. */
static Value *required_fields(const Schema *schema, const char *supplied) {
  g_auto(Builder) names = {0};
  for (size_t i = 0; i < schema->names->length; i++) {
    const Value *name = value_key(schema->names, i);
    if (schema->fields[i].required && !(supplied && value_is_text(name, supplied)))
      builder_add(&names, value_ref(name));
  }
  return names.count ? builder_list(&names) : NULL;
}

bool json_schema_needs_fields(const Schema *schema, const char *supplied) {
  g_autoptr(Value) names = required_fields(schema, supplied);
  return names != NULL;
}

/* Not an anyOf, or an editor would mix the functions' names with the fields'. */
Value *json_schema_of_fields(const Schema *schema, const char *supplied) {
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < schema->names->length; i++)
    builder_put(&fields, value_key(schema->names, i),
                of_declaration(&schema->fields[i], value_item(schema->names, i)));
  return FRAGMENT("if: {$ref: is_call}\n"
                  "then: {$ref: call}\n"
                  "else: {type: [object, 'null'], properties: _, required: _,\n"
                  "       additionalProperties: false}\n",
                  builder_map(&fields), required_fields(schema, supplied));
}
