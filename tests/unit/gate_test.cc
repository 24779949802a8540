// The gate: each rule, and each exemption from it.
#include "tests/unit/tree.h"

#include "core/plan/gate.h"

#include <utility>

namespace {

// A proposal about "stack/it", for a row's `adjust` to change.
struct Scene {
  Gate gate;
  Step step;
  Proposal proposal;
  Registry registry;
  Marks *marks;
  Plan *approved;
  Instance *owner, *instance;
};

struct Row {
  const char *name;
  Action action;
  const char *owner, *instance, *goal; // their columns; a delete has no goal
  const char *expected;                // "allow", "forget", or a part of the refusal
  void (*adjust)(Scene &scene) = nullptr;
};

void PrintTo(const Row &row, std::ostream *out) { *out << row.name; }

class TheGate : public testing::TestWithParam<Row> {};

TEST_P(TheGate, Rules) {
  const Row &row = GetParam();
  Tree tree;
  Thing thing;
  g_autoptr(Marks) marks = marks_new();
  g_autoptr(Plan) approved = plan_new();
  g_auto(Goal) goal = thing.goal(row.goal ? row.goal : "{}");
  char path[] = "stack/it";
  Scene scene = {};
  scene.registry.resources = value_empty_map();
  scene.marks = marks;
  scene.approved = approved;
  scene.owner = tree.add(row.owner);
  scene.instance = tree.add(row.instance, scene.owner);
  scene.gate.marks = marks;
  scene.gate.applies = true;
  scene.step.path = path;
  scene.step.action = row.action;
  scene.step.is_certain = true;
  scene.proposal.step = &scene.step;
  scene.proposal.instance = scene.instance;
  scene.proposal.goal = row.goal ? &goal : nullptr;
  scene.proposal.stack = scene.owner->child;
  scene.proposal.registry = &scene.registry;
  if (row.adjust)
    row.adjust(scene);

  g_autoptr(Diagnostics) problems = diagnostics_new();
  Ruling ruling = gate_check(&scene.gate, &scene.proposal, problems);
  ASSERT_EQ(problems->errors, ruling == RULING_REFUSE ? 1U : 0U);
  if (ruling == RULING_REFUSE)
    EXPECT_TRUE(
        contains(static_cast<Diagnostic *>(problems->items->pdata[0])->detail, row.expected));
  else
    EXPECT_STREQ(ruling == RULING_ALLOW ? "allow" : "forget", row.expected);
  value_unref(scene.registry.resources);
}

void uncertain(Scene &scene) { scene.step.is_certain = false; }
void in_a_preview(Scene &scene) { scene.gate.applies = false; }
void owner_stays(Scene &scene) { marks_add(scene.marks, scene.owner, MARK_WANTED); }
void about_the_owner(Scene &scene) {
  scene.proposal.instance = scene.owner;
  scene.proposal.stack = scene.owner->stack;
}

// Of a run that made whatever has a higher id than ORIGIN.
template <int ORIGIN> void rolling_back(Scene &scene) {
  static Undo *const undo = undo_new(steps_new(), ORIGIN);
  scene.gate.undo = undo;
}

void restricted(Scene &scene) {
  scene.registry.resources = yaml("{it: {restricted_actions: [replace]}}").ref();
}

template <Action ACTION> void approving(Scene &scene) {
  Step step = {};
  step.path = g_strdup(scene.step.path);
  step.action = ACTION;
  step.is_certain = true;
  plan_add(scene.approved, step);
  scene.gate.approved = scene.approved;
}

template <Action ACTION> void previewing(Scene &scene) {
  approving<ACTION>(scene);
  std::swap(scene.gate.approved, scene.gate.previewed);
}

void wiping(Scene &scene) { scene.step.is_destructive = scene.proposal.surely_wipes = true; }

template <void (*...CHANGES)(Scene &)> void all(Scene &scene) { (CHANGES(scene), ...); }

const char *const PLAIN = "{}";
const char *const PROTECTED = "{lifecycle: {protect: true}}";
const char *const RETAINED = "{deletion_policy: Retain}";
const char *const INTERRUPTED_CREATE = "{status: CREATE_IN_PROGRESS}";

const Row protection[] = {
    {"none", ACTION_DELETE, PLAIN, PLAIN, nullptr, "allow"},
    {"delete", ACTION_DELETE, PLAIN, PROTECTED, nullptr, "deleted, but is protected"},
    {"delete_inside", ACTION_DELETE, PROTECTED, PLAIN, nullptr, "deleted, but is protected"},
    {"replace", ACTION_REPLACE, PLAIN, PLAIN, PROTECTED, "replaced, but is protected"},
    {"replace_inside", ACTION_REPLACE, PROTECTED, PLAIN, PLAIN, "replaced, but is protected"},
    {"replace_around", ACTION_REPLACE, PLAIN, PROTECTED, PLAIN, "but holds", about_the_owner},
    {"unprotect_and_replace", ACTION_REPLACE, PLAIN, PROTECTED, PLAIN, "allow"},
    {"update", ACTION_UPDATE, PLAIN, PROTECTED, PROTECTED, "allow"},
    {"destructive_update", ACTION_UPDATE, PLAIN, PLAIN, PROTECTED, "is destructive", wiping},
    {"uncertain", ACTION_REPLACE, PLAIN, PLAIN, PROTECTED, "allow", all<uncertain, in_a_preview>},
    {"never_made", ACTION_DELETE, PLAIN, "{status: CREATE_FAILED, lifecycle: {protect: true}}",
     nullptr, "allow"},
    {"already_replaced", ACTION_DELETE, PLAIN, "{retired: 1, lifecycle: {protect: true}}", nullptr,
     "allow"},
    {"rollback_of_an_old_one", ACTION_REPLACE, PLAIN, PLAIN, PROTECTED, "is protected",
     rolling_back<9>},
    {"rollback_of_a_replacement", ACTION_REPLACE, PLAIN, PLAIN, PROTECTED, "allow",
     rolling_back<1>},
};

const Row keeping[] = {
    {"retain", ACTION_DELETE, PLAIN, RETAINED, nullptr, "forget"},
    {"retain_around", ACTION_DELETE, RETAINED, PLAIN, nullptr, "forget"},
    {"dropped_from_a_retained_stack", ACTION_DELETE, RETAINED, PLAIN, nullptr, "allow",
     owner_stays},
    {"adopted", ACTION_DELETE, PLAIN, "{adopted: 1}", nullptr, "allow"},
    {"adopted_by_a_failed_run", ACTION_DELETE, PLAIN, "{adopted: 1}", nullptr, "forget",
     rolling_back<1>},
    {"adopted_by_a_failed_create", ACTION_DELETE, PLAIN, "{adopted: 1, status: CREATE_FAILED}",
     nullptr, "forget"},
    {"twin", ACTION_DELETE, PLAIN, PLAIN, nullptr, "moved_from",
     [](Scene &scene) { scene.proposal.twin = scene.owner; }},
    {"external", ACTION_DELETE, PLAIN, "{external: 1}", nullptr, "forget"},
    {"another_external_id", ACTION_IMPORT, PLAIN, "{external: 1}", "{external: 1}",
     "external_id cannot be changed"},
};

const Row limits[] = {
    {"restricted", ACTION_REPLACE, PLAIN, PLAIN, PLAIN, "restricted_actions", restricted},
    {"not_restricted", ACTION_UPDATE, PLAIN, PLAIN, PLAIN, "allow", restricted},
    {"restricted_in_a_rollback", ACTION_REPLACE, PLAIN, PLAIN, PLAIN, "allow",
     all<restricted, rolling_back<9>>},
    {"approved", ACTION_UPDATE, PLAIN, PLAIN, PLAIN, "allow", approving<ACTION_UPDATE>},
    {"beyond_the_plan", ACTION_REPLACE, PLAIN, PLAIN, PLAIN, "not in the plan",
     approving<ACTION_UPDATE>},
    {"destructive_beyond_the_plan", ACTION_UPDATE, PLAIN, PLAIN, PLAIN, "(destructive update)",
     all<wiping, approving<ACTION_UPDATE>>},
    {"unforeseen", ACTION_REPLACE, PLAIN, PLAIN, PLAIN, "could not foresee",
     previewing<ACTION_UPDATE>},
    {"unforeseen_but_harmless", ACTION_UPDATE, PLAIN, PLAIN, PLAIN, "allow",
     previewing<ACTION_CREATE>},
    {"half_of_a_replacement", ACTION_DELETE, PLAIN, PLAIN, nullptr, "allow",
     approving<ACTION_REPLACE>},
    {"unknown", ACTION_UPDATE, PLAIN, PLAIN, "{properties: {size: '?'}}", "has not been deployed"},
    {"unknown_in_a_preview", ACTION_UPDATE, PLAIN, PLAIN, "{properties: {size: '?'}}", "allow",
     in_a_preview},
    {"fixed_property", ACTION_REPLACE, PLAIN, PLAIN, PLAIN, "cannot be changed",
     [](Scene &scene) { scene.proposal.forbidden = scene.instance->row.name; }},
    {"interrupted", ACTION_DELETE, PLAIN, INTERRUPTED_CREATE, nullptr, "was interrupted"},
    {"being_made_by_another_process", ACTION_DELETE, PLAIN, INTERRUPTED_CREATE, nullptr, "allow",
     [](Scene &scene) { scene.gate.has_writer = true; }},
};

std::string name_of(const testing::TestParamInfo<Row> &info) { return info.param.name; }

INSTANTIATE_TEST_SUITE_P(Protect, TheGate, testing::ValuesIn(protection), name_of);
INSTANTIATE_TEST_SUITE_P(Keep, TheGate, testing::ValuesIn(keeping), name_of);
INSTANTIATE_TEST_SUITE_P(Limit, TheGate, testing::ValuesIn(limits), name_of);

} // namespace
