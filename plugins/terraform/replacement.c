/* A plan lists the paths at which a change needs a replacement, whether they change or not. */
#include "plugins/terraform/replacement.h"

#include "plugins/terraform/compare.h"
#include "plugins/terraform/diagnostic.h"

typedef enum { PATH_SAME, PATH_CHANGED, PATH_INTO_SET } PathVerdict;

/* What is not there is null. */
static Typed take_step(Typed value, Object step) {
  static const Shape absent = {.kind = SHAPE_DYNAMIC};
  bool is_key = step.type == MSGPACK_OBJECT_STR;
  const Shape *shape = is_key && value.shape->kind == SHAPE_OBJECT
                           ? shape_member(value.shape, step.via.str.ptr, step.via.str.size)
                           : shape_item(value.shape, is_key ? 0 : step.via.u64);
  if (!shape)
    return (Typed){&absent, OBJECT_NULL};
  if (is_key)
    return (Typed){shape, object_lookup(value.object, step)};
  return (Typed){shape, object_is_array(value.object) ? object_item(value.object, step.via.u64)
                                                      : OBJECT_NULL};
}

static PathVerdict compare_at(Proto path, Typed prior, Typed planned) {
  if (planned.shape->write_only) /* no state has its value, so trust the provider */
    return PATH_CHANGED;
  g_autoptr(Shape) prior_shape = NULL, planned_shape = NULL;
  prior = typed_unwrap(prior, &prior_shape);
  planned = typed_unwrap(planned, &planned_shape);
  Object step;
  if (!path_next(&path, &step) || object_is_unknown(planned.object))
    return typed_equal(prior, planned, EXACTLY) ? PATH_SAME : PATH_CHANGED;
  if (prior.shape->kind == SHAPE_SET || planned.shape->kind == SHAPE_SET)
    return typed_equal(prior, planned, EXACTLY) ? PATH_SAME : PATH_INTO_SET;
  return compare_at(path, take_step(prior, step), take_step(planned, step));
}

static PathVerdict compare_member(const Shape *member, Proto path, Object prior, Object planned) {
  Object name = object_string(member->name, strlen(member->name)), first;
  if (!path_next(&path, &first)) /* it stands for the whole object */
    return object_differs_in(member, prior, planned, EXACTLY) ? PATH_CHANGED : PATH_SAME;
  if (!msgpack_object_equal(first, name))
    return PATH_SAME;
  return compare_at(path, (Typed){member, object_lookup(prior, name)},
                    (Typed){member, object_lookup(planned, name)});
}

GPtrArray *find_replacing_members(Session *session, const State *prior, const Plan *plan) {
  const Shape *shape = session->type->shape;
  g_autoptr(GPtrArray) members = g_ptr_array_new();
  for (Proto rest = plan->answer, path; plan_next_replacing(&rest, &path);)
    for (size_t i = 0; i < shape_count(shape); i++) {
      const Shape *member = shape_at(shape, i);
      PathVerdict verdict = compare_member(member, path, prior->object, plan->state.object);
      if (verdict == PATH_INTO_SET) {
        session_fail(session,
                     "the provider's plan is invalid: it wants a replacement for one element of a "
                     "set in %s, and a set has no keys to find that by",
                     member->name);
        return NULL;
      }
      if (verdict == PATH_CHANGED)
        g_ptr_array_add(members, (gpointer)member);
    }
  return g_steal_pointer(&members);
}
