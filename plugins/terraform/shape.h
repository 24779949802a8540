/* A provider's schema. Its attributes, blocks and value types all become one kind of tree. */
#pragma once

#include "base/grpc/proto.h"
#include "plugins/terraform/common.h"

typedef enum {
  SHAPE_STRING,
  SHAPE_NUMBER,
  SHAPE_BOOL,
  SHAPE_DYNAMIC, /* each value comes with its own type */
  SHAPE_LIST,
  SHAPE_SET,
  SHAPE_MAP,
  SHAPE_OBJECT,
  SHAPE_TUPLE,
} ShapeKind;

typedef struct Shape {
  ShapeKind kind;
  struct Shape *element; /* of a list, set or map */
  GPtrArray *members;    /* Shape; of an object or tuple */
  /* As a member of an object: */
  char *name, *description; /* the second is nullable */
  bool required, optional, computed, sensitive, write_only;
  bool is_nested;               /* an attribute that has attributes of its own, with such flags */
  bool is_never_null;           /* a block that, if it is left out, is there but empty */
  int64_t min_items, max_items; /* 0 for no limit */
} Shape;

/* From a Block message. Each gives NULL for what is malformed, or of a kind that we do not know. */
Shape *shape_from_block(Proto block, int protocol);
/* From a type such as ["set","string"]. */
Shape *shape_from_type(const char *json, size_t size);
void shape_free(Shape *shape);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shape, shape_free)

static inline size_t shape_count(const Shape *shape) {
  return shape->members ? shape->members->len : 0;
}
static inline const Shape *shape_at(const Shape *shape, size_t index) {
  return shape->members->pdata[index];
}
static inline bool shape_is_settable(const Shape *member) {
  return member->required || member->optional;
}
/* NULL if there is no such member. */
const Shape *shape_member(const Shape *shape, const char *name, size_t size);
/* Of item `index` of a list, set, map or tuple; NULL if there can be none. */
const Shape *shape_item(const Shape *shape, size_t index);
