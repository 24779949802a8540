#include "core/inspect/json_schema_fragment.h"

#include "base/yaml.h"

typedef struct {
  Value *const *next;
  size_t left;
} Fillers;

/* A JSON pointer inside a URI, so a type's name is escaped for both. */
static Value *pointer_to(const Value *definition) {
  g_autoptr(GString) token = g_string_new(value_text(definition));
  g_string_replace(token, "~", "~0", 0);
  g_string_replace(token, "/", "~1", 0);
  g_autofree char *escaped = g_uri_escape_string(token->str, ":", false);
  return value_string_take(g_strconcat("#/definitions/", escaped, NULL));
}

static Value *fill(const Value *node, Fillers *fillers) {
  if (value_is_text(node, "_")) {
    g_assert(fillers->left > 0);
    fillers->left--;
    return *fillers->next++;
  }
  if (!value_is_container(node))
    return value_ref(node);
  g_auto(Builder) parts = {0};
  for (size_t i = 0; i < node->length; i++) {
    Value *part = fill(value_item(node, i), fillers);
    const Value *key = node->kind == VALUE_MAP ? value_key(node, i) : NULL;
    if (!part)
      continue;
    if (key && value_is_text(key, "$ref"))
      value_replace(&part, pointer_to(part));
    if (key)
      builder_put(&parts, key, part);
    else
      builder_add(&parts, part);
  }
  return builder_like(&parts, node);
}

Value *fragment_fill(const char *yaml, Value *const *fillers, size_t count) {
  g_autoptr(GError) error = NULL;
  g_autoptr(Value) outline = yaml_parse_text("fragment", yaml, &error);
  g_assert_no_error(error);
  Fillers unused = {fillers, count};
  Value *filled = fill(outline, &unused);
  g_assert(unused.left == 0);
  return filled;
}

Value *fragment(const char *yaml) { return fragment_fill(yaml, NULL, 0); }

/* The inner `false` makes this hold always, and an editor still looks through two `not`s.
 * With `anyOf: [schema, {}]`, it would drop the schema whenever the text is half written. */
Value *fragment_suggesting(Value *schema) {
  return FRAGMENT("not: {allOf: [not: _, false]}", schema);
}

Value *fragment_words(const char *const *words) {
  g_auto(Builder) list = {0};
  for (; *words; words++)
    builder_add(&list, value_string(*words));
  return builder_list(&list);
}

Value *fragment_description(const Value *text) {
  return value_is(text, VALUE_STRING) ? value_ref(text) : NULL;
}

Value *fragment_keys(const Value *map) {
  g_auto(Builder) list = {0};
  for (size_t i = 0; i < value_count(map); i++)
    builder_add(&list, value_ref(value_key(map, i)));
  return builder_list(&list);
}
