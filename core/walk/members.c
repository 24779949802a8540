/* Templates that are made for the members of a container. */
#include "core/walk/containers.h"

Value *member_name(size_t index) { return value_string_take(g_strdup_printf("%zu", index)); }

Value *member_definition(const Value *type, Value *properties, const Value *metadata,
                         const Value *depends_on) {
  g_auto(Builder) parts = {0};
  builder_set(&parts, "type", value_ref(type));
  builder_set(&parts, "properties", properties);
  if (metadata)
    builder_set(&parts, "metadata", value_ref(metadata));
  if (depends_on)
    builder_set(&parts, "depends_on", value_ref(depends_on));
  return builder_map(&parts);
}

void layout_members(Layout *layout, const Node *owner, Builder *members, Builder *outputs) {
  g_autoptr(Value) resources = builder_map(members);
  layout->tmpl = layout->made = template_new_literal(resources, node_place(owner));
  layout->parameters = value_empty_map();
  layout->outputs = builder_map(outputs);
}
