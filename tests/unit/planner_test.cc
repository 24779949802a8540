// The planner: a goal and the prior state in, a step out.
#include "tests/unit/tree.h"

#include "core/plan/planner.h"

#include <vector>

namespace {

struct Row {
  const char *name;
  std::vector<const char *> instances; // oldest first; their ids count from 1
  const char *goal;
  const char *expected; // as summary() gives it
  uint32_t type_flags = 0;
  const char *decisions = nullptr; // what the type's plan says of each instance
  void (*adjust)(Prior &prior) = nullptr;
};

void PrintTo(const Row &row, std::ostream *out) { *out << row.name; }

std::string mention(const char *role, const Instance *instance) {
  return instance ? std::string(", ") + role + " " + std::to_string(instance->row.id) : "";
}

std::string summary(const Decision &decision) {
  const Diff &diff = decision.diff;
  return std::string(action_names[diff.step.action]) + (diff.step.is_certain ? "" : "?") +
         (diff.step.is_destructive ? ", destructive" : "") + mention("keeps", decision.kept) +
         (decision.kept && diff.calls_update ? " with a call" : "") +
         mention("succeeds", decision.former) + mention("first deletes", decision.obstacle) +
         (diff.forbidden ? std::string(", forbids ") + value_text(diff.forbidden) : "");
}

class Planner : public testing::TestWithParam<Row> {};

TEST_P(Planner, Decides) {
  const Row &row = GetParam();
  Tree tree;
  Thing thing(row.type_flags);
  Held decisions = yaml(row.decisions ? row.decisions : "{}");
  g_autoptr(GArray) plans = g_array_new(false, false, sizeof(ProviderPlan));
  for (const char *columns : row.instances) {
    ProviderPlan plan = {};
    plan.instance = tree.add(columns);
    plan.decisions = const_cast<Value *>(static_cast<const Value *>(decisions));
    g_array_append_val(plans, plan);
  }
  g_auto(Goal) goal = thing.goal(row.goal);
  Prior prior = {};
  prior.current = stack_current(tree.root, goal.row.name);
  prior.newest = stack_newest(tree.root, goal.row.name);
  prior.plans = row.decisions ? plans : nullptr;
  prior.may_revive = true;
  if (row.adjust)
    row.adjust(prior);

  g_auto(Decision) decision = planner_decide(&goal, &prior);
  EXPECT_EQ(summary(decision), row.expected);
  EXPECT_EQ(tree.journal.changes, 0U);
}

const char *const EAST = "{properties: {size: 1, zone: east}}";
const char *const WEST = "{properties: {size: 1, zone: west}}";
const char *const LARGER = "{properties: {size: 2, zone: east}}";
const char *const RETIRED_EAST = "{retired: 1, properties: {size: 1, zone: east}}";

const Row edits[] = {
    {"nothing_yet", {}, EAST, "create"},
    {"no_change", {EAST}, EAST, "same, keeps 1"},
    {"in_place", {EAST}, LARGER, "update, keeps 1 with a call"},
    {"forcing", {EAST}, WEST, "replace, succeeds 1"},
    {"removed_property", {EAST}, "{properties: {size: 1}}", "replace, succeeds 1"},
    {"another_type", {"{implementation: Other}"}, "{}", "replace, succeeds 1"},
    {"another_name_for_the_type", {"{type: My::Alias}"}, "{}", "same, keeps 1"},
    {"fixed_property",
     {"{properties: {kind: a}}"},
     "{properties: {kind: b}}",
     "replace, succeeds 1, forbids kind"},
    {"metadata_alone", {"{}"}, "{metadata: {a: b}}", "update, keeps 1"},
    {"ignored",
     {"{lifecycle: {ignore_changes: [zone]}, properties: {zone: east}}"},
     "{lifecycle: {ignore_changes: [zone]}, properties: {zone: west}}",
     "same, keeps 1"},
    {"forced",
     {EAST},
     EAST,
     "replace, succeeds 1",
     0,
     nullptr,
     [](Prior &prior) { prior.is_forced = true; }},
    {"moved", {EAST}, EAST, "update, keeps 1", 0, nullptr, [](Prior &p) { p.is_moved = true; }},
    {"imported", {}, EAST, "import", 0, nullptr, [](Prior &prior) { prior.is_imported = true; }},
    {"newly_external", {EAST}, "{external: 1}", "import"},
    {"still_external", {"{external: 1}"}, "{external: 1, properties: {size: 9}}", "same, keeps 1"},
};

const Row unknowns[] = {
    {"in_place", {EAST}, "{properties: {size: '?', zone: east}}", "update?, keeps 1 with a call"},
    {"forcing", {EAST}, "{properties: {size: 1, zone: '?'}}", "replace?, succeeds 1"},
    {"beside_a_cause", {EAST}, "{properties: {size: '?', zone: west}}", "replace, succeeds 1"},
    {"worst_case_wins", {EAST}, "{properties: {size: 2, zone: '?'}}", "replace?, succeeds 1"},
    {"fixed_property",
     {"{properties: {kind: a}}"},
     "{properties: {kind: '?'}}",
     "replace?, succeeds 1"},
};

const Row answers[] = {
    {"same_meaning", {EAST}, WEST, "same, keeps 1", 0, "{zone: 0}"},
    {"update_will_do", {EAST}, WEST, "update, keeps 1 with a call", 0, "{zone: 1}"},
    {"update_will_not_do", {EAST}, LARGER, "replace, succeeds 1", 0, "{size: 2}"},
    {"only_stored", {EAST}, WEST, "update, keeps 1", 0, "{zone: 3}"},
    {"destructive", {EAST}, LARGER, "update, destructive, keeps 1 with a call", 0, "{size: 4}"},
    {"not_edited", {EAST}, EAST, "same, keeps 1", 0, "{zone: 2}"},
    {"whole_plan", {EAST}, EAST, "replace, succeeds 1", HEARTH_TYPE_WHOLE_PLAN, "{expiry: 2}"},
};

const Row failures[] = {
    {"create_without_an_object", {"{status: CREATE_FAILED, physical_id: null}"}, "{}", "create"},
    {"create_with_an_object", {"{status: CREATE_FAILED}"}, "{}", "replace, succeeds 1"},
    {"update", {"{status: UPDATE_FAILED}"}, "{}", "update, keeps 1 with a call"},
    {"update_of_a_type_that_cannot_retry",
     {"{status: UPDATE_FAILED}"},
     "{}",
     "replace, succeeds 1",
     HEARTH_TYPE_REPLACE_FAILED},
    {"delete", {"{status: DELETE_FAILED}"}, "{}", "replace, succeeds 1, first deletes 1"},
    {"delete_of_what_is_whole",
     {"{status: DELETE_FAILED}"},
     "{}",
     "update, keeps 1",
     0,
     nullptr,
     [](Prior &prior) { prior.whole = prior.current; }},
    {"delete_of_an_old_one_that_is_whole",
     {"{retired: 1, status: DELETE_FAILED, properties: {size: 1, zone: east}}", WEST},
     EAST,
     "replace, keeps 1",
     0,
     nullptr,
     [](Prior &prior) { prior.whole = prior.newest->previous; }},
    {"object_taken_along",
     {EAST},
     EAST,
     "create",
     0,
     nullptr,
     [](Prior &prior) { prior.gone = prior.current; }},
    {"move_of_a_create_without_an_object",
     {"{status: CREATE_FAILED, physical_id: null}"},
     "{}",
     "create",
     0,
     nullptr,
     [](Prior &prior) { prior.is_moved = true; }},
};

const Row orders[] = {
    {"by_the_type", {EAST}, WEST, "replace, succeeds 1, first deletes 1", HEARTH_TYPE_DELETE_FIRST},
    {"by_the_template",
     {EAST},
     "{lifecycle: {delete_before_replace: true}}",
     "replace, succeeds 1, first deletes 1"},
    {"template_over_type",
     {EAST},
     "{lifecycle: {delete_before_replace: false}}",
     "replace, succeeds 1",
     HEARTH_TYPE_DELETE_FIRST},
};

const Row revivals[] = {
    {"as_it_is", {RETIRED_EAST, WEST}, EAST, "replace, keeps 1"},
    {"with_an_update", {RETIRED_EAST, WEST}, LARGER, "replace, keeps 1 with a call"},
    {"with_no_successor", {RETIRED_EAST}, EAST, "create, keeps 1"},
    {"not_if_the_current_one_will_do", {RETIRED_EAST, WEST}, WEST, "same, keeps 2"},
    {"not_if_it_is_broken",
     {"{retired: 1, status: CREATE_FAILED, properties: {size: 1, zone: east}}", WEST},
     EAST,
     "replace, succeeds 2"},
    {"of_a_shared_object",
     {RETIRED_EAST, WEST},
     EAST,
     "replace, keeps 1 with a call",
     HEARTH_TYPE_SHARED_IDS},
    {"by_a_rollback_although_the_successor_would_do",
     {RETIRED_EAST, EAST},
     EAST,
     "replace, keeps 1",
     0,
     nullptr,
     [](Prior &prior) { prior.restored = prior.newest->previous; }},
};

std::string name_of(const testing::TestParamInfo<Row> &info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Edits, Planner, testing::ValuesIn(edits), name_of);
INSTANTIATE_TEST_SUITE_P(Unknowns, Planner, testing::ValuesIn(unknowns), name_of);
INSTANTIATE_TEST_SUITE_P(Answers, Planner, testing::ValuesIn(answers), name_of);
INSTANTIATE_TEST_SUITE_P(Failures, Planner, testing::ValuesIn(failures), name_of);
INSTANTIATE_TEST_SUITE_P(DeleteFirst, Planner, testing::ValuesIn(orders), name_of);
INSTANTIATE_TEST_SUITE_P(Revivals, Planner, testing::ValuesIn(revivals), name_of);

} // namespace
