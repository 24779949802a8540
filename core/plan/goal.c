#include "core/plan/goal.h"

void goal_clear(Goal *goal) {
  resource_row_clear(&goal->row);
  value_replace(&goal->parameters, NULL);
  value_replace(&goal->moved_from, NULL);
  goal->ignored = NULL;
}

Value *goal_properties_over(const Goal *goal, const Value *old) {
  const Value *wanted = goal->row.properties;
  g_autoptr(Value) properties = keep_ignored(goal->ignored, wanted, old);
  bool has_settings = goal->ignored && goal->type && goal->type->api.provider &&
                      value_get(wanted, PROVIDER_PROPERTY);
  return has_settings ? keep_old_at(properties, wanted, PROVIDER_PROPERTY)
                      : g_steal_pointer(&properties);
}
