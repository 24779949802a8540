/* Values as stored: JSON, in which a map with one key that starts with '$' stands for what JSON
 * cannot say. A key of the user's that starts with '$' gets a second one. */
#pragma once

#include "base/value.h"
#include "db/cipher.h"

G_BEGIN_DECLS

typedef struct {
  const Cipher *cipher; /* nullable */
  bool lacks_key;       /* what is encrypted decodes as a secret string: its sealed text */
  /* Storage by content, which only codec_encode_large() uses. `put` gives the digest. */
  const char *(*put)(void *data, const Value *value);
  Value *(*get)(void *data, const char *digest, GError **error);
  void *data;
} Codec;

void codec_encode(const Codec *codec, GString *out, const Value *value);
/* Stores a large value, or the large entries of a map, by content. */
void codec_encode_large(const Codec *codec, GString *out, const Value *value);
/* Encrypts the encoded value that `out` holds from `start` on, if there is a key. */
void codec_seal(const Codec *codec, GString *out, size_t start);
Value *codec_decode(const Codec *codec, const char *text, size_t length, GError **error);

G_END_DECLS
