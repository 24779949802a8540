#include "plugins/terraform/json.h"

#include "plugins/terraform/number.h"

static void append_json_string(GString *out, msgpack_object_str text) {
  g_string_append_c(out, '"');
  for (size_t i = 0; i < text.size; i++) {
    guchar byte = text.ptr[i];
    if (byte < ' ' || byte == '"' || byte == '\\')
      g_string_append_printf(out, "\\u%04x", byte);
    else
      g_string_append_c(out, byte);
  }
  g_string_append_c(out, '"');
}

static void append_json(GString *out, Object object);

static void append_json_entries(GString *out, Object container) {
  Object type = object_item(container, 0);
  if (object_is_array(container) && type.type == MSGPACK_OBJECT_BIN) {
    g_string_append_printf(out, "{\"type\":%.*s,\"value\":", (int)type.via.bin.size,
                           type.via.bin.ptr);
    append_json(out, object_item(container, 1));
    g_string_append_c(out, '}');
    return;
  }
  g_string_append_c(out, object_is_map(container) ? '{' : '[');
  for (size_t i = 0; i < object_count(container); i++) {
    g_string_append(out, i ? "," : "");
    if (object_is_map(container)) {
      append_json(out, object_key(container, i));
      g_string_append_c(out, ':');
    }
    append_json(out, object_item(container, i));
  }
  g_string_append_c(out, object_is_map(container) ? '}' : ']');
}

/* A number that no double holds is stored as text and stays text, which providers take too. */
static void append_json(GString *out, Object object) {
  g_autofree char *digits = number_text(object);
  if (object_is_map(object) || object_is_array(object))
    append_json_entries(out, object);
  else if (object.type == MSGPACK_OBJECT_STR)
    append_json_string(out, object.via.str);
  else if (object.type == MSGPACK_OBJECT_BOOLEAN)
    g_string_append(out, object.via.boolean ? "true" : "false");
  else
    g_string_append(out, digits ? digits : "null");
}

GBytes *object_to_json(Object object) {
  GString *out = g_string_new(NULL);
  append_json(out, object);
  return g_string_free_to_bytes(out);
}
