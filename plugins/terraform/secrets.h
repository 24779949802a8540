/* The secrets of one callback. The host marks all results of a call that read a secret, so one
 * password in a provider's settings would hide every attribute and message. Instead, values are
 * read unmarked, and their texts are kept here to be found in the provider's responses. */
#pragma once

#include "plugins/terraform/object.h"

typedef struct {
  GPtrArray *texts;
  bool has_undeclared; /* one is in a non-sensitive attribute, so any result may derive from it */
} Secrets;

void secrets_init(Secrets *secrets);
void secrets_clear(Secrets *secrets);

/* Records the secrets in a property. `shape` is NULL if it is not known. */
void secrets_note_value(Secrets *secrets, HearthCall *call, const Shape *shape,
                        const HearthValue *value);
/* Records the values of the attributes that the schema marks sensitive. */
void secrets_note_object(Secrets *secrets, const Shape *shape, Object object);

bool secrets_are_in(const Secrets *secrets, const char *text, size_t size);
/* A copy of `text` with a mask in the place of each. */
char *secrets_mask(const Secrets *secrets, const char *text);

/* Reads an entry of a map, which may itself be secret, and leaves its marks as they are. */
const HearthValue *get_marked(HearthCall *call, const HearthValue *map, const char *key);
