/* The secrets of one callback. If the host saw them read, one password among a provider's settings
 * would make every attribute secret and mask every message. So they are read without their marks,
 * and remembered here, to be told again in whatever comes back. */
#pragma once

#include "plugins/terraform/object.h"

typedef struct {
  GPtrArray *texts;
  bool has_unannounced; /* one went where the provider expects none, and may be in anything */
} Secrets;

void secrets_init(Secrets *secrets);
void secrets_clear(Secrets *secrets);

/* Takes note of what is marked in a property. Its shape is NULL if that is not known. */
void secrets_note_value(Secrets *secrets, HearthCall *call, const Shape *shape,
                        const HearthValue *value);
/* Takes note of what the shape calls sensitive. */
void secrets_note_object(Secrets *secrets, const Shape *shape, Object object);

bool secrets_are_in(const Secrets *secrets, const char *text, size_t size);
/* A copy of `text` with a mask in the place of each. */
char *secrets_mask(const Secrets *secrets, const char *text);

/* Reads an entry of a map, which may itself be secret, and leaves its marks as they are. */
const HearthValue *get_marked(HearthCall *call, const HearthValue *map, const char *key);
