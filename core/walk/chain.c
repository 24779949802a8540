/* The members of a ResourceChain. */
#include "core/walk/containers.h"

static bool lay_out(Layout *layout, Visit *visit) {
  const Value *properties = visit->work.goal.row.properties;
  const Value *types = value_get(properties, "resources");
  if (!value_is(types, VALUE_LIST)) /* a rollback's goal is a stored row */
    return diagnostics_error(visit->work.problems, PROBLEM_FAILED, visit->work.place, DAMAGED_ROW);
  const Value *shared = value_get(properties, "resource_properties");
  bool is_concurrent = value_is_true(value_get(properties, "concurrent"));
  g_auto(Builder) names = {0};
  g_auto(Builder) members = {0};
  g_auto(Builder) outputs = {0};
  for (size_t i = 0; i < types->length; i++) {
    builder_add(&names, member_name(i));
    const Value *previous = i && !is_concurrent ? builder_parts(&names)[i - 1] : NULL;
    builder_put(&members, builder_parts(&names)[i],
                member_definition(value_item(types, i), value_ref(shared), NULL, previous));
  }
  builder_set(&outputs, GROUP_MEMBERS, builder_list(&names));
  layout_members(layout, visit->node, &members, &outputs);
  return true;
}

const ContainerKind chain_kind = {(const char *const[]){"resources", "concurrent", NULL},
                                  "resource_properties", lay_out};
