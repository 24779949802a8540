// The order of deletes across stacks, and which dependents go before a delete-first replacement.
#include "tests/unit/tree.h"

#include "core/plan/early.h"

#include <algorithm>
#include <vector>

namespace {

class Deleting : public testing::Test {
protected:
  // Its name is its physical id too.
  Instance *add(const std::string &name, const std::string &more = "", Instance *owner = nullptr) {
    return tree.add("{name: " + name + ", physical_id: " + name + ", " + more + "}", owner);
  }

  static std::string names(const std::vector<const Instance *> &instances) {
    std::string text;
    for (const Instance *instance : instances)
      text += value_text(instance->row.name);
    std::sort(text.begin(), text.end());
    return text;
  }

  // The plain instances that must go before this one.
  std::string before(Instance *last) {
    g_autoptr(DeleteOrder) whole = delete_order_new(tree.root->instances, nullptr, nullptr);
    g_autoptr(DeleteOrder) part = delete_order_part(whole, last);
    std::vector<const Instance *> found;
    for (guint i = 0; i < part->points->len; i++) {
      const Instance *instance = delete_order_point(part, i)->instance;
      if (instance != last && !instance->child)
        found.push_back(instance);
    }
    return names(found);
  }

  std::string early_for(Instance *obstacle) {
    g_autoptr(DeleteOrder) whole = delete_order_new(tree.root->instances, nullptr, nullptr);
    g_autoptr(DeleteOrder) part = delete_order_part(whole, obstacle);
    g_autoptr(GPtrArray) going = early_select(early, part, obstacle, nullptr);
    auto **first = reinterpret_cast<Instance **>(going->pdata);
    return names({first, first + going->len});
  }

  Cause replacing(int64_t id) {
    Instance replaced{};
    replaced.row.id = id;
    Fate *fate = early_note(early, &replaced);
    return fate->as_cause = fate->as_cause ? fate->as_cause : cause_new(early->causes);
  }

  // With the id of a cause, its replacement is uncertain.
  Fate *goes(const Instance *instance, int64_t cause = 0) {
    Fate *fate = early_note(early, instance);
    fate->goes = true;
    fate->is_doubtful = cause != 0;
    fate->causes = cause ? replacing(cause) : 0;
    return fate;
  }

  void TearDown() override { early_plan_free(early); }

  Tree tree;
  EarlyPlan *early = early_plan_new();
};

TEST_F(Deleting, WhatAStackNeedsGoesAfterAllThatItHolds) {
  Instance *base = add("a");
  Instance *stack = add("s", "token: null, dependencies: [1]");
  Instance *inner = add("b", "", stack);
  add("c", "dependencies: [2]");
  add("d");
  EXPECT_EQ(before(base), "bc");
  EXPECT_EQ(before(inner), "c");
}

TEST_F(Deleting, AMovedInstanceKeepsThePlaceOfItsOldStack) {
  Instance *base = add("a");
  add("x", "", add("s", "token: null, dependencies: [1]"));
  add("c", "dependencies: [2]");
  Instance *moved = add("m", "former_dependencies: [-2]");
  EXPECT_EQ(before(moved), "c");
  EXPECT_EQ(before(base), "cmx");
}

TEST_F(Deleting, InACycleThePropertiesTellWhatStandsOnWhat) {
  Instance *neighbour = add("n", "dependencies: [2], properties: {on: y}");
  Instance *stack = add("s", "token: null, former_dependencies: [1]");
  Instance *old = add("x", "properties: {on: [n]}", stack);
  Instance *fresh = add("y", "", stack);
  EXPECT_EQ(before(old), "");
  EXPECT_EQ(before(neighbour), "x");
  EXPECT_EQ(before(fresh), "nx");
}

TEST_F(Deleting, SoDoTheyOnceADependencyHasBeenReplacedWithoutItsDependent) {
  add("u", "dependencies: [99], properties: {on: a}");
  EXPECT_EQ(before(add("a")), "u");
}

TEST_F(Deleting, EarlyGoWhatIsSureToAndWhatItsUnknownsForce) {
  Instance *obstacle = add("a");
  goes(add("b", "dependencies: [1]"));
  goes(add("c", "dependencies: [1]"), 1);
  goes(add("d", "dependencies: [3]"), 3);
  EXPECT_EQ(early_for(obstacle), "abcd");
}

TEST_F(Deleting, NothingElseDoes) {
  Instance *obstacle = add("a");
  add("k", "dependencies: [1]");                            // kept
  goes(add("g", "dependencies: [1]"), 7);                   // by a guess about something else
  goes(add("h", "dependencies: [3]"), 3);                   // or about that
  goes(add("v", "dependencies: [1], token: null"));         // without effects
  goes(add("r", "dependencies: [1]"))->keeps_object = true; // retained
  goes(add("u"));                                           // unrelated
  EXPECT_EQ(early_for(obstacle), "a");
}

} // namespace
