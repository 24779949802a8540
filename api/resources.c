/* The routes that read resources. */
#include "api/handlers.h"

#include "api/listing.h"
#include "api/shapes.h"
#include "core/eval/attributes.h"
#include "core/guests/configs.h"
#include "core/inspect/unreached.h"

/* `further` lists the attributes of with_attr. As in Heat, an unavailable one is null. */
static void add_details(Builder *fields, Instance *instance, const Value *further) {
  g_autoptr(Value) usual = instance_attribute(instance, value_empty_list(), AS_STORED, NULL);
  g_auto(Builder) entries = {0};
  builder_extend(&entries, usual);
  for (size_t i = 0; i < value_count(further); i++) {
    g_autoptr(Value) path = value_list((Value *[]){value_ref(value_item(further, i))}, 1);
    builder_set(&entries, value_text(value_item(further, i)),
                instance_attribute(instance, path, AS_STORED, NULL));
  }
  g_autoptr(Value) attributes = builder_map(&entries);
  builder_set(fields, "description", value_string(""));
  builder_set(fields, "attributes", without_unknowns(attributes));
}

/* As in Heat, this is the row's id, which no reply shows. */
static bool has_wanted_id(const Exchange *exchange, const Instance *instance) {
  static const Filter filters[] = {{"id", "id", MATCH_WHOLE}, {0}};
  g_autoptr(Value) item = value_map_of("id", value_integer(instance->row.id), NULL);
  return listing_admits(exchange, filters, item);
}

static void add_if_admitted(Builder *list, const Exchange *exchange, Builder *fields) {
  static const Filter filters[] = {
      {"name", "resource_name", MATCH_WHOLE},
      {"type", "resource_type", MATCH_PART},
      {"status", "resource_status", MATCH_STATUS},
      {"action", "resource_status", MATCH_ACTION},
      {"physical_resource_id", "physical_resource_id", MATCH_WHOLE},
      {0},
  };
  g_autoptr(Value) item = builder_map(fields);
  if (listing_admits(exchange, filters, item))
    builder_add(list, g_steal_pointer(&item));
}

static void shape_unreached(Builder *fields, const Exchange *exchange, Stack *stack,
                            const Value *name, const Value *type, bool in_detail) {
  Instance stand_in = {.row = {.name = (Value *)name,
                               .type = (Value *)type,
                               .created_at = stack_health(&exchange->view, stack).created_at},
                       .stack = stack};
  shape_resource(fields, exchange, &stand_in, value_empty_list());
  builder_set(fields, "resource_status", value_string("INIT_COMPLETE"));
  builder_set(fields, "resource_status_reason", value_string(""));
  if (in_detail) {
    builder_set(fields, "description", value_string(""));
    builder_set(fields, "attributes", value_empty_map());
  }
}

static bool add_resources(Builder *list, const Exchange *exchange, Stack *stack, uint64_t depth,
                          bool in_detail, GError **error) {
  g_autoptr(Value) dependents = dependents_in(stack);
  g_autoptr(Value) unreached = stack_view_unreached(&exchange->view, stack, error);
  if (!unreached)
    return false;
  g_auto(Builder) fields = {0};
  for (guint i = 0; i < dependents->length; i++) {
    Instance *instance = stack_instance(stack, i);
    if (instance->row.retired || !has_wanted_id(exchange, instance))
      continue;
    shape_resource(&fields, exchange, instance, value_item(dependents, i));
    if (in_detail)
      add_details(&fields, instance, NULL);
    add_if_admitted(list, exchange, &fields);
  }
  for (size_t i = 0; i < unreached->length && !query_get(exchange, "id"); i++) {
    shape_unreached(&fields, exchange, stack, value_key(unreached, i), value_item(unreached, i),
                    in_detail);
    add_if_admitted(list, exchange, &fields);
  }
  for (guint i = 0; depth && i < dependents->length; i++) {
    Stack *child = stack_instance(stack, i)->child;
    if (child && !add_resources(list, exchange, child, depth - 1, in_detail, error))
      return false;
  }
  return true;
}

bool list_resources(Exchange *exchange, GError **error) {
  uint64_t depth = 0;
  bool in_detail = false;
  if (!query_count(exchange, "nested_depth", &depth, error) ||
      !query_flag(exchange, "with_detail", &in_detail, error) ||
      !stack_view_read(&exchange->view, depth, error))
    return false;
  g_auto(Builder) list = {0};
  return add_resources(&list, exchange, exchange->view.stack, depth, in_detail, error) &&
         reply_with(exchange, "resources", builder_list(&list));
}

static bool show_unreached(Exchange *exchange, const Value *type) {
  g_autoptr(Value) name = value_string(exchange->names[0]);
  g_auto(Builder) fields = {0};
  shape_unreached(&fields, exchange, exchange->view.stack, name, type, true);
  return reply_with(exchange, "resource", builder_map(&fields));
}

bool show_resource(Exchange *exchange, GError **error) {
  Instance *instance = NULL;
  g_autoptr(Value) type = NULL;
  if (!exchange_find_any_resource(exchange, &instance, &type, error))
    return false;
  if (!instance)
    return show_unreached(exchange, type);
  g_autoptr(Value) dependents = instance_open_child(instance, error)
                                    ? stack_view_dependents(&exchange->view, instance, error)
                                    : NULL;
  if (!dependents)
    return false;
  g_auto(Builder) fields = {0};
  shape_resource(&fields, exchange, instance, dependents);
  add_details(&fields, instance, value_get(exchange->query, "with_attr"));
  return reply_with(exchange, "resource", builder_map(&fields));
}

bool show_metadata(Exchange *exchange, GError **error) {
  Instance *instance = NULL;
  g_autoptr(Value) type = NULL;
  return exchange_find_any_resource(exchange, &instance, &type, error) &&
         reply_with(exchange, "metadata",
                    instance ? guest_metadata(exchange->engine->store, &instance->row, error)
                             : value_empty_map());
}
