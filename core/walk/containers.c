#include "core/walk/containers.h"

static bool lay_out_template(Layout *layout, Visit *visit) {
  const Node *node = visit->node;
  Value *parameters = g_steal_pointer(&visit->work.goal.parameters);
  if (parameters) {
    *layout = (Layout){.tmpl = node->tmpl, .parameters = parameters};
    return true;
  }
  /* A rollback has no template for it, so all that it holds are leftovers. */
  layout->tmpl = layout->made = template_new_literal(value_empty_map(), node_place(node));
  layout->parameters = value_empty_map();
  layout->keeps_row = true;
  return true;
}

const ContainerKind *container_kind(Container container) {
  static const ContainerKind template_kind = {.lay_out = lay_out_template};
  static const ContainerKind *const kinds[] = {
      [CONTAINER_TEMPLATE] = &template_kind, [CONTAINER_GROUP] = &group_kind,
      [CONTAINER_CHAIN] = &chain_kind,       [CONTAINER_EACH] = &each_kind,
      [CONTAINER_SCALING] = &scaling_kind,   [CONTAINER_DEPLOYMENTS] = &deployments_kind};
  return kinds[container];
}

bool container_is_known(const Goal *goal) {
  const ContainerKind *kind = container_kind(goal->container);
  const Value *properties = goal->row.properties;
  if (goal->container == CONTAINER_EACH || goal->container == CONTAINER_DEPLOYMENTS)
    return value_is(
               value_get(properties, goal->container == CONTAINER_EACH ? EACH_MEMBERS : "servers"),
               VALUE_MAP) &&
           !value_has_unknown(goal->row.update_policy);
  if (!kind->shaping)
    return true;
  for (const char *const *name = kind->shaping; *name; name++)
    if (value_has_unknown(value_get(properties, *name)))
      return false;
  const Value *member =
      goal->container == CONTAINER_CHAIN ? NULL : value_get(properties, kind->members_property);
  return value_is(properties, VALUE_MAP) && !value_is(member, VALUE_UNKNOWN) &&
         !value_has_unknown(value_get(member, "type")) &&
         !value_has_unknown(goal->row.update_policy);
}
