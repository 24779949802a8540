/* A goal: a resource's definition, evaluated. */
#pragma once

#include "core/host/containers.h"
#include "core/plan/ignored.h"
#include "db/rows.h"

G_BEGIN_DECLS

#define PROVIDER_PROPERTY "provider"

typedef struct {
  const Type *type; /* NULL for a template */
  Container container;
  ResourceRow row;   /* what the instance should hold */
  Value *parameters; /* of a nested template */
  Value *moved_from;
  const Value *ignored; /* lifecycle.ignore_changes, borrowed from the row; nullable */
} Goal;

void goal_clear(Goal *goal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Goal, goal_clear)

static inline bool type_has(const Type *type, uint32_t flag) { /* nullable */
  return type && (type->api.flags & flag);
}
static inline bool type_has_effects(const Type *type) {
  return type && type->api.nature == HEARTH_EFFECTFUL;
}
static inline bool type_plans_whole(const Type *type) {
  return type_has(type, HEARTH_TYPE_WHOLE_PLAN) && type->api.plan;
}
static inline bool type_is_pure(const Type *type) {
  return type && type->api.nature == HEARTH_PURE;
}
/* `declaration` (nullable) is an item of a type's `attributes`. */
static inline bool attribute_is_volatile(const Value *declaration) {
  return value_is_true(value_get(declaration, "volatile"));
}
/* Whether an import can be given what it has generated. */
static inline bool type_takes_given_value(const Type *type) {
  return type && type->api.nature == HEARTH_GENERATING && type->api.read;
}
static inline bool type_plans_create(const Type *type) {
  return type_has(type, HEARTH_TYPE_WHOLE_PLAN | HEARTH_TYPE_PLANS_CREATE) && type->api.plan;
}

/* Whether `row` is of the goal's type, whatever the registry calls that. */
static inline bool goal_is_like(const Goal *goal, const ResourceRow *row) {
  return value_equal(goal->row.implementation, row->implementation, LIKENESS_TYPED) &&
         value_equal(goal->row.plugin, row->plugin, LIKENESS_TYPED);
}

/* The goal's properties, with the ignored ones taken from `old` (nullable). "*" does not cover the
 * provider's settings, which are not part of the object. */
Value *goal_properties_over(const Goal *goal, const Value *old);

G_END_DECLS
