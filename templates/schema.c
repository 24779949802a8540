#include "templates/schema.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"

enum {
  KEY_TYPE,
  KEY_UPDATE,
  KEY_REQUIRED,
  KEY_SECRET,
  KEY_DEFAULT,
  KEY_CONSTRAINTS,
  KEY_FIELDS,
  KEY_ITEMS,
  KEY_AS_WRITTEN
};

static const Keyword keywords[] = {
    {.hot = "type"},
    {.hot = "update"},
    {.hot = "required"},
    {.hot = "secret"},
    {.hot = "default"},
    {.hot = "constraints"},
    {.hot = "fields"},
    {.hot = "items"},
    {.hot = "as_written"},
    {.hot = "description"},
    {0},
};

static const Dialect newest = {.format = FORMAT_HOT, .version = "9999"};

static void read_fields(Schema *schema, const Value *declarations, Diagnostics *diagnostics);

static int read_choice(const char *const *choices, const Value *written, Diagnostics *diagnostics) {
  int choice = written ? text_index(choices, written) : 0;
  if (choice >= 0)
    return choice;
  g_autofree char *given = text_describe(written);
  g_autofree char *known = g_strjoinv(", ", (char **)choices);
  return diagnostics_error(diagnostics, PROBLEM_PLUGIN, NOWHERE, "%s is none of: %s", given, known);
}

static bool read_flag(const Value *const *found, int key, Diagnostics *diagnostics) {
  if (!found[key])
    return false;
  if (found[key]->kind == VALUE_BOOLEAN)
    return found[key]->as.boolean;
  return diagnostics_error(diagnostics, PROBLEM_PLUGIN, NOWHERE, "%s must be true or false, not %s",
                           keywords[key].hot, text_kind(found[key]));
}

static void read_declaration(Schema *schema, const Value *name, const Value *declaration,
                             Diagnostics *diagnostics) {
  static const char *const types[] = {"any",     "string", "integer", "number",
                                      "boolean", "list",   "map",     NULL};
  static const char *const rules[] = {"replace", "in_place", "never", "destructive", NULL};
  const Value *found[G_N_ELEMENTS(keywords)] = {0};
  dialect_read_keys(&newest, keywords, (Place){NULL, declaration}, "the property", name, found,
                    diagnostics);
  schema->type = read_choice(types, found[KEY_TYPE], diagnostics);
  schema->update = read_choice(rules, found[KEY_UPDATE], diagnostics);
  schema->required = read_flag(found, KEY_REQUIRED, diagnostics);
  schema->secret = read_flag(found, KEY_SECRET, diagnostics);
  schema->as_written = read_flag(found, KEY_AS_WRITTEN, diagnostics);
  schema->fallback = value_is_absent(found[KEY_DEFAULT]) ? NULL : found[KEY_DEFAULT];

  ConstraintReader reader = {&newest, NULL, &default_limits, diagnostics, schema->type, NULL};
  constraints_read_list(&reader, found[KEY_CONSTRAINTS]);
  schema->constraints = reader.constraints;
  if (found[KEY_FIELDS])
    read_fields(schema, found[KEY_FIELDS], diagnostics);
  if (found[KEY_ITEMS]) {
    schema->items = g_new0(Schema, 1);
    read_declaration(schema->items, name, found[KEY_ITEMS], diagnostics);
  }
}

static void read_fields(Schema *schema, const Value *declarations, Diagnostics *diagnostics) {
  if (declarations->kind != VALUE_MAP) {
    diagnostics_error(diagnostics, PROBLEM_PLUGIN, NOWHERE, "properties are declared in a map");
    return;
  }
  schema->type = TYPE_MAP;
  schema->names = declarations;
  schema->fields = g_new0(Schema, declarations->length);
  for (size_t i = 0; i < declarations->length; i++)
    read_declaration(&schema->fields[i], value_key(declarations, i), value_item(declarations, i),
                     diagnostics);
}

Schema *schema_read(const Value *declarations, GError **error) {
  g_autoptr(Diagnostics) diagnostics = diagnostics_new();
  g_autoptr(Schema) schema = g_new0(Schema, 1);
  read_fields(schema, declarations ? declarations : value_empty_map(), diagnostics);
  if (diagnostics->errors)
    return fail_null(error, ERROR_INVALID, "%s",
                     ((Diagnostic *)diagnostics->items->pdata[0])->detail);
  return g_steal_pointer(&schema);
}

static void schema_clear(Schema *schema) {
  g_clear_pointer(&schema->constraints, g_array_unref);
  for (size_t i = 0; i < value_count(schema->names); i++)
    schema_clear(&schema->fields[i]);
  g_free(schema->fields);
  g_clear_pointer(&schema->items, schema_free);
}

void schema_free(Schema *schema) {
  schema_clear(schema);
  g_free(schema);
}

const Schema *schema_field(const Schema *schema, const Value *name) {
  ptrdiff_t index = value_find(schema->names, name);
  return index < 0 ? NULL : &schema->fields[index];
}

bool misspells(const Value *map, const Value *names, const Value *name) {
  for (size_t i = 0; value_is(map, VALUE_MAP) && i < map->length; i++) {
    Suggestion guess = {.wanted = value_text(value_key(map, i))};
    if (value_lookup(names, value_key(map, i)))
      continue;
    suggestion_offer(&guess, value_text(name));
    if (guess.best)
      return true;
  }
  return false;
}

