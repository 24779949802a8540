#include "core/guests/configs.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/text.h"
#include "core/state/state.h"
#include "db/messages.h"

static const char *const config_types[] = {
    "OS::Heat::SoftwareConfig", "OS::Heat::StructuredConfig", "OS::Heat::SoftwareComponent",
    "OS::Heat::CloudConfig",    "OS::Heat::MultipartMime",    NULL};

/* Takes `defaults`. */
static Value *with_defaults(Value *defaults, const Value *given) {
  g_auto(Builder) fields = {0};
  for (size_t i = 0; i < defaults->length; i++) {
    const Value *own = value_lookup(given, value_key(defaults, i));
    builder_put(&fields, value_key(defaults, i),
                value_ref(value_is_absent(own) ? value_item(defaults, i) : own));
  }
  value_unref(defaults);
  return builder_map(&fields);
}

static Value *complete_variable(const Value *given) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "type", value_string("String"));
  builder_extend(&fields, given);
  return builder_map(&fields);
}

Value *config_complete(const Value *given, const Value *id, int64_t created_at) {
  g_autoptr(Value) config =
      with_defaults(value_map_of("name", value_ref(id), "group", value_string("Heat::Ungrouped"),
                                 "config", NULL, "inputs", value_empty_list(), "outputs",
                                 value_empty_list(), "options", value_empty_map(), NULL),
                    given);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_ref(id));
  builder_extend(&fields, config);
  builder_set(&fields, "inputs", value_with_each(value_get(config, "inputs"), complete_variable));
  builder_set(&fields, "outputs", value_with_each(value_get(config, "outputs"), complete_variable));
  builder_set(&fields, "creation_time", text_time(created_at));
  return builder_map(&fields);
}

static void add_config_of_row(void *data, void *configs) {
  const ResourceRow *row = data;
  const Value *parts = value_get(row->attributes, "configs");
  if (text_index(config_types, row->implementation) < 0 || !row->physical_id)
    return;
  g_auto(Builder) fields = {0};
  builder_extend(&fields, row->properties);
  builder_set(&fields, "name", value_ref(row->name));
  builder_set(&fields, "config",
              parts ? value_map_of("configs", value_ref(parts), NULL)
                    : value_ref(value_get(row->attributes, "config")));
  if (parts)
    builder_set(&fields, "group", value_string("component"));
  g_autoptr(Value) given = builder_map(&fields);
  builder_add(configs, config_complete(given, row->physical_id, row->created_at));
}

Value *config_find(Store *store, const Value *given_id, GError **error) {
  g_autoptr(Value) id = value_with_secrecy(given_id, false);
  g_autoptr(Value) stored =
      store_find_messages(store, (MessageKey){MESSAGE_CONFIG, 0, value_text(id), NULL}, error);
  g_auto(Builder) found = {0};
  if (value_count(stored))
    return value_ref(value_item(stored, 0));
  if (!stored ||
      !store_each(store, QUERY_RESOURCES_WITH_ID, 0, id, add_config_of_row, &found, error))
    return NULL;
  g_autofree char *shown = text_describe(given_id);
  return found.count ? value_ref(builder_parts(&found)[0])
                     : fail_null(error, ERROR_NOT_FOUND, "there is no software config %s", shown);
}

Value *config_list(Store *store, GError **error) {
  g_autoptr(Value) stored = store_find_messages(store, (MessageKey){.kind = MESSAGE_CONFIG}, error);
  g_auto(Builder) configs = {0};
  for (size_t i = 0; i < value_count(stored); i++)
    builder_add(&configs, value_ref(value_item(stored, i)));
  for (const char *const *name = config_types; stored && *name; name++) {
    g_autoptr(Value) type = value_string(*name);
    if (!store_each(store, QUERY_RESOURCES_OF_TYPE, 0, type, add_config_of_row, &configs, error))
      return NULL;
  }
  return stored ? builder_list(&configs) : NULL;
}

static int compare_names(gconstpointer a, gconstpointer b, G_GNUC_UNUSED gpointer data) {
  g_autoptr(Value) first = text_plain(value_get(*(Value *const *)a, "name"));
  g_autoptr(Value) second = text_plain(value_get(*(Value *const *)b, "name"));
  return strcmp(value_text(first), value_text(second));
}

Value *config_list_deployed(Store *store, const char *server_id, GError **error) {
  g_autoptr(Value) deployments = store_find_messages(
      store, (MessageKey){MESSAGE_DEPLOYMENT, ANY_SUBJECT, NULL, server_id}, error);
  g_auto(Builder) configs = {0};
  for (size_t i = 0; i < value_count(deployments); i++)
    if (value_get(value_get(value_item(deployments, i), "config"), "name"))
      builder_add(&configs, value_ref(value_get(value_item(deployments, i), "config")));
  g_qsort_with_data(builder_parts(&configs), (gint)configs.count, sizeof(Value *), compare_names,
                    NULL);
  return deployments ? builder_list(&configs) : NULL;
}

Value *guest_metadata(Store *store, const ResourceRow *row, GError **error) {
  const Value *own = instance_metadata(row);
  const Value *collection = value_get(row->guest, "collection");
  if (value_is_absent(collection))
    return value_ref(own);
  Value *deployments = value_is(row->physical_id, VALUE_STRING)
                           ? config_list_deployed(store, value_text(row->physical_id), error)
                           : value_empty_list();
  if (!deployments)
    return NULL;
  g_auto(Builder) settings = {0};
  g_auto(Builder) fields = {0};
  if (value_is(value_get(own, "os-collect-config"), VALUE_MAP))
    builder_extend(&settings, value_get(own, "os-collect-config"));
  builder_extend(&settings, collection);
  builder_extend(&fields, own);
  builder_set(&fields, "deployments", deployments);
  builder_set(&fields, "os-collect-config", builder_map(&settings));
  return builder_map(&fields);
}

bool guest_find_server(Store *store, const Value *server_id, ResourceRow *row, GError **error) {
  g_autoptr(Value) id = value_with_secrecy(server_id, false);
  g_autoptr(GArray) rows = rows_new(TABLE_RESOURCES);
  if (!store_each(store, QUERY_OTHER_HOLDERS, 0, id, rows_take, rows, error))
    return false;
  /* Another stack may name the same server with external_id. */
  for (guint i = 0; i < rows->len; i++) {
    ResourceRow *each = &g_array_index(rows, ResourceRow, i);
    if (row->guest)
      break;
    resource_row_clear(row);
    *row = *each;
    *each = (ResourceRow){0};
  }
  return true;
}
