/* Values as providers have them: MessagePack trees, which mean something only with their Shape.
 * All of their parts live in a zone. The accessors give null for whatever is not there. */
#pragma once

#include "plugins/terraform/shape.h"

#include <msgpack.h>

typedef msgpack_object Object;
typedef msgpack_zone Zone;

#define OBJECT_NULL ((Object){.type = MSGPACK_OBJECT_NIL})
#define OBJECT_UNKNOWN ((Object){.type = MSGPACK_OBJECT_EXT, .via.ext = {0, 1, ""}})

static inline bool object_is_null(Object object) { return object.type == MSGPACK_OBJECT_NIL; }
static inline bool object_is_unknown(Object object) { return object.type == MSGPACK_OBJECT_EXT; }
bool object_has_unknown(Object object);

/* It borrows the text. */
Object object_string(const char *text, size_t size);
/* With `count` null entries, to be filled in. */
Object object_array(Zone *zone, size_t count);
Object object_map(Zone *zone, size_t count);
/* A new array or map with the same entries. */
Object object_copy(Zone *zone, Object container);

size_t object_count(Object container);
/* Of an array's item or a map's value. `index` must be below the count. */
Object *object_slot(Object container, size_t index);
Object object_item(Object container, size_t index);
Object object_key(Object map, size_t index);
Object object_lookup(Object map, Object key);
Object object_get(Object map, const char *key);
/* The shape of an entry; NULL if `shape` has no place for it. */
const Shape *object_entry_shape(const Shape *shape, Object container, size_t index);
/* A dynamic value is a pair of its type and itself. NULL if this is none. */
Shape *object_dynamic_shape(Object pair);

typedef enum {
  EXACTLY,
  ROUGHLY, /* null is as good as empty, zero or false, which older providers cannot tell apart */
} Likeness;

/* The order of a set does not count, and an unknown equals nothing. */
bool object_equal(const Shape *shape, Object a, Object b, Likeness likeness);
/* Of two objects that have this member. */
bool object_differs_in(const Shape *member, Object a, Object b, Likeness likeness);
/* What a plan starts from: the configuration, and the prior values that the provider computed. */
Object object_propose(Zone *zone, const Shape *shape, Object prior, Object config);
/* With null for each unknown. */
Object object_settle(Zone *zone, Object object);

/* The result borrows from the bytes. */
bool object_unpack(Zone *zone, Proto bytes, Object *object);
GBytes *object_pack(Object object);
/* As a state file has it, which is how a provider takes a state to upgrade. */
GBytes *object_to_json(Object object);
