/* OS::Heat::MultipartMime. */
#include "plugins/common/mime.h"
#include "plugins/heat/types.h"

/* A part's filename and subtype go into MIME headers, where a line break would inject another. */
static void check_multipart(HearthCall *call) {
  static const char *const keys[] = {"filename", "subtype"};
  const HearthValue *parts = property(call, "parts");
  for (size_t i = 0; i < heat_host->count(call, parts); i++)
    for (size_t j = 0; j < G_N_ELEMENTS(keys); j++) {
      const HearthValue *value = heat_host->get(call, heat_host->item(call, parts, i), keys[j]);
      size_t length;
      const char *text = heat_host->string(call, value, &length);
      if (!text || strcspn(text, "\r\n") == length)
        continue;
      heat_host->blame(call, value);
      heat_host->fail(call, "a part's filename or subtype cannot hold a line break or a NUL");
    }
}

/* Heat falls back on the file's name without its extension. */
static char *subtype_of(const char *subtype, const char *filename) {
  if (*subtype || !*filename || !g_str_is_ascii(filename))
    return g_strdup(*subtype ? subtype : "plain");
  const char *name = strrchr(filename, '/') ? strrchr(filename, '/') + 1 : filename;
  const char *dot = strrchr(name + strspn(name, "."), '.');
  return dot ? g_strndup(filename, dot - filename) : g_strdup(filename);
}

/* The part's own text, or that of the config whose id it is. */
static const char *text_of_part(HearthCall *call, const HearthValue *part, size_t *length) {
  const HearthValue *config = heat_host->get(call, part, "config");
  const HearthValue *found = heat_host->find(call, config);
  const char *text =
      heat_host->string(call, found ? heat_host->get(call, found, "config") : config, length);
  if (!text)
    heat_host->fail(call, "a part names a config that holds no text");
  else if (!found && g_uuid_string_is_valid(text))
    heat_host->warn(call, "no config in this tree has the id %s, so it is taken as text", text);
  return text;
}

static void create_multipart(HearthCall *call) {
  const HearthValue *wanted = property(call, "parts");
  g_autoptr(GArray) parts = mime_parts_new();
  uint64_t bytes = 0;
  for (size_t i = 0; i < heat_host->count(call, wanted); i++) {
    const HearthValue *item = heat_host->item(call, wanted, i);
    size_t length;
    const char *text = text_of_part(call, item, &length);
    if (!heat_host->spend(call, 0, bytes += length))
      return;
    if (g_str_equal(text_at(call, item, "type"), "text")) {
      const char *filename = text_at(call, item, "filename");
      MimePart part = {.subtype = subtype_of(text_at(call, item, "subtype"), filename),
                       .filename = g_strdup(filename),
                       .body = g_string_new_len(text, (gssize)length)};
      g_array_append_val(parts, part);
    } else if (!mime_read(parts, text, length)) {
      heat_host->warn(call, "parts[%zu] is not a multipart message, so it is left out", i);
    }
  }
  g_autoptr(GString) message = mime_write(parts);
  set_attribute(call, "config", heat_host->make_string(call, message->str, message->len));
}

const HearthType multipart_mime_type = {
    .size = sizeof multipart_mime_type,
    .nature = HEARTH_GENERATING,
    .flags = HEARTH_TYPE_REPLACE_FAILED | HEARTH_TYPE_FINDABLE,
    .name = "OS::Heat::MultipartMime",
    .summary = "Joins configs and texts into one MIME message, as cloud-init reads it",
    .schema = "properties:\n"
              "  parts:\n"
              "    type: list\n"
              "    default: []\n"
              "    items:\n"
              "      fields:\n"
              "        config:\n"
              "          description: Text, or the id of a config resource.\n"
              "          type: string\n"
              "          required: true\n"
              "        filename: {type: string}\n"
              "        subtype: {type: string}\n"
              "        type:\n"
              "          description: A multipart config is taken apart, and its parts are added.\n"
              "          type: string\n"
              "          default: text\n"
              "          constraints: [{allowed_values: [text, multipart]}]\n" CONFIG_GROUP
                  CONFIG_ATTRIBUTE,
    .check = check_multipart,
    .create = create_multipart,
};
