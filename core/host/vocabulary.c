#include "core/host/vocabulary.h"

#include "base/error.h"
#include "base/suggest.h"
#include "core/host/precedence.h"
#include "core/host/version.h"

#include <string.h>

#define SEPARATOR "::"
#define BUILT_IN_QUALIFIER "hearth"

typedef struct {
  Host *host;
  const Dialect *dialect;
  bool in_condition;
  const char *qualifier; /* the one plugin to look in; nullable */
} Search;

static bool is_introduced(const HearthFunction *function, const Dialect *dialect) {
  return (!function->formats || (function->formats & dialect->format)) &&
         (dialect->format != FORMAT_HOT || dialect_is_hot_since(dialect, function->since));
}

/* Only names such as get_attr and Fn::Join count. Data may well have keys like "filters". */
static const char *find_similar(const Host *host, const Dialect *dialect, const Value *name) {
  const size_t shortest = 6, most_typos = 2;
  Suggestion guess = {.wanted = value_text(name)};
  if (name->length < shortest)
    return NULL;
  for (guint i = 0; i < host->plugins->len; i++) {
    const Plugin *plugin = host->plugins->pdata[i];
    for (guint j = 0; j < plugin->functions->len; j++) {
      const HearthFunction *api = plugin->functions->pdata[j];
      if (g_ascii_tolower(*api->name) == g_ascii_tolower(*guess.wanted) &&
          strpbrk(api->name, "_:") && is_introduced(api, dialect) &&
          plugin_is_visible(plugin, dialect->plugins))
        suggestion_offer(&guess, api->name);
    }
  }
  return guess.distance <= MIN(most_typos, name->length / shortest) ? guess.best : NULL;
}

/* The text is interned: it must outlive the search, and there are few distinct ones. */
G_GNUC_PRINTF(1, 2)
static Meaning refusal(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return (Meaning){.refusal = g_intern_string(text)};
}

static bool has_meaning(Meaning meaning) { return meaning.function || meaning.refusal; }

static bool is_searched(const Search *search, const Plugin *plugin) {
  return !search->qualifier ||
         !strcmp(search->qualifier, plugin->path ? plugin->about.name : BUILT_IN_QUALIFIER);
}

static bool is_candidate(const Search *search, const Function *function) {
  return is_searched(search, function->plugin) && is_introduced(&function->api, search->dialect) &&
         (search->in_condition || !(function->api.flags & HEARTH_FUNCTION_ONLY_CONDITIONS));
}

/* Among the overloads that `first` and its plugin have. */
static Meaning choose_overload(const Search *search, const Function *first) {
  const unsigned conditional = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_ONLY_CONDITIONS;
  Meaning meaning = {0};
  for (const Function *function = first; function; function = function->next_overload) {
    const HearthFunction *api = &function->api;
    if (function->plugin != first->plugin || !is_candidate(search, function))
      continue;
    if (api->until && dialect_is_hot_since(search->dialect, api->until))
      meaning.refusal = meaning.refusal ? meaning.refusal : "is not part of this template version";
    else if (search->in_condition && !(api->flags & conditional))
      meaning.refusal = "cannot be used in a condition";
    else
      return (Meaning){function, .takes_condition = api->flags & HEARTH_FUNCTION_TAKES_CONDITION};
  }
  return meaning;
}

static Meaning look_up_declared(const Search *search, const char *name) {
  Choice choice = {.listed = search->dialect->plugins};
  const char *unlisted = NULL;
  for (const Function *function = g_hash_table_lookup(search->host->functions, name); function;
       function = function->next_overload) {
    if (!is_candidate(search, function))
      continue;
    choice_consider(&choice, function->plugin, function);
    unlisted = function->plugin->about.name;
  }
  if (choice.rival)
    return refusal("is in two plugins that this file lists; write %s::%s or %s::%s",
                   choice.rival->about.name, name, choice.plugin->about.name, name);
  return choice.candidate ? choose_overload(search, choice.candidate)
                          : (Meaning){.unlisted_plugin = unlisted};
}

static Meaning look_up(const Search *search, const char *name) {
  Meaning meaning = look_up_declared(search, name);
  if (has_meaning(meaning) || !search->dialect->plugins || !strstr(name, SEPARATOR))
    return meaning;
  for (guint i = 0; i < search->host->plugins->len; i++) {
    Plugin *plugin = search->host->plugins->pdata[i];
    g_autoptr(GError) error = NULL;
    if (is_searched(search, plugin) && value_holds(search->dialect->plugins, plugin->name) &&
        host_find_function(search->host, plugin, name, &error))
      return look_up_declared(search, name);
    if (error)
      return refusal("cannot be used: %s", error->message);
  }
  return meaning;
}

/* The bundled plugin whose functions have such names, if the file does not list it. */
static const char *find_unlisted_owner(const Search *search, const char *name) {
  for (const PrefixOwner *owner = search->host->owners; owner && owner->prefix; owner++) {
    if (!owner->is_of_functions || !g_str_has_prefix(name, owner->prefix))
      continue;
    g_autoptr(Value) plugin = value_string(owner->plugin);
    return value_holds(search->dialect->plugins, plugin) ? NULL : owner->plugin;
  }
  return NULL;
}

/* As in "acme::parent_tag". Data has such keys too, so one that names nothing is no error. */
static Meaning look_up_qualified(Search search, const char *name, const char *separator) {
  g_autoptr(Value) qualifier = value_string_sized(name, separator - name);
  search.qualifier = value_text(qualifier);
  Meaning meaning = look_up(&search, separator + strlen(SEPARATOR));
  if (has_meaning(meaning) || meaning.unlisted_plugin)
    return meaning;
  return (Meaning){.unlisted_plugin = find_unlisted_owner(&search, name),
                   .is_unoffered = value_holds(search.dialect->plugins, qualifier)};
}

static Meaning find_function(void *host, const Dialect *dialect, const Value *key,
                             bool in_condition) {
  Search search = {host, dialect, in_condition, NULL};
  const char *name = value_text(key);
  if (strlen(name) != key->length)
    return (Meaning){0};
  Meaning meaning = look_up(&search, name);
  if (has_meaning(meaning) || meaning.unlisted_plugin)
    return meaning;
  const char *separator = strstr(name, SEPARATOR);
  if (separator)
    meaning = look_up_qualified(search, name, separator);
  if (!has_meaning(meaning) && !g_hash_table_contains(search.host->functions, name))
    meaning.resembles = find_similar(host, dialect, key);
  return meaning;
}

static bool load_plugin(void *host, const char *name, const char *requirement, GError **error) {
  const Plugin *plugin = host_load(host, name, error);
  g_autoptr(GError) malformed = NULL;
  if (!plugin || version_meets(plugin->about.version, requirement, &malformed))
    return plugin;
  if (malformed)
    return fail(error, malformed->code, "%s", malformed->message);
  const char *version = plugin->about.version;
  return fail(error, ERROR_PLUGIN, "this file needs %s %s, but %s %s%s", name, requirement,
              plugin->path ? plugin->path : "the built-in one",
              version ? "is version " : "has no version", version ? version : "");
}

Vocabulary host_vocabulary(Host *host) { return (Vocabulary){host, load_plugin, find_function}; }
