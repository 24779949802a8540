#include "core/eval/stand_in_parent.h"

#include "base/builder.h"
#include "base/yaml.h"
#include "templates/schema.h"

static const char declarations[] = "name: {type: string}\n"
                                   "path: {type: string}\n"
                                   "type: {type: string, default: stand-in}\n"
                                   "properties: {type: map}\n"
                                   "metadata: {type: map}\n"
                                   "deletion_policy: {type: string}\n"
                                   "update_policy: {type: map}\n"
                                   "parent: {type: map}\n";

static Value *default_name(const Value *path) {
  return !value_is_truthy(path) ? value_string("parent")
                                : value_string_take(g_path_get_basename(value_text(path)));
}

static Value *read_level(const Schema *schema, Place place, const Checker *checker) {
  g_autoptr(Value) given = schema_apply(schema, place.node, place, "parent", checker);
  if (!given)
    return NULL;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "name", default_name(value_get(given, "path")));
  for (size_t i = 0; i < given->length; i++)
    if (value_is_truthy(value_item(given, i)) && !value_is_text(value_key(given, i), "parent"))
      builder_put(&fields, value_key(given, i), value_ref(value_item(given, i)));
  Place outer = {place.source, value_get(place.node, "parent")};
  if (!value_is(outer.node, VALUE_MAP))
    return builder_map(&fields);
  Value *described = read_level(schema, outer, checker);
  builder_set(&fields, "parent", described);
  return described ? builder_map(&fields) : NULL;
}

Value *stand_in_parent_read(Place place, const Limits *limits, Diagnostics *problems) {
  g_autoptr(Value) document = yaml_parse_text("parent", declarations, NULL);
  g_autoptr(Schema) schema = schema_read(document, NULL);
  return read_level(schema, place, &(Checker){.limits = limits, .diagnostics = problems});
}

Value *stand_in_parent_load(const char *path, const Limits *limits, Diagnostics *problems) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autoptr(Source) source = NULL;
  g_autoptr(Value) document = yaml_read_file(absolute, limits, &source, problems);
  return document ? stand_in_parent_read((Place){source, document}, limits, problems) : NULL;
}
