#include "templates/dialect.h"

#include "base/suggest.h"
#include "base/text.h"

#include <string.h>

static const struct {
  Format format;
  const char *date, *alias;
} versions[] = {
    {FORMAT_HOT, "2013-05-23", NULL},      {FORMAT_HOT, "2014-10-16", NULL},
    {FORMAT_HOT, "2015-04-30", NULL},      {FORMAT_HOT, "2015-10-15", NULL},
    {FORMAT_HOT, "2016-04-08", NULL},      {FORMAT_HOT, "2016-10-14", "newton"},
    {FORMAT_HOT, "2017-02-24", "ocata"},   {FORMAT_HOT, "2017-09-01", "pike"},
    {FORMAT_HOT, "2018-03-02", "queens"},  {FORMAT_HOT, "2018-08-31", "rocky"},
    {FORMAT_HOT, "2021-04-16", "wallaby"}, {FORMAT_HEAT_CFN, "2012-12-12", NULL},
    {FORMAT_AWS_CFN, "2010-09-09", NULL},
};

static const struct {
  Format format;
  const char *key;
} declarations[] = {
    {FORMAT_HOT, "heat_template_version"},
    {FORMAT_HEAT_CFN, "HeatTemplateFormatVersion"},
    {FORMAT_AWS_CFN, "AWSTemplateFormatVersion"},
};

static int find_declaration(const Value *document) {
  for (int i = 0; i < (int)G_N_ELEMENTS(declarations); i++)
    if (value_get(document, declarations[i].key))
      return i;
  return -1;
}

bool dialect_is_declared(const Value *document) { return find_declaration(document) >= 0; }

bool dialect_from_version(Dialect *dialect, const char *version) {
  for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
    if (!strcmp(version, versions[i].date) || !g_strcmp0(version, versions[i].alias)) {
      dialect->format = versions[i].format;
      dialect->version = versions[i].date;
      return true;
    }
  }
  return false;
}

const char *dialect_at(size_t index, Dialect *dialect, const char **alias) {
  if (index >= G_N_ELEMENTS(versions))
    return NULL;
  *dialect = (Dialect){versions[index].format, versions[index].date, NULL};
  *alias = versions[index].alias;
  size_t declared = 0;
  while (declarations[declared].format != dialect->format)
    declared++;
  return declarations[declared].key;
}

static char *list_versions(Format format) {
  GString *list = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
    if (versions[i].format != format)
      continue;
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", versions[i].date);
    if (versions[i].alias)
      g_string_append_printf(list, " (%s)", versions[i].alias);
  }
  return g_string_free(list, false);
}

static bool report_undeclared(Source *source, const Value *document, Diagnostics *diagnostics) {
  for (size_t i = 0; value_is(document, VALUE_MAP) && i < document->length; i++) {
    Suggestion guess = {.wanted = value_text(value_key(document, i))};
    for (size_t j = 0; j < G_N_ELEMENTS(declarations); j++)
      suggestion_offer(&guess, declarations[j].key);
    if (guess.best)
      return diagnostics_error(diagnostics, PROBLEM_TEMPLATE,
                               (Place){source, value_key(document, i)},
                               "the template names no version. Did you mean \"%s\"?", guess.best);
  }
  if (value_is_absent(document))
    return diagnostics_error(diagnostics, PROBLEM_TEMPLATE, (Place){source, document},
                             "the template is empty");
  bool is_environment =
      value_get(document, "parameter_defaults") || value_get(document, "resource_registry");
  return diagnostics_error(diagnostics, PROBLEM_TEMPLATE, (Place){source, document}, "%s",
                           is_environment ? "this is an environment; give it with -e"
                                          : "a template is a map that names its version, as in "
                                            "\"heat_template_version: wallaby\"");
}

bool dialect_read(Dialect *dialect, Source *source, const Value *document,
                  Diagnostics *diagnostics) {
  int declared = find_declaration(document);
  if (declared < 0)
    return report_undeclared(source, document, diagnostics);
  const Value *version = value_get(document, declarations[declared].key);
  if (version->kind == VALUE_STRING && dialect_from_version(dialect, value_text(version)) &&
      dialect->format == declarations[declared].format)
    return true;
  g_autofree char *given = text_describe(version);
  g_autofree char *known = list_versions(declarations[declared].format);
  return diagnostics_error(diagnostics, PROBLEM_TEMPLATE, (Place){source, version},
                           "%s is %s, which is none of: %s", declarations[declared].key, given,
                           known);
}

