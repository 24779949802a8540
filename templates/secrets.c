#include "templates/secrets.h"

#include "templates/template.h"

#include <string.h>

void secrets_hide_in_template(Source *source, const Value *document, GHashTable *names) {
  if (strstr(source->text->str, "hidden") || strstr(source->text->str, "NoEcho")) {
    source->is_withheld |= !document;
    source_hide_overridden(source);
  }
  bool is_hot = !value_get(document, "Parameters");
  const Value *declared = value_get(document, is_hot ? "parameters" : "Parameters");
  for (size_t i = 0; value_is(declared, VALUE_MAP) && i < declared->length; i++) {
    const Value *declaration = value_item(declared, i);
    if (!parameter_is_hidden(value_get(declaration, is_hot ? "hidden" : "NoEcho"),
                             is_hot ? FORMAT_HOT : FORMAT_AWS_CFN))
      continue;
    g_hash_table_add(names, (gpointer)value_key(declared, i));
    source_hide(source, value_get(declaration, is_hot ? "default" : "Default"));
  }
}

static void hide_entries(Source *source, const Value *map, GHashTable *names) {
  for (size_t i = 0; value_is(map, VALUE_MAP) && i < map->length; i++)
    if (g_hash_table_contains(names, value_key(map, i)))
      source_hide(source, value_item(map, i));
}

/* Looks under every section and at the top level, since errors quote misplaced values. */
void secrets_hide_in_environment(Source *source, const Value *document, GHashTable *names) {
  source->is_withheld |= !document;
  source_hide_overridden(source);
  hide_entries(source, document, names);
  for (size_t i = 0; i < value_count(document); i++)
    hide_entries(source, value_item(document, i), names);
}
