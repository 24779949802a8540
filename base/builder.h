/* Collects the parts of a list or map. Start one with `g_auto(Builder) parts = {0};`. */
#pragma once

#include "base/value.h"

G_BEGIN_DECLS

typedef struct {
  size_t count, capacity;
  Value **heap; /* NULL while `local` is enough */
  Value *local[16];
} Builder;

void builder_clear(Builder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static inline Value **builder_parts(Builder *builder) {
  return builder->heap ? builder->heap : builder->local;
}

/* Each takes over `value`. */
void builder_add(Builder *builder, Value *value);
void builder_put(Builder *builder, const Value *key, Value *value);
void builder_set(Builder *builder, const char *key, Value *value); /* NULL gives null */
/* Adds every item of a list, or every entry of a map; nothing for anything else. */
void builder_extend(Builder *builder, const Value *container);

/* Each leaves the builder empty, with nothing to free. */
Value *builder_list(Builder *builder);
Value *builder_map(Builder *builder);
/* A list or a map, as `model` is, and secret if `model` itself is. */
Value *builder_like(Builder *builder, const Value *model);

/* Keys alternate with values, which it takes; a NULL value is null. A NULL key ends them. */
Value *value_map_of(const char *key, ...) G_GNUC_NULL_TERMINATED;
/* A copy of `map` (nullable) in which `key` has `value`, which is taken over. */
Value *value_map_with(const Value *map, const Value *key, Value *value);
/* The same for a key that is a C string. A NULL value is null. */
Value *value_map_set(const Value *map, const char *key, Value *value);
/* A copy of `map` less the `keys`, which end in NULL. Anything but a map counts as empty. */
Value *value_map_without(const Value *map, const char *const *keys);
/* A copy of a list or a map, in which each item is what `change` makes of it. */
Value *value_with_each(const Value *container, Value *(*change)(const Value *item));
/* Gives what replaces `part`, or NULL to keep it and look at its items. */
typedef Value *Rewriter(const Value *part, void *data);
/* Applies `rewrite` at every depth, outermost first. Unchanged parts are shared, not copied. */
Value *value_rewrite(const Value *value, Rewriter *rewrite, void *data);

G_END_DECLS
