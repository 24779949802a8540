/* base64_encode and base64_decode, as in RFC 4648, section 4. */
#include "plugins/std/std.h"

#define ALPHABET G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/"

static const HearthValue *base64_encode(HearthCall *call, const HearthValue *argument) {
  size_t length;
  const char *text = read_string(call, argument, &length);
  if (!text || !spend_on_text(call, (length + 2) / 3 * 4))
    return NULL;
  g_autofree char *encoded = g_base64_encode((const guchar *)text, length);
  return host->make_string(call, encoded, strlen(encoded));
}

/* GLib would skip what it cannot read, and drop an unfinished group. */
static bool check_encoding(HearthCall *call, const char *text, size_t length) {
  size_t digits = 0, padding = 0;
  for (size_t i = 0; i < length; i++)
    if (text[i] == '=' && padding < 2) {
      padding++;
    } else if (text[i] && strchr(ALPHABET, text[i]) && !padding) {
      digits++;
    } else if (!g_ascii_isspace(text[i])) {
      return host->fail(call,
                        "it is not base64 at character %zu: only letters, digits, '+' and '/' are "
                        "allowed, and up to two '=' at the end",
                        i + 1);
    }
  return (digits + padding) % 4 == 0 ||
         host->fail(call, "it is not base64: it is cut short, or is not padded with '=' to a "
                          "multiple of 4 characters");
}

/* A string may hold NUL, at which GLib stops. */
static bool is_utf8(const char *bytes, size_t length) {
  const char *end = bytes + length;
  while (!g_utf8_validate_len(bytes, end - bytes, &bytes))
    if (*bytes++)
      return false;
  return true;
}

static const HearthValue *base64_decode(HearthCall *call, const HearthValue *argument) {
  size_t length;
  const char *text = read_string(call, argument, &length);
  if (!text || !check_encoding(call, text, length))
    return NULL;
  g_autofree char *decoded = (char *)g_base64_decode(text, &length);
  return is_utf8(decoded, length)
             ? host->make_string(call, decoded, length)
             : host->fail(call, "it holds binary data, and a string must be UTF-8");
}

const HearthFunction base64_encode_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "base64_encode",
    .summary = "The UTF-8 bytes of a string in base64, on one line",
    .signature = "STRING -> string",
    .example = "{base64_encode: hello}  # aGVsbG8=",
    .evaluate = base64_encode,
    .check = check_string,
};

const HearthFunction base64_decode_function = {
    .size = sizeof(HearthFunction),
    .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_PURE,
    .name = "base64_decode",
    .summary = "The string that base64 stands for; blanks and line breaks are skipped",
    .signature = "STRING -> string",
    .example = "{base64_decode: aGVsbG8=}  # hello",
    .evaluate = base64_decode,
    .check = check_string,
};
