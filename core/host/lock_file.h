/* The format of hearth.lock. A lock is that file's document, checked:
 *
 *   {format: 1, SECTION: {NAME: {version: TEXT, sha256: {PLATFORM: DIGEST}}}}
 *
 * The sections, and each version, are optional. */
#pragma once

#include "base/diagnostic.h"
#include "base/limits.h"

G_BEGIN_DECLS

#define LOCK_FILE_NAME "hearth.lock"

typedef enum { PIN_PLUGIN, PIN_PROVIDER, PIN_KINDS } PinKind;

/* What a lock says of one plugin or provider on this platform. The texts are borrowed. */
typedef struct {
  PinKind kind;
  const char *name;
  const char *version; /* "" if it has none; NULL if the lock does not list it */
  const char *digest;  /* NULL if it is not pinned for this platform */
} Pin;

/* "plugin" or "provider" */
const char *pin_kind_name(PinKind kind);
/* As Terraform names it: "linux_amd64" */
const char *lock_platform(void);

/* `name` is the file's, for messages. NULL after an error. */
Value *lock_parse(const char *name, GBytes *content, const Limits *limits,
                  Diagnostics *diagnostics);
/* In these three, `lock` is nullable. */
Pin lock_find(const Value *lock, PinKind kind, const char *name);
/* The other platforms keep their digests as long as the version is the same. */
Value *lock_with(const Value *lock, const Pin *pin);
/* Sorted, and with a line for each fact. */
char *lock_format(const Value *lock);

G_END_DECLS
