#include "db/cipher.h"

#include "base/error.h"
#include "base/file.h"
#include "base/nettle.h"

#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <nettle/siv-cmac.h>
#include <string.h>

enum { SHORTEST_KEY = 16 };

struct Cipher {
  struct siv_cmac_aes256_ctx siv;
  struct hmac_sha256_ctx hmac;
};

static const uint8_t nonce[] = "hearth";

static void derive(const char *secret, size_t length, const char *purpose,
                   uint8_t key[SHA512_DIGEST_SIZE]) {
  struct hmac_sha512_ctx hmac;
  hmac_sha512_set_key(&hmac, length, (const uint8_t *)secret);
  hmac_sha512_update(&hmac, strlen(purpose), (const uint8_t *)purpose);
  FINISH_DIGEST(hmac_sha512_digest, &hmac, SHA512_DIGEST_SIZE, key);
}

Cipher *cipher_from_file(const char *key_file, GError **error) {
  g_autoptr(GBytes) content = file_read(key_file, &default_limits, error);
  if (!content) {
    g_prefix_error(error, "HEARTH_KEY_FILE: ");
    return NULL;
  }
  gsize length;
  const char *secret = g_bytes_get_data(content, &length);
  while (length && (secret[length - 1] == '\n' || secret[length - 1] == '\r'))
    length--; /* an editor's final newline must not make another key */
  if (length < SHORTEST_KEY)
    return fail_null(error, ERROR_INVALID,
                     "the key in %s is shorter than %d bytes; make one with: "
                     "head -c 32 /dev/urandom | base64",
                     key_file, SHORTEST_KEY);
  Cipher *cipher = g_new(Cipher, 1);
  uint8_t key[SHA512_DIGEST_SIZE];
  derive(secret, length, "hearth seal", key);
  siv_cmac_aes256_set_key(&cipher->siv, key);
  derive(secret, length, "hearth digest", key);
  hmac_sha256_set_key(&cipher->hmac, sizeof key, key);
  explicit_bzero(key, sizeof key);
  return cipher;
}

void cipher_free(Cipher *cipher) {
  explicit_bzero(cipher, sizeof *cipher);
  g_free(cipher);
}

GBytes *cipher_seal(const Cipher *cipher, const void *plain, size_t length) {
  size_t size = length + SIV_DIGEST_SIZE;
  uint8_t *sealed = g_malloc(size);
  siv_cmac_aes256_encrypt_message(&cipher->siv, sizeof nonce, nonce, 0, nonce, size, sealed, plain);
  return g_bytes_new_take(sealed, size);
}

GBytes *cipher_open(const Cipher *cipher, const void *sealed, size_t length) {
  if (length < SIV_DIGEST_SIZE)
    return NULL;
  size_t size = length - SIV_DIGEST_SIZE;
  g_autofree uint8_t *plain = g_malloc0(size + 1);
  if (!siv_cmac_aes256_decrypt_message(&cipher->siv, sizeof nonce, nonce, 0, nonce, size, plain,
                                       sealed))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&plain), size);
}

Digest cipher_digest(const Cipher *cipher, const void *bytes, size_t length) {
  uint8_t sum[SHA256_DIGEST_SIZE];
  if (cipher) {
    struct hmac_sha256_ctx hmac = cipher->hmac;
    hmac_sha256_update(&hmac, length, bytes);
    FINISH_DIGEST(hmac_sha256_digest, &hmac, sizeof sum, sum);
  } else {
    struct sha256_ctx sha;
    sha256_init(&sha);
    sha256_update(&sha, length, bytes);
    FINISH_DIGEST(sha256_digest, &sha, sizeof sum, sum);
  }
  Digest digest = {{0}};
  base16_encode_update(digest.hex, sizeof sum, sum);
  return digest;
}

Digest cipher_digest_bytes(const Cipher *cipher, GBytes *bytes) {
  return cipher_digest(cipher, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}
