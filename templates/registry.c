#include "templates/registry.h"

#include "base/builder.h"
#include "base/text.h"
#include "templates/heat_names.h"
#include "templates/input.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define RESTRICTED "restricted_actions"
#define HOOKS "hooks"

const char *const hook_names[] = {
    "",  "pre-create", "pre-update", "pre-delete", "post-create", "post-update", "post-delete",
    NULL};

enum { MOST_ALIASES = 64 }; /* followed for one type, which ends any loop */

bool is_template_path(const char *path) {
  return g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".template");
}

bool is_template_name(const Value *type) {
  return value_is(type, VALUE_STRING) && is_template_path(value_text(type));
}

static bool is_wildcard(const Value *name) { return g_str_has_suffix(value_text(name), "*"); }

typedef struct {
  Source *source;
  const EnvironmentContext *context;
} Reader;

static Value *refuse(const Reader *reader, const Value *node, const char *why) {
  diagnostics_error(reader->context->diagnostics, PROBLEM_ENVIRONMENT,
                    (Place){reader->source, node}, "%s", why);
  return NULL;
}

/* One word, or a list of them. */
static Value *read_words(const Reader *reader, const Value *words, const char *const *known,
                         const char *complaint) {
  Value *held = value_ref(words);
  g_autoptr(Value) list = words->kind == VALUE_LIST ? held : value_list(&held, 1);
  for (size_t i = 0; i < list->length; i++)
    if (text_index(known, value_item(list, i)) < 0)
      return refuse(reader, value_item(list, i), complaint);
  return g_steal_pointer(&list);
}

static Value *read_entries(const Reader *reader, const char *from, const Value *entries);

/* NULL leaves the entry out. */
static Value *read_entry(const Reader *reader, const char *from, const Value *key,
                         const Value *target) {
  if (value_is_text(key, "base_url") || target->kind == VALUE_NULL)
    return NULL;
  if (value_is_text(key, HOOKS))
    return read_words(
        reader, target, &hook_names[HOOK_PRE_CREATE],
        "a hook is pre-create, pre-update, pre-delete, post-create, post-update or post-delete");
  if (value_is_text(key, RESTRICTED))
    return read_words(reader, target, (const char *const[]){"update", "replace", NULL},
                      "a restricted action is update or replace");
  if (target->kind == VALUE_MAP)
    return read_entries(reader, from, target);
  if (target->kind != VALUE_STRING)
    return refuse(reader, target,
                  "the registry maps a type to another type or to a template's path");
  /* Heat's client treats a name without "::" as a file, while its server treats it as a type. */
  bool may_be_type =
      !registry_is_path(target) && (path_is_in_request(from) || strstr(value_text(target), "::"));
  if (may_be_type && !is_template_name(target))
    return value_ref(target);

  const EnvironmentContext *context = reader->context;
  const char *path = context->gather(context->data, from, (Place){reader->source, target});
  if (path && !is_template_name(target)) {
    diagnostics_warn(context->diagnostics, PROBLEM_ENVIRONMENT, (Place){reader->source, target},
                     "as in Heat, only a file whose name ends in .yaml or .template is a type");
    return NULL;
  }
  if (path && is_wildcard(key))
    diagnostics_warn(context->diagnostics, PROBLEM_ENVIRONMENT, (Place){reader->source, key},
                     "as in Heat, a wildcard that is mapped to a template matches no type");
  return path ? value_string(path) : NULL;
}

static Value *read_entries(const Reader *reader, const char *from, const Value *entries) {
  const Value *base_url = value_get(entries, "base_url");
  g_autofree char *base = NULL;
  if (base_url && !path_is_in_request(from)) { /* a client has applied it already */
    if (base_url->kind == VALUE_STRING && g_str_has_prefix(value_text(base_url), "file:///"))
      from = base = g_strconcat(value_text(base_url) + strlen("file://"), "/.", NULL);
    else
      refuse(reader, base_url, "base_url must be a file:/// URL");
  }
  g_auto(Builder) read = {0};
  for (size_t i = 0; i < entries->length; i++) {
    Value *target = read_entry(reader, from, value_key(entries, i), value_item(entries, i));
    if (target)
      builder_put(&read, value_key(entries, i), target);
  }
  return builder_map(&read);
}

static int compare_names(const void *a, const void *b) {
  return strcmp(value_text(*(Value *const *)a), value_text(*(Value *const *)b));
}

