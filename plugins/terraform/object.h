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
static inline bool object_is_map(Object object) { return object.type == MSGPACK_OBJECT_MAP; }
static inline bool object_is_array(Object object) { return object.type == MSGPACK_OBJECT_ARRAY; }
bool object_has_unknown(Object object);

/* It borrows the text. */
Object object_string(const char *text, size_t size);
Object object_copy_string(Zone *zone, const char *text);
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
/* The index of a key, or the count if it is not there. */
size_t object_find(Object map, Object key);
Object object_lookup(Object map, Object key);
Object object_get(Object map, const char *key);
/* The shape of an entry; NULL if `shape` has no place for it. */
const Shape *object_entry_shape(const Shape *shape, Object container, size_t index);
/* A dynamic value is a pair of its type and itself. NULL if this is none. */
Shape *object_dynamic_shape(Object pair);

typedef struct {
  const Shape *shape;
  Object object;
} Typed;

/* What a dynamic value holds, or any other value itself. The caller frees `actual` (nullable). */
Typed typed_unwrap(Typed value, Shape **actual);

typedef Object Rewrite(Zone *zone, const Shape *shape, Object object);
/* A copy in which `rewrite` has replaced each value, a container before its entries. */
Object object_rewrite(Zone *zone, const Shape *shape, Object object, Rewrite *rewrite);
/* With null for each unknown. */
Object object_unknowns_to_null(Zone *zone, Object object);

/* The result borrows from the bytes. */
bool object_unpack(Zone *zone, Proto bytes, Object *object);
GBytes *object_pack(Object object);
