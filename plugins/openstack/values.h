/* Shorthand for the host's values, which also hold the JSON of requests and replies. Whatever
 * these functions give, text included, lasts until the callback returns. */
#pragma once

#include "plugins/openstack/job.h"

/* Reading. NULL passes for an empty container. */
int32_t kind_of(Job *job, Value *value);
size_t count(Job *job, Value *container);
Value *item(Job *job, Value *container, size_t index);
const char *key_at(Job *job, Value *map, size_t index);
bool has(Job *job, Value *map, const char *key);     /* without looking at the value */
Value *get(Job *job, Value *map, const char *key);   /* NULL for a null too */
Value *given(Job *job, Value *map, const char *key); /* and for an empty string */
const char *text_of(Job *job, Value *value);         /* "" for NULL */
const char *json_text(Job *job, Value *value);
const char *text_at(Job *job, Value *map, const char *key);
bool says(Job *job, Value *map, const char *key, const char *text);
bool is_true_at(Job *job, Value *map, const char *key);
int64_t integer_at(Job *job, Value *map, const char *key);
/* The first map in the list that has this text at this key, or NULL. */
Value *find_by(Job *job, Value *list, const char *key, const char *text);
/* What each map in the list has at this key. */
Value *column(Job *job, Value *list, const char *key);

/* Reading the result does not make the job's results secret. */
Value *unmarked(Job *job, Value *value);
bool is_same(Job *job, Value *a, Value *b);
/* As Neutron spells a MAC address, or an IPv6 address or prefix. Other text stays as it is. */
char *normalized_address(const char *text);
/* Whether the cloud's `real` has all that `wanted` asks for. Maps may have more keys, the order of
 * lists does not count, and 22 is "22". */
bool satisfies(Job *job, Value *real, Value *wanted);
bool satisfies_each(Job *job, Value *real_list, Value *wanted_list); /* it may be the longer */

/* Making. */
Value *string(Job *job, const char *text);
Value *integer(Job *job, int64_t number);
Value *json(Job *job, const char *text);
const char *print(Job *job, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Keys alternate with values. A NULL value leaves its key out. */
Value *map_of(Job *job, ...) G_GNUC_NULL_TERMINATED;
Value *with(Job *job, Value *map, const char *key, Value *value); /* NULL removes the key */
Value *merged(Job *job, Value *map, Value *overrides);
Value *appended(Job *job, Value *list, Value *last); /* NULL adds nothing */
Value *list_from(Job *job, const GPtrArray *values);