bool dialect_is_hot_since(const Dialect *dialect, const char *version) {
  return dialect->format == FORMAT_HOT && (!version || strcmp(dialect->version, version) >= 0);
}

bool dialect_has_pseudo_parameter(const Dialect *dialect, const Value *name) {
  static const char *const hot[] = {"OS::stack_id", "OS::stack_name", "OS::project_id", NULL};
  static const char *const cfn[] = {"AWS::StackId", "AWS::StackName", "AWS::Region", NULL};
  return text_index(dialect->format == FORMAT_HOT ? hot : cfn, name) >= 0;
}

static const char *spelling(const Dialect *dialect, const Keyword *keyword) {
  if (dialect->format == FORMAT_HOT)
    return dialect_is_hot_since(dialect, keyword->since) ? keyword->hot : NULL;
  return keyword->aws_only && dialect->format != FORMAT_AWS_CFN ? NULL : keyword->cfn;
}

static int find_keyword(const Dialect *dialect, const Keyword *keywords, const char *key) {
  for (int i = 0; keywords[i].hot || keywords[i].cfn; i++)
    if (!g_strcmp0(spelling(dialect, &keywords[i]), key))
      return i;
  return -1;
}

/* `*meant` gets the position of the keyword that `key` misspells, or -1. */
static char *advice_on(const Dialect *dialect, const Keyword *keywords, const Value *key,
                       int *meant) {
  Suggestion guess = {.wanted = value_text(key)};
  *meant = -1;
  for (const Keyword *keyword = keywords; keyword->hot || keyword->cfn; keyword++) {
    if (dialect->format == FORMAT_HOT && keyword->hot && value_is_text(key, keyword->hot))
      return g_strdup_printf("; it needs heat_template_version %s or later", keyword->since);
    if (spelling(dialect, keyword))
      suggestion_offer(&guess, spelling(dialect, keyword));
  }
  if (guess.best)
    *meant = find_keyword(dialect, keywords, guess.best);
  return suggestion_text(&guess);
}

static char *title(const char *owner, const Value *name) {
  return name ? g_strdup_printf("%s \"%s\"", owner, value_text(name)) : g_strdup(owner);
}

static bool read_keys(const Dialect *dialect, const Keyword *keywords, Place map, const char *owner,
                      const Value *name, const Value **found, bool is_strict,
                      Diagnostics *diagnostics) {
  if (map.node->kind != VALUE_MAP) {
    g_autofree char *what = title(owner, name);
    return diagnostics_error(diagnostics, PROBLEM_TEMPLATE, map, "%s must be a map, not %s", what,
                             text_kind(map.node));
  }
  for (size_t i = 0; i < map.node->length; i++) {
    const Value *key = value_key(map.node, i);
    int position = find_keyword(dialect, keywords, value_text(key));
    if (position >= 0) {
      found[position] = value_item(map.node, i);
      continue;
    }
    g_autofree char *what = title(owner, name);
    g_autofree char *advice = advice_on(dialect, keywords, key, &position);
    Diagnostic *unknown_key =
        diagnostic_new(PROBLEM_TEMPLATE, (Place){map.source, key}, "%s %s the key \"%s\"%s", what,
                       is_strict ? "cannot have" : "ignores, as in Heat,", value_text(key), advice);
    unknown_key->is_warning = !is_strict;
    diagnostics_add(diagnostics, unknown_key);
    if (is_strict && position >= 0 && !found[position])
      found[position] = value_item(map.node, i);
  }
  return true;
}

bool dialect_read_keys(const Dialect *dialect, const Keyword *keywords, Place map,
                       const char *owner, const Value *name, const Value **found,
                       Diagnostics *diagnostics) {
  return read_keys(dialect, keywords, map, owner, name, found, true, diagnostics);
}

bool dialect_read_known_keys(const Dialect *dialect, const Keyword *keywords, Place map,
                             const char *owner, const Value *name, const Value **found,
                             Diagnostics *diagnostics) {
  return read_keys(dialect, keywords, map, owner, name, found, false, diagnostics);
}
