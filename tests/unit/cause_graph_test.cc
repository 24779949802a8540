#include "core/plan/cause_graph.h"

#include <gtest/gtest.h>

#include <set>
#include <vector>

namespace {

class Causes : public testing::Test {
protected:
  ~Causes() override { cause_graph_free(graph); }

  Cause join(const std::vector<Cause> &causes) {
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(Cause));
    g_array_append_vals(parts, causes.data(), causes.size());
    return cause_join(graph, parts);
  }

  std::set<Cause> spread(Cause cause) {
    g_autoptr(GHashTable) reached = g_hash_table_new(nullptr, nullptr);
    cause_spread(graph, cause, reached);
    g_autoptr(GList) keys = g_hash_table_get_keys(reached);
    std::set<Cause> found;
    for (const GList *key = keys; key; key = key->next)
      found.insert(GPOINTER_TO_UINT(key->data));
    return found;
  }

  CauseGraph *graph = cause_graph_new();
};

TEST_F(Causes, JoiningFewerThanTwoMakesNothing) {
  Cause a = cause_new(graph);
  EXPECT_EQ(join({}), 0U);
  EXPECT_EQ(join({0, 0}), 0U);
  EXPECT_EQ(join({0, a, 0, a}), a);
  EXPECT_TRUE(spread(0).empty());
}

TEST_F(Causes, OneSpreadsToAllThatItIsAPartOf) {
  Cause a = cause_new(graph), b = cause_new(graph), c = cause_new(graph);
  Cause ab = join({a, 0, b}), bc = join({b, c}), abc = join({ab, c});
  EXPECT_EQ(spread(a), std::set({a, ab, abc}));
  EXPECT_EQ(spread(b), std::set({b, ab, bc, abc}));
  EXPECT_EQ(spread(bc), std::set({bc}));
}

} // namespace
