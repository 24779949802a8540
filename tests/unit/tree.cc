#include "tests/unit/tree.h"

namespace {

Value *with_unknowns(const Value *value) {
  if (value_is_text(value, "?"))
    return value_unknown();
  g_auto(Builder) parts = {};
  for (size_t i = 0; i < value_count(value); i++) {
    if (value->kind == VALUE_MAP)
      builder_add(&parts, value_ref(value_key(value, i)));
    builder_add(&parts, with_unknowns(value_item(value, i)));
  }
  return parts.count ? builder_like(&parts, value) : value_ref(value);
}

Stack *empty_stack(int64_t id) {
  StackRow row = {};
  row.id = id;
  Stack *stack = stack_new(&row);
  stack->saving.is_stored = true;
  return stack;
}

void do_nothing(HearthCall * /*call*/) {}

} // namespace

Held partly_known(const std::string &text) { return Held(with_unknowns(yaml(text))); }

ResourceRow row_of(const std::string &columns) {
  g_auto(Builder) all = {};
  builder_extend(&all, yaml("{name: it, type: Test::Thing, implementation: Test::Thing, token: t,"
                            " status: CREATE_COMPLETE, physical_id: object, properties: {}}"));
  builder_extend(&all, partly_known(columns));
  Held given(builder_map(&all));
  g_auto(Builder) set = {};
  for (size_t i = 0; i < value_count(given); i++)
    if (!value_is_absent(value_item(given, i)))
      builder_put(&set, value_key(given, i), value_ref(value_item(given, i)));
  ResourceRow row = {};
  EXPECT_TRUE(row_unpack(TABLE_RESOURCES, &row, Held(builder_map(&set)))) << columns;
  return row;
}

Tree::Tree() : root(empty_stack(0)), journal() { journal_init(&journal, root); }

Tree::~Tree() {
  journal_clear(&journal);
  stack_unref(root);
}

Instance *Tree::add(const std::string &columns, Instance *owner) {
  if (owner && !owner->child)
    instance_adopt(owner, empty_stack(-owner->row.id));
  Stack *stack = owner ? owner->child : root;
  ResourceRow row = row_of(columns);
  row.id = ++last_id;
  row.stack_id = stack->row.id;
  Instance *instance = stack_add(stack, &row);
  instance->saving.is_stored = true;
  return instance;
}

Thing::Thing(uint32_t flags)
    : schema(yaml("{size: {type: integer, update: in_place}, zone: {type: string},"
                  " kind: {type: string, update: never}}")) {
  plugin.about.threading = HEARTH_PARALLEL;
  type.plugin = &plugin;
  type.api.flags = flags;
  type.api.update = type.api.plan = do_nothing;
  type.name = value_string("Test::Thing");
  type.properties = schema_read(schema, nullptr);
  type.attributes = value_empty_map();
}

Thing::~Thing() {
  value_unref(type.name);
  schema_free(type.properties);
}

Goal Thing::goal(const std::string &columns) const {
  Goal goal = {};
  goal.type = &type;
  goal.row = row_of(columns);
  if (!goal.row.external)
    value_replace(&goal.row.physical_id, nullptr);
  goal.ignored = value_get(goal.row.lifecycle, "ignore_changes");
  return goal;
}