void registry_add(Environment *environment, const char *path, Place section,
                  const EnvironmentContext *context) {
  g_autoptr(Value) added = read_entries(&(Reader){section.source, context}, path, section.node);
  g_auto(Builder) parts = {0};
  builder_extend(&parts, environment->types);
  builder_extend(&parts, added);
  Value *types = builder_map(&parts);
  value_replace(&environment->types, types);

  /* As in Heat, a later file's `resources` takes the place of an earlier one's. */
  if (value_is(value_get(added, "resources"), VALUE_MAP))
    value_replace(&environment->resources, value_ref(value_get(added, "resources")));

  for (size_t i = 0; i < types->length; i++) {
    const Value *target = value_item(types, i);
    if (is_wildcard(value_key(types, i)) && target->kind == VALUE_STRING &&
        !registry_is_path(target))
      builder_add(&parts, value_ref(value_key(types, i)));
  }
  if (parts.count)
    qsort(builder_parts(&parts), parts.count, sizeof(Value *), compare_names);
  value_replace(&environment->wildcards, builder_list(&parts));
}

Registry registry_root(const Environment *environment) {
  return (Registry){.environment = environment, .resources = value_ref(environment->resources)};
}

static bool name_matches(const Value *pattern, const Value *name) {
  return !fnmatch(value_text(pattern), value_text(name), FNM_NOESCAPE);
}

static void add_entries(Builder *entries, const Value *map) {
  if (value_is(map, VALUE_MAP))
    builder_extend(entries, map);
}

Registry registry_nested(const Registry *outer, const Value *resource, const Value *entry) {
  g_auto(Builder) entries = {0};
  for (size_t i = 0; i < outer->resources->length; i++)
    if (name_matches(value_key(outer->resources, i), resource))
      add_entries(&entries, value_item(outer->resources, i));
  add_entries(&entries, value_lookup(outer->resources, resource));
  return (Registry){outer->environment, outer, entry,
                    entries.count ? builder_map(&entries) : value_empty_map()};
}

void registry_clear(Registry *registry) { value_replace(&registry->resources, NULL); }

typedef struct {
  const Registry *registry;
  const TypeQuery *query;
  int aliases_left;
} Search;

static Value *resolve(Search *search, const Value *type);

static Value *follow(Search *search, const Value *target) {
  if (!value_is(target, VALUE_STRING))
    return NULL;
  if (!registry_is_path(target))
    return search->aliases_left-- > 0 ? resolve(search, target) : NULL;
  for (const Registry *level = search->registry; level; level = level->outer)
    if (level->own_entry == target)
      return NULL;
  return target == search->query->skipped ? NULL : value_ref(target);
}

static Value *follow_wildcard(Search *search, const Value *pattern, const Value *type) {
  const Value *target = value_lookup(search->registry->environment->types, pattern);
  size_t stem = pattern->length - 1;
  if (strncmp(value_text(pattern), value_text(type), stem) != 0 || value_string_equal(target, type))
    return NULL;
  if (!is_wildcard(target))
    return follow(search, target);
  g_autoptr(Value) renamed = value_string_take(g_strdup_printf(
      "%.*s%s", (int)target->length - 1, value_text(target), value_text(type) + stem));
  return follow(search, renamed);
}

static Value *follow_alias(Search *search, const Value *type) {
  char *name = heat_alias(value_text(type));
  g_autoptr(Value) newer = name ? value_string_take(name) : NULL;
  return follow(search, newer);
}

/* Tries the entry for this resource, then the exact and wildcard entries in name order, then the
 * type itself, then its alias. */
static Value *resolve(Search *search, const Value *type) {
  const Environment *environment = search->registry->environment;
  const Value *own = value_lookup(search->registry->resources, search->query->resource);
  const Value *exact = value_lookup(environment->types, type);
  Value *found = follow(search, value_lookup(own, type));
  for (size_t i = 0; !found && i < environment->wildcards->length; i++) {
    const Value *pattern = value_item(environment->wildcards, i);
    if (strcmp(value_text(type), value_text(pattern)) < 0)
      found = follow(search, g_steal_pointer(&exact));
    if (!found)
      found = follow_wildcard(search, pattern, type);
  }
  if (!found)
    found = follow(search, exact);
  if (!found && search->query->is_type(search->query->data, type))
    found = value_ref(type);
  return found ? found : follow_alias(search, type);
}

Value *registry_resolve(const Registry *registry, const Value *type, const TypeQuery *query) {
  return resolve(&(Search){registry, query, MOST_ALIASES}, type);
}

static bool lists_word(const Registry *registry, const Value *resource, const char *key,
                       const char *word) {
  for (size_t i = 0; i < registry->resources->length; i++) {
    const Value *words = value_get(value_item(registry->resources, i), key);
    for (size_t j = 0; j < value_count(words); j++)
      if (value_is_text(value_item(words, j), word) &&
          name_matches(value_key(registry->resources, i), resource))
        return true;
  }
  return false;
}

bool registry_has_hook(const Registry *registry, const Value *resource, Hook hook) {
  return lists_word(registry, resource, HOOKS, hook_names[hook]);
}

bool registry_restricts(const Registry *registry, const Value *resource, const char *action) {
  return lists_word(registry, resource, RESTRICTED, action);
}
