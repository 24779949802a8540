/* Encryption at rest, and the digests that name stored content. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

typedef struct Cipher Cipher;

Cipher *cipher_from_file(const char *key_file, GError **error);
void cipher_free(Cipher *cipher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cipher, cipher_free)

/* AES-256-SIV is deterministic: equal texts encrypt alike, which the keyed digests reveal
 * anyway. */
GBytes *cipher_seal(const Cipher *cipher, const void *plain, size_t length);
/* NULL if the bytes were not sealed with this key, or were changed. */
GBytes *cipher_open(const Cipher *cipher, const void *sealed, size_t length);

typedef struct {
  char hex[65];
} Digest;

/* HMAC-SHA-256; plain SHA-256 if `cipher` is NULL. */
Digest cipher_digest(const Cipher *cipher, const void *bytes, size_t length);
Digest cipher_digest_bytes(const Cipher *cipher, GBytes *bytes);

G_END_DECLS
