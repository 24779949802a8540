#include "db/codec.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/json.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

enum { LARGE_WEIGHT = 2048 };

typedef void Encoder(const Codec *codec, GString *out, const Value *value);

static void encode_key(GString *out, const Value *key) {
  size_t start = out->len;
  json_append_string(out, value_text(key), key->length, JSON_COMPACT);
  if (value_text(key)[0] == '$')
    g_string_insert_c(out, (gssize)start + 1, '$');
  g_string_append_c(out, ':');
}

static void encode_container(const Codec *codec, GString *out, const Value *container,
                             Encoder *encode_part) {
  bool is_map = container->kind == VALUE_MAP;
  g_string_append_c(out, is_map ? '{' : '[');
  for (size_t i = 0; i < container->length; i++) {
    if (i)
      g_string_append_c(out, ',');
    if (is_map)
      encode_key(out, value_key(container, i));
    encode_part(codec, out, value_item(container, i));
  }
  g_string_append_c(out, is_map ? '}' : ']');
}

static void encode_content(const Codec *codec, GString *out, const Value *value) {
  if (value_is_container(value)) {
    encode_container(codec, out, value, value_is_secret(value) ? encode_content : codec_encode);
  } else if (value->kind == VALUE_FLOAT && !isfinite(value->as.real)) {
    g_string_append(out, "{\"$float\":\"");
    number_append(out, value);
    g_string_append(out, "\"}");
  } else {
    json_append(out, value, JSON_COMPACT);
  }
}

void codec_seal(const Codec *codec, GString *out, size_t start) {
  if (!codec->cipher)
    return;
  g_autoptr(GBytes) sealed = cipher_seal(codec->cipher, out->str + start, out->len - start);
  g_autofree char *base64 =
      g_base64_encode(g_bytes_get_data(sealed, NULL), g_bytes_get_size(sealed));
  g_string_truncate(out, start);
  g_string_append_printf(out, "{\"$sealed\":\"%s\"}", base64);
}

void codec_encode(const Codec *codec, GString *out, const Value *value) {
  size_t start = out->len;
  if (value_is_secret(value))
    g_string_append(out, "{\"$secret\":");
  encode_content(codec, out, value);
  if (value_is_secret(value)) {
    g_string_append_c(out, '}');
    codec_seal(codec, out, start);
  }
}

static void encode_by_size(const Codec *codec, GString *out, const Value *value) {
  if (value_weight(value) < LARGE_WEIGHT)
    codec_encode(codec, out, value);
  else
    g_string_append_printf(out, "{\"$blob\":\"%s\"}", codec->put(codec->data, value));
}

void codec_encode_large(const Codec *codec, GString *out, const Value *value) {
  if (value->kind == VALUE_MAP && !value_is_secret(value))
    encode_container(codec, out, value, encode_by_size);
  else
    encode_by_size(codec, out, value);
}

static Value *unseal(const Codec *codec, const char *base64, GError **error) {
  gsize length;
  g_autofree guchar *sealed = g_base64_decode(base64, &length);
  g_autoptr(GBytes) plain = codec->cipher ? cipher_open(codec->cipher, sealed, length) : NULL;
  if (!plain)
    return fail_null(error, ERROR_REFUSED,
                     codec->cipher ? "the key in HEARTH_KEY_FILE does not open an encrypted value"
                                   : "a value is encrypted, and HEARTH_KEY_FILE is not set");
  return codec_decode(codec, g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), error);
}

static Value *untag(const Codec *codec, const Value *value, GError **error);

static Value *decode_tag(const Codec *codec, const Value *tag, const Value *content,
                         GError **error) {
  bool has_text = content->kind == VALUE_STRING;
  if (value_is_text(tag, "$secret")) {
    g_autoptr(Value) plain = untag(codec, content, error);
    return plain ? value_with_secrecy(plain, true) : NULL;
  }
  if (value_is_text(tag, "$unknown"))
    return value_unknown();
  if (has_text && value_is_text(tag, "$float"))
    return value_float(g_ascii_strtod(value_text(content), NULL));
  if (has_text && codec->lacks_key &&
      (value_is_text(tag, "$sealed") || value_is_text(tag, "$blob")))
    return value_with_secrecy(content, true);
  if (has_text && value_is_text(tag, "$sealed"))
    return unseal(codec, value_text(content), error);
  if (has_text && value_is_text(tag, "$blob") && codec->get)
    return codec->get(codec->data, value_text(content), error);
  return fail_null(error, ERROR_INVALID, "a stored value has the unknown tag %s", value_text(tag));
}

static Value *untag(const Codec *codec, const Value *value, GError **error) {
  if (!value_count(value))
    return value_ref(value);
  g_auto(Builder) parts = {0};
  for (size_t i = 0; i < value->length; i++) {
    const Value *key = value->kind == VALUE_MAP ? value_key(value, i) : NULL;
    const char *name = key ? value_text(key) : "";
    if (name[0] == '$' && name[1] != '$')
      return decode_tag(codec, key, value_item(value, i), error);
    if (key)
      builder_add(&parts,
                  name[0] == '$' ? value_string_sized(name + 1, key->length - 1) : value_ref(key));
    Value *part = untag(codec, value_item(value, i), error);
    if (!part)
      return NULL;
    builder_add(&parts, part);
  }
  return builder_like(&parts, value);
}

Value *codec_decode(const Codec *codec, const char *text, size_t length, GError **error) {
  /* Whatever was stored opens, under whatever limits it was made. */
  static const Limits unlimited = {.value_depth = UINT64_C(2) * LIMIT_DEEPEST_VALUE};
  g_autoptr(Value) parsed = json_parse(text, length, &unlimited, error);
  if (!parsed || !memmem(text, length, "\"$", 2))
    return g_steal_pointer(&parsed);
  return untag(codec, parsed, error);
}
