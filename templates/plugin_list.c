#include "templates/plugin_list.h"

#include "base/builder.h"
#include "base/text.h"

static const Value *name_at(const Value *section, size_t index) {
  return section->kind == VALUE_MAP ? value_key(section, index) : value_item(section, index);
}

static bool load_entry(Place place, const Value *requirement, const Vocabulary *vocabulary,
                       Diagnostics *diagnostics) {
  g_autoptr(Value) name = text_plain(place.node);
  g_autoptr(GError) error = NULL;
  bool has_requirement = !value_is_absent(requirement);
  if (place.node->kind == VALUE_MAP)
    return diagnostics_error(diagnostics, PROBLEM_TEMPLATE, place,
                             "to ask for a version, make all of plugins a map, as in "
                             "{std: '', acme: '>=1.2'}");
  /* YAML would read 1.10 as 1.1. */
  if (has_requirement && requirement->kind != VALUE_STRING)
    return diagnostics_error(diagnostics, PROBLEM_TEMPLATE, (Place){place.source, requirement},
                             "a version must be a string in quotes, as in '>=1.2', and not %s",
                             text_kind(requirement));
  return vocabulary->load_plugin(vocabulary->data, value_text(name),
                                 has_requirement ? value_text(requirement) : "", &error) ||
         diagnostics_error(diagnostics, PROBLEM_PLUGIN, place, "%s", error->message);
}

bool plugin_list_load(Source *source, const Value *document, const Vocabulary *vocabulary,
                      Diagnostics *diagnostics) {
  const Value *section = value_get(document, "plugins");
  if (!value_is_absent(section) && !value_is_container(section))
    return diagnostics_error(diagnostics, PROBLEM_TEMPLATE, (Place){source, section},
                             "plugins must be a list of names, as in [acme], or a map of names to "
                             "versions, as in {acme: '>=1.2'}");
  bool ok = true;
  for (size_t i = 0; i < value_count(section); i++)
    ok &= load_entry((Place){source, name_at(section, i)},
                     section->kind == VALUE_MAP ? value_item(section, i) : NULL, vocabulary,
                     diagnostics);
  return ok;
}

Value *plugin_list_names(const Value *document) {
  const Value *section = value_get(document, "plugins");
  g_auto(Builder) names = {0};
  for (size_t i = 0; i < value_count(section); i++)
    builder_add(&names, text_plain(name_at(section, i)));
  return value_is_container(section) ? builder_list(&names) : NULL;
}
