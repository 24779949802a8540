/* digest: a string's hash, in hexadecimal. */
#include "functions/hot/hot.h"

#include <nettle/nettle-meta.h>

#define ALGORITHMS                                                                                 \
  "md4, md5, md5-sha1, ripemd160, sha1, sha224, sha256, sha384, sha512, sha512_224, sha512_256, "  \
  "sha3_224, sha3_256, sha3_384, sha3_512 or sm3"

typedef struct {
  const char *name;
  const struct nettle_hash *first, *second; /* a second one's digest follows the first's */
} Algorithm;

static const Algorithm algorithms[] = {
    {"md4", &nettle_md4, NULL},
    {"md5", &nettle_md5, NULL},
    {"md5-sha1", &nettle_md5, &nettle_sha1},
    {"ripemd160", &nettle_ripemd160, NULL},
    {"sha1", &nettle_sha1, NULL},
    {"sha224", &nettle_sha224, NULL},
    {"sha256", &nettle_sha256, NULL},
    {"sha384", &nettle_sha384, NULL},
    {"sha512", &nettle_sha512, NULL},
    {"sha512_224", &nettle_sha512_224, NULL},
    {"sha512_256", &nettle_sha512_256, NULL},
    {"sha3_224", &nettle_sha3_224, NULL},
    {"sha3_256", &nettle_sha3_256, NULL},
    {"sha3_384", &nettle_sha3_384, NULL},
    {"sha3_512", &nettle_sha3_512, NULL},
    {"sm3", &nettle_sm3, NULL},
};

static const Algorithm *find_algorithm(const char *name) {
  for (size_t i = 0; name && i < G_N_ELEMENTS(algorithms); i++)
    if (!g_ascii_strcasecmp(name, algorithms[i].name))
      return &algorithms[i];
  return NULL;
}

static void append_digest(GString *out, const struct nettle_hash *hash, const GString *bytes) {
  g_autofree void *context = g_malloc(hash->context_size);
  g_autofree uint8_t *digest = g_malloc(hash->digest_size);
  hash->init(context);
  hash->update(context, bytes->len, (const uint8_t *)bytes->str);
  hash->digest(context, hash->digest_size, digest);
  for (size_t i = 0; i < hash->digest_size; i++)
    g_string_append_printf(out, "%02x", digest[i]);
}

static bool append_latin1(GString *out, Span text) {
  for (const char *at = text.start; at < text.start + text.length; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    if (character > UINT8_MAX)
      return false;
    g_string_append_c(out, (char)character);
  }
  return true;
}

static const HearthValue *digest(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *name = hearth->item(call, arguments, 0);
  const HearthValue *string = hearth->item(call, arguments, 1);
  if (!expect_arguments(call, arguments, 2, 2, "[algorithm, string]"))
    return NULL;
  bool passes = expect(call, string, HEARTH_STRING, "what is hashed");
  const Algorithm *algorithm =
      is_unknown(call, name) ? NULL : find_algorithm(hearth->string(call, name, NULL));
  if (!algorithm && !is_unknown(call, name))
    return reject(call, name, "the algorithm", ALGORITHMS);
  g_autoptr(GString) bytes = g_string_new(NULL);
  if (passes && !append_latin1(bytes, span_of(call, string)))
    return reject(call, string, "what is hashed", "within Latin-1, in which Heat hashes it");
  if (!passes || !algorithm)
    return unknown_result(call);
  g_autoptr(GString) out = g_string_new(NULL);
  append_digest(out, algorithm->first, bytes);
  if (algorithm->second)
    append_digest(out, algorithm->second, bytes);
  return hearth->make_string(call, out->str, out->len);
}

const HearthFunction *const digest_functions[] = {
    HOT_FUNCTION(.name = "digest", .signature = "[ALGORITHM, TEXT] -> string",
                 .example = "{digest: [sha256, text]}",
                 .summary = "A string's hash, in hexadecimal", .since = KILO,
                 .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN, .evaluate = digest),
    NULL,
};
