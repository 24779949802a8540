#include "plugins/terraform/declare.h"

#include <yajl/yajl_gen.h>

static void put_text(yajl_gen out, const char *text) {
  yajl_gen_string(out, (const unsigned char *)text, strlen(text));
}

static void put_flag(yajl_gen out, const char *key, bool is_set) {
  if (is_set) {
    put_text(out, key);
    yajl_gen_bool(out, true);
  }
}

static void open_map(yajl_gen out, const char *key) {
  put_text(out, key);
  yajl_gen_map_open(out);
}

/* On one line, and with nothing in it that YAML would refuse. */
static char *first_paragraph(const char *text) {
  GString *line = g_string_new(NULL);
  bool is_apart = false;
  for (const char *at = text; at && *at; at = g_utf8_next_char(at)) {
    gunichar letter = g_utf8_get_char(at);
    if (line->len && g_str_has_prefix(at, "\n\n"))
      break;
    if (g_unichar_isgraph(letter))
      g_string_append_unichar(g_string_append(line, is_apart && line->len ? " " : ""), letter);
    is_apart = !g_unichar_isgraph(letter);
  }
  return g_string_free(line, false);
}

static void put_description(yajl_gen out, const char *description) {
  g_autofree char *line = first_paragraph(description);
  if (*line) {
    put_text(out, "description");
    put_text(out, line);
  }
}

static void put_in_place(yajl_gen out) {
  put_text(out, "update");
  put_text(out, "in_place");
}

static void put_length(yajl_gen out, const Shape *shape) {
  if (!shape->element || (!shape->min_items && !shape->max_items))
    return;
  put_text(out, "constraints");
  yajl_gen_array_open(out);
  yajl_gen_map_open(out);
  open_map(out, "length");
  put_text(out, "min");
  yajl_gen_integer(out, shape->min_items);
  if (shape->max_items) {
    put_text(out, "max");
    yajl_gen_integer(out, shape->max_items);
  }
  yajl_gen_map_close(out);
  yajl_gen_map_close(out);
  yajl_gen_array_close(out);
}

static void put_members(yajl_gen out, const Shape *object, bool is_in_place);

static void put_declaration(yajl_gen out, const char *name, const Shape *shape, bool is_in_place) {
  static const char *const types[] = {
      [SHAPE_STRING] = "string", [SHAPE_NUMBER] = "number", [SHAPE_BOOL] = "boolean",
      [SHAPE_DYNAMIC] = "any",   [SHAPE_LIST] = "list",     [SHAPE_SET] = "list",
      [SHAPE_MAP] = "map",       [SHAPE_OBJECT] = "map",    [SHAPE_TUPLE] = "list"};
  open_map(out, name);
  put_text(out, "type");
  put_text(out, types[shape->kind]);
  if (is_in_place)
    put_in_place(out);
  put_flag(out, "required", shape->required);
  put_flag(out, "secret", shape->sensitive);
  put_flag(out, "as_written", true); /* to a provider, null is not the same as empty */
  put_description(out, shape->description);
  put_length(out, shape);
  if (shape->kind == SHAPE_LIST || shape->kind == SHAPE_SET)
    put_declaration(out, "items", shape->element, false);
  if (shape->kind == SHAPE_OBJECT) {
    open_map(out, "fields");
    put_members(out, shape, false);
    yajl_gen_map_close(out);
  }
  yajl_gen_map_close(out);
}

static void put_members(yajl_gen out, const Shape *object, bool is_in_place) {
  for (size_t i = 0; i < shape_count(object); i++)
    if (shape_is_settable(shape_at(object, i)))
      put_declaration(out, shape_at(object, i)->name, shape_at(object, i), is_in_place);
}

static void put_settings_property(yajl_gen out, const Type *type) {
  g_autofree char *description = g_strdup_printf(
      "The get_resource of a %s; by default, of the nearest one up the tree.", type->api.provider);
  open_map(out, SETTINGS_PROPERTY);
  put_in_place(out);
  put_description(out, description);
  yajl_gen_map_close(out);
}

static void put_attributes(yajl_gen out, const Shape *object) {
  open_map(out, "attributes");
  for (size_t i = 0; i < shape_count(object); i++) {
    const Shape *member = shape_at(object, i);
    open_map(out, member->name);
    put_flag(out, "secret", member->sensitive);
    put_description(out, shape_is_settable(member) ? NULL : member->description);
    yajl_gen_map_close(out);
  }
  yajl_gen_map_close(out);
}

char *declare_schema(const Type *type) {
  yajl_gen out = yajl_gen_alloc(NULL);
  yajl_gen_map_open(out);
  open_map(out, "properties");
  put_members(out, type->shape, type->role != ROLE_RESOURCE);
  if (type->role != ROLE_SETTINGS)
    put_settings_property(out, type);
  yajl_gen_map_close(out);
  if (type->role != ROLE_SETTINGS)
    put_attributes(out, type->shape);
  yajl_gen_map_close(out);

  const unsigned char *text;
  size_t size;
  yajl_gen_get_buf(out, &text, &size);
  char *schema = g_strndup((const char *)text, size);
  yajl_gen_free(out);
  return schema;
}

char *declare_summary(const Type *type) {
  static const char *const roles[] = {[ROLE_RESOURCE] = "A resource",
                                      [ROLE_DATA_SOURCE] = "A data source",
                                      [ROLE_SETTINGS] = "The settings"};
  g_autofree char *own = first_paragraph(type->shape->description);
  return *own ? g_steal_pointer(&own)
              : g_strdup_printf("%s of the provider %s", roles[type->role], type->provider->name);
}
