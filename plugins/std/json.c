/* json_encode and json_decode. The host reads and writes JSON as Heat does, which is more than the
 * standard allows; these two keep to the standard. */
#include "plugins/std/std.h"

#include <math.h>
#include <yajl/yajl_parse.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool check_representable(HearthCall *call, const HearthValue *value) {
  if (host->kind(call, value) == HEARTH_FLOAT && !isfinite(host->number(call, value)))
    return reject(call, value, "a number in JSON must be finite, not %s");
  for (size_t i = 0; i < host->count(call, value); i++) {
    const HearthValue *key = host->key(call, value, i);
    if (!host->spend(call, 1, 0) || (key && !require_string_key(call, key)) ||
        !check_representable(call, host->item(call, value, i)))
      return false;
  }
  return true;
}

static const HearthValue *json_encode(HearthCall *call, const HearthValue *value) {
  if (!check_representable(call, value))
    return NULL;
  size_t length;
  const char *text = host->text(call, value, HEARTH_TEXT_JSON, &length);
  return spend_on_text(call, length) ? host->make_string(call, text, length) : NULL;
}

static void report_syntax(HearthCall *call, yajl_handle parser, const char *text, size_t offset) {
  size_t line = 1, column = 1;
  for (size_t i = 0; i < offset; i++) {
    bool starts_character = (text[i] & 0xc0) != 0x80;
    line += text[i] == '\n';
    column = text[i] == '\n' ? 1 : column + starts_character;
  }
  unsigned char *cause = yajl_get_error(parser, false, NULL, 0);
  host->fail(call, "it is not valid JSON near line %zu, column %zu: %s", line, column,
             g_strchomp((char *)cause));
  yajl_free_error(parser, cause);
}

/* The host's parser does not report the cause or the position of an error. */
static bool check_syntax(HearthCall *call, const char *text, size_t length) {
  yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
  bool ok = yajl_parse(parser, (const unsigned char *)text, length) == yajl_status_ok;
  size_t offset = ok ? length : MIN(length, yajl_get_bytes_consumed(parser));
  ok = ok && yajl_complete_parse(parser) == yajl_status_ok;
  if (!ok)
    report_syntax(call, parser, text, offset);
  yajl_free(parser);
  return ok;
}

static const HearthValue *json_decode(HearthCall *call, const HearthValue *argument) {
  size_t length;
  const char *text = read_string(call, argument, &length);
  if (text && g_str_has_prefix(text, BYTE_ORDER_MARK)) {
    text += strlen(BYTE_ORDER_MARK);
    length -= strlen(BYTE_ORDER_MARK);
  }
  if (!text || !check_syntax(call, text, length))
    return NULL;
  const HearthValue *value = host->parse_json(call, text, length);
  if (!value)
    return host->fail(call, "it is nested deeper than --max-depth allows, or has a \\u escape that "
                            "is half of a surrogate pair");
  return check_representable(call, value) ? value : NULL;
}

const HearthFunction json_encode_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "json_encode",
    .summary = "A value as JSON, on one line, in ASCII and with sorted keys",
    .signature = "VALUE -> string",
    .example = "{json_encode: {ports: [80, 443]}}  # '{\"ports\": [80, 443]}'",
    .evaluate = json_encode,
};

const HearthFunction json_decode_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "json_decode",
    .summary = "The value that a JSON text stands for",
    .signature = "STRING -> any",
    .example = "{json_decode: '{\"ports\": [80, 443]}'}  # {ports: [80, 443]}",
    .evaluate = json_decode,
    .check = check_string,
};
