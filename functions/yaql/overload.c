#include "functions/yaql/overload.h"

#include "functions/yaql/library/library.h"

#include <string.h>

static unsigned kinds_of(const char *type, size_t length) {
  static const struct {
    const char *name;
    unsigned kinds;
  } types[] = {{"any", ~0U},
               {"lambda", ~0U},
               {"rule", ~0U},
               {"bool", KIND_BOOLEAN},
               {"int", KIND_INTEGER | KIND_BOOLEAN},
               {"number", KINDS_NUMBER},
               {"string", KIND_STRING},
               {"list", KIND_LIST},
               {"dict", KIND_DICT},
               {"set", KIND_SET},
               {"query", KIND_STREAM},
               {"ordering", KIND_ORDERING},
               {"sequence", KINDS_ITERABLE & ~KIND_SET},
               {"collection", KINDS_ITERABLE},
               {"datetime", KIND_DATETIME},
               {"timespan", KIND_TIMESPAN},
               {"regex", KIND_REGEX},
               {"context", KIND_CONTEXT}};
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
    if (!strncmp(types[i].name, type, length) && !types[i].name[length])
      return types[i].kinds;
  g_assert_not_reached();
}

static Parameter parse_parameter(const char *text, size_t length) {
  const char *type = strchr(text, ':') + 1;
  size_t type_length = strcspn(type, "?= ");
  return (Parameter){.name = text,
                     .name_length = type - 1 - text,
                     .kinds =
                         kinds_of(type, type_length) | (type[type_length] == '?' ? KIND_NULL : 0),
                     .is_optional = text[length - 1] == '=',
                     .is_lazy = g_str_has_prefix(type, "lambda")};
}

static Overload *parse_signature(const Builtin *builtin) {
  size_t room = 0;
  for (const char *at = builtin->signature; *at; at++)
    room += *at == ':';
  g_assert(room <= MOST_PARAMETERS);
  Overload *overload = g_malloc0(sizeof *overload + room * sizeof(Parameter));
  overload->builtin = builtin;
  overload->takes_rules = g_str_has_suffix(builtin->signature, "*:rule");
  for (const char *at = builtin->signature; *at; at += strspn(at, " ")) {
    size_t length = strcspn(at, " ");
    if (g_str_has_prefix(at, "**"))
      overload->takes_keywords = true;
    else if (*at == '*')
      overload->rest = parse_parameter(at, length);
    else
      overload->parameters[overload->count++] = parse_parameter(at, length);
    at += length;
  }
  return overload;
}

/* Gives two tables: of functions and methods, and of operators. */
static gpointer index_library(G_GNUC_UNUSED gpointer unused) {
  static const Builtin *const families[] = {
      library_control, library_math,    library_strings, library_format,  library_regex,
      library_dicts,   library_sets,    library_lists,   library_queries, library_generators,
      library_folds,   library_sorting, library_dates};
  static GHashTable *tables[2];
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    tables[i] = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
    for (const Builtin *builtin = families[i]; builtin->name; builtin++) {
      GHashTable *table = tables[builtin->forms == AS_OPERATOR];
      Overload *last = g_hash_table_lookup(table, builtin->name);
      while (last && last->next)
        last = last->next;
      if (last)
        last->next = parse_signature(builtin);
      else
        g_hash_table_insert(table, (gpointer)builtin->name, parse_signature(builtin));
    }
  }
  return tables;
}

const Overload *overload_find(const char *name, bool is_operator) {
  static GOnce once = G_ONCE_INIT;
  GHashTable **tables = g_once(&once, index_library, NULL);
  return g_hash_table_lookup(tables[is_operator], name);
}
