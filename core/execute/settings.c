#include "core/execute/settings.h"

#include "core/plan/goal.h"

/* The items of an entry of `newer_settings`. */
enum { PROVIDER_TYPE, OLD_SETTINGS, NEW_SETTINGS };

void settings_remember(const Instance *provider, ResourceRow *next) {
  const Value *old = provider->row.reference;
  const Value *former = provider->row.former_references;
  if (!old || value_equal(old, next->reference, LIKENESS_TYPED))
    return;
  g_auto(Builder) references = {0};
  for (size_t i = 0; i < value_count(former); i++)
    if (!value_equal(value_item(former, i), next->reference, LIKENESS_TYPED))
      builder_add(&references, value_ref(value_item(former, i)));
  builder_add(&references, value_ref(old));
  value_replace(&next->former_references, builder_list(&references));
}

static void add_entry(Builder *entries, const ResourceRow *provider, const Value *old) {
  builder_add(entries, value_list((Value *[]){value_ref(provider->implementation), value_ref(old),
                                              value_ref(provider->reference)},
                                  NEW_SETTINGS + 1));
}

static void add_changes(Instance *instance, void *entries) {
  const ResourceRow *row = &instance->row;
  for (size_t i = 0; i < value_count(row->former_references); i++)
    if (row->reference && !value_has_unknown(row->reference))
      add_entry(entries, row, value_item(row->former_references, i));
}

/* If another provider still has the old settings, resources that were made with them keep them. */
static void add_unchanged(Instance *instance, void *data) {
  Builder *entries = data;
  const ResourceRow *row = &instance->row;
  for (size_t i = 0, count = row->reference ? entries->count : 0; i < count; i++) {
    const Value *entry = builder_parts(entries)[i];
    if (value_string_equal(value_item(entry, PROVIDER_TYPE), row->implementation) &&
        value_equal(value_item(entry, OLD_SETTINGS), row->reference, LIKENESS_TYPED)) {
      add_entry(entries, row, row->reference);
      return;
    }
  }
}

void executor_find_settings(Executor *executor) {
  g_auto(Builder) entries = {0};
  stack_foreach(executor->journal->root, add_changes, &entries);
  if (entries.count)
    stack_foreach(executor->journal->root, add_unchanged, &entries);
  value_replace(&executor->newer_settings, builder_list(&entries));
}

/* NULL if there is no entry. If entries disagree, the stored settings are kept. */
static const Value *look_up(const Value *entries, const char *provider, const Value *stored) {
  const Value *found = NULL;
  for (size_t i = 0; i < value_count(entries); i++) {
    const Value *entry = value_item(entries, i);
    if (!value_is_text(value_item(entry, PROVIDER_TYPE), provider) ||
        !value_equal(value_item(entry, OLD_SETTINGS), stored, LIKENESS_TYPED))
      continue;
    if (found && !value_equal(found, value_item(entry, NEW_SETTINGS), LIKENESS_TYPED))
      return stored;
    found = value_item(entry, NEW_SETTINGS);
  }
  return found;
}

const Value *executor_newer_settings(const Executor *executor, const Type *type,
                                     const ResourceRow *row) {
  const char *provider = type->api.provider;
  const Value *stored = provider ? value_get(row->properties, PROVIDER_PROPERTY) : NULL;
  if (!stored)
    return NULL;
  const Value *newest = look_up(executor->config.previewed_settings, provider, stored);
  newest = newest ? newest : look_up(executor->newer_settings, provider, stored);
  return value_equal(newest, stored, LIKENESS_TYPED) ? NULL : newest;
}

Value *with_settings(const Value *properties, const Value *settings) {
  if (!settings)
    return value_ref(properties);
  g_autoptr(Value) key = value_string(PROVIDER_PROPERTY);
  return value_map_with(properties, key, value_ref(settings));
}