Place place_of_entry(Place place, const Value *key) {
  const Value *written = value_lookup(place.node, key);
  return written ? (Place){place.source, written} : place;
}

Place place_of_key(Place place, const Value *key) {
  ptrdiff_t index = value_find(place.node, key);
  return index < 0 ? place : (Place){place.source, value_key(place.node, index)};
}

/* The path to a value, as a linked list. It is formatted only when a message needs it. */
typedef struct PropertyPath {
  const struct PropertyPath *up;
  const char *key; /* NULL for a list's item */
  size_t index;
} PropertyPath;

static void append_path(GString *out, const PropertyPath *where) {
  if (where->up)
    append_path(out, where->up);
  if (where->key)
    g_string_append_printf(out, "%s%s", where->up ? "." : "", where->key);
  else
    g_string_append_printf(out, "[%zu]", where->index);
}

G_GNUC_PRINTF(4, 5)
static Value *complain(const Checker *checker, Place place, const PropertyPath *where,
                       const char *format, ...) {
  g_autoptr(GString) text = g_string_new(NULL);
  append_path(text, where);
  g_string_append_c(text, ' ');
  va_list arguments;
  va_start(arguments, format);
  g_string_append_vprintf(text, format, arguments);
  va_end(arguments);
  diagnostics_error(checker->diagnostics, PROBLEM_PROPERTY, place, "%s", text->str);
  return NULL;
}

static Value *apply(const Schema *schema, const Value *value, Place place,
                    const PropertyPath *where, const Checker *checker);

static bool has_only_known_keys(const Schema *schema, const Value *map, Place place,
                                const PropertyPath *where, const Checker *checker) {
  bool ok = true;
  for (size_t i = 0; i < map->length; i++) {
    const Value *key = value_key(map, i);
    if (schema_field(schema, key))
      continue;
    g_autofree char *name = text_describe(key);
    g_autofree char *guess = suggest_from(value_text(key), schema->names);
    ok =
        complain(checker, place_of_key(place, key), where, "cannot have the key %s%s", name, guess);
  }
  return ok;
}

static Value *apply_fields(const Schema *schema, const Value *map, Place place,
                           const PropertyPath *where, const Checker *checker) {
  g_auto(Builder) entries = {0};
  bool ok = has_only_known_keys(schema, map, place, where, checker);
  bool is_unchanged = true;
  for (size_t i = 0; i < schema->names->length; i++) {
    const Schema *field = &schema->fields[i];
    const Value *name = value_key(schema->names, i);
    const Value *given = value_lookup(map, name);
    if (!given && field->required && !misspells(map, schema->names, name))
      ok = complain(checker, place, where, "needs the key \"%s\"", value_text(name));
    if (!given && !field->fallback)
      continue;
    Value *applied = apply(field, given ? given : value_null(), place_of_entry(place, name),
                           &(PropertyPath){where, value_text(name), 0}, checker);
    ok = ok && applied;
    is_unchanged = is_unchanged && applied == given;
    builder_put(&entries, name, applied);
  }
  if (!ok)
    return NULL;
  return is_unchanged && map->length < 2 ? value_ref(map) : builder_like(&entries, map);
}

static Value *apply_items(const Schema *schema, const Value *list, Place place,
                          const PropertyPath *where, const Checker *checker) {
  g_auto(Builder) items = {0};
  bool is_written = value_is(place.node, VALUE_LIST) && place.node->length == list->length;
  bool ok = true;
  for (size_t i = 0; i < list->length; i++) {
    Place item_place = {place.source, is_written ? value_item(place.node, i) : place.node};
    Value *applied =
        apply(schema, value_item(list, i), item_place, &(PropertyPath){where, NULL, i}, checker);
    ok = ok && applied;
    builder_add(&items, applied);
  }
  return ok ? builder_like(&items, list) : NULL;
}

static Value *apply(const Schema *schema, const Value *value, Place place,
                    const PropertyPath *where, const Checker *checker) {
  if (value->kind == VALUE_NULL && schema->fallback)
    value = schema->fallback;
  g_autoptr(Value) marked = schema->secret ? value_with_secrecy(value, true) : value_ref(value);
  if (schema->secret && place.node == value)
    source_hide(place.source, value);

  if (schema->as_written && value->kind == VALUE_NULL)
    return g_steal_pointer(&marked);

  g_autoptr(GError) error = NULL;
  g_autoptr(Value) result = coerce_property(schema->type, marked, &error);
  if (value_is(result, VALUE_MAP) && schema->names)
    value_replace(&result, apply_fields(schema, result, place, where, checker));
  else if (value_is(result, VALUE_LIST) && schema->items)
    value_replace(&result, apply_items(schema->items, result, place, where, checker));
  if (result)
    constraints_check(schema->constraints, schema->type, result, checker, &error);
  if (schema->as_written && result && result->kind != VALUE_MAP && result->kind != VALUE_LIST)
    value_replace(&result, value_ref(marked));
  return error ? complain(checker, place, where, "%s", error->message) : g_steal_pointer(&result);
}

Value *schema_apply(const Schema *schema, const Value *value, Place place, const char *label,
                    const Checker *checker) {
  return apply(schema, value, place, &(PropertyPath){NULL, label, 0}, checker);
}
