// The scheduler's promises, and the order of a traversal.
#include "tests/unit/tree.h"

#include "core/scheduler/traversal.h"

#include <atomic>
#include <functional>
#include <vector>

namespace {

class Scheduling : public testing::Test {
protected:
  // Whatever a task does, on its thread, and what it has been through.
  struct Script {
    std::function<void(ResourceCall &)> body;
    std::function<void(Task &)> begin = nullptr, end = nullptr;
    int ends = 0;
    bool has_begun = false;
  };

  void start(unsigned parallel, gint64 deadline = 0) {
    SchedulerConfig config = {&tree.journal, parallel, &cancel, deadline, nullptr};
    scheduler = scheduler_new(&config);
  }

  void TearDown() override { scheduler_free(scheduler); }

  static Script &script_of(Task *task) { return *static_cast<Script *>(task->data); }

  void submit(Script &script) {
    auto *task = g_new0(Task, 1);
    resource_call_init(&task->call, &settings, &thing.type, &instance->row, PROBLEM_FAILED);
    task->instance = instance;
    task->data = &script;
    task->callback = [](HearthCall *call) {
      script_of(reinterpret_cast<Task *>(call->resource)).body(*call->resource);
    };
    task->begin = [](Task *begun) {
      if (script_of(begun).begin)
        script_of(begun).begin(*begun);
    };
    task->end = [](Task *ended) {
      script_of(ended).ends++;
      script_of(ended).has_begun = ended->has_begun;
      if (script_of(ended).end)
        script_of(ended).end(*ended);
    };
    scheduler_submit(scheduler, task);
  }

  void run(std::vector<Script> &scripts) {
    for (Script &script : scripts)
      submit(script);
    scheduler_drain(scheduler);
    for (const Script &script : scripts)
      EXPECT_EQ(script.ends, 1);
  }

  static void wait_until_cancelled(ResourceCall &call) {
    if (!g_atomic_int_get(call.cancelled))
      call.wait_seconds = 1000;
  }

  Tree tree;
  Thing thing;
  Instance *instance = tree.add("{}");
  CallSettings settings = {};
  gint cancel = 0;
  Scheduler *scheduler = nullptr;
};

TEST_F(Scheduling, AnIntentIsCommittedBeforeItsCall) {
  Folder folder;
  std::string path = folder.path("state.db");
  Stats stats = {};
  StoreConfig config = {path.c_str(), nullptr, &stats, nullptr, nullptr, nullptr, false};
  Failure failure;
  g_autoptr(Store) store = store_open(&config, STORE_CREATE, failure);
  ASSERT_TRUE(store) << failure.message();
  tree.root->row.name = value_string("s");
  tree.root->row.uuid = value_string("u");
  tree.root->saving.is_stored = false;
  Opening opening = {};
  opening.command = "deploy";
  ASSERT_TRUE(journal_begin(&tree.journal, store, &opening));

  std::string seen;
  Script script = {[&](ResourceCall &) { seen = sql(path, "SELECT max(path) FROM events"); },
                   [&](Task &) { journal_event(&tree.journal, "intent", Status{}, nullptr); }};
  start(1);
  submit(script);
  scheduler_drain(scheduler);
  EXPECT_TRUE(contains(seen, "intent"));
}

TEST_F(Scheduling, NothingIsCalledOnceTheJournalHasFailed) {
  std::atomic<int> calls = 0;
  std::vector<Script> scripts(3, {[&](ResourceCall &) { calls++; }});
  g_set_error_literal(&tree.journal.error, G_FILE_ERROR, 0, "the disk is full");
  start(2);
  run(scripts);
  EXPECT_EQ(calls, 0);
  EXPECT_FALSE(scripts[0].has_begun);
  EXPECT_TRUE(scheduler_is_stopping(scheduler));
}

TEST_F(Scheduling, ATaskThatWaitsKeepsItsSlot) {
  int open = 0;
  int most = 0;
  std::atomic<int> calls = 0;
  std::vector<Script> scripts(7, {[&](ResourceCall &call) {
                                    calls++;
                                    call.wait_seconds = call.fields[HEARTH_FIELD_WAITS] ? -1 : 0.01;
                                  },
                                  [&](Task &) { most = std::max(most, ++open); },
                                  [&](Task &) { open--; }});
  start(3);
  run(scripts);
  EXPECT_EQ(most, 3);
  EXPECT_EQ(calls, 14);
}

TEST_F(Scheduling, StoppingEndsTheQueuedTasksWithoutStartingThem) {
  std::vector<Script> scripts(3, {[](ResourceCall &) {}});
  scripts[0].end = [&](Task &) { scheduler_stop(scheduler); };
  start(1);
  run(scripts);
  EXPECT_TRUE(scripts[0].has_begun);
  EXPECT_FALSE(scripts[1].has_begun || scripts[2].has_begun);
  EXPECT_EQ(scheduler_cancellation(scheduler), nullptr);
}

TEST_F(Scheduling, CancellingWakesATaskThatWaits) {
  std::vector<Script> scripts = {{wait_until_cancelled},
                                 {[&](ResourceCall &) { g_atomic_int_set(&cancel, 1); }}};
  start(2);
  run(scripts);
  EXPECT_STREQ(scheduler_cancellation(scheduler), CANCELLED);
}

TEST_F(Scheduling, ADeadlineEndsWaitsAndPauses) {
  bool has_resumed = false;
  std::vector<Script> scripts = {{wait_until_cancelled}};
  start(1, g_get_monotonic_time() + 20 * G_TIME_SPAN_MILLISECOND);
  scheduler_pause(
      scheduler, 1000, [](void *flag) { *static_cast<bool *>(flag) = true; }, &has_resumed);
  run(scripts);
  EXPECT_TRUE(has_resumed);
  EXPECT_STREQ(scheduler_cancellation(scheduler), "timed out");
}

TEST_F(Scheduling, WhatATaskRecordsIsInItsRowBeforeItGoesOn) {
  std::string seen;
  std::vector<Script> scripts = {{[&](ResourceCall &call) {
    resource_call_give(&call, HEARTH_FIELD_PHYSICAL_ID, string("made"));
    call.record(&call.call);
    seen = value_text(instance->row.physical_id);
  }}};
  start(1);
  run(scripts);
  EXPECT_EQ(seen, "made");
}

// Nodes are letters from "a".
struct Route {
  const char *name;
  std::vector<const char *> edges; // "ba": b needs a
  size_t count;
  bool is_reversed;
  char failing;
  const char *visits; // a capital is blocked
  Result result;
};

void PrintTo(const Route &route, std::ostream *out) { *out << route.name; }

class Traversing : public Scheduling, public testing::WithParamInterface<Route> {
public:
  Traversal traversal = {};
  std::string visits;
  int closes = 0;
};

TEST_P(Traversing, VisitsEachNodeOnceInOrder) {
  const Route &route = GetParam();
  g_autoptr(Graph) graph = graph_new(route.count);
  for (const char *edge : route.edges)
    graph_add_edge(graph, edge[0] - 'a', edge[1] - 'a');
  start(1);
  traversal.scheduler = scheduler;
  traversal.graph = graph;
  traversal.count = route.count;
  traversal.is_reversed = route.is_reversed;
  traversal.data = static_cast<Traversing *>(this);
  traversal.close = [](void *data) { static_cast<Traversing *>(data)->closes++; };
  traversal.visit = [](void *data, size_t index, bool is_blocked) {
    auto *self = static_cast<Traversing *>(data);
    self->visits += static_cast<char>((is_blocked ? 'A' : 'a') + index);
    Result own = self->visits.back() == GetParam().failing ? RESULT_FAILED : RESULT_DONE;
    traversal_finish(&self->traversal, index, is_blocked ? RESULT_SKIPPED : own);
  };
  traversal_start(&traversal);
  scheduler_drain(scheduler);
  EXPECT_EQ(visits, route.visits);
  EXPECT_EQ(traversal.result, route.result);
  EXPECT_EQ(closes, 1);
}

const Route routes[] = {
    {"empty", {}, 0, false, 0, "", RESULT_DONE},
    {"independent", {}, 3, false, 0, "abc", RESULT_DONE},
    {"chain", {"ab", "bc"}, 3, false, 0, "cba", RESULT_DONE},
    {"chain_reversed", {"ab", "bc"}, 3, true, 0, "abc", RESULT_DONE},
    {"diamond", {"ba", "ca", "db", "dc"}, 4, false, 0, "abcd", RESULT_DONE},
    {"failure_blocks_all_behind_it", {"ba", "cb"}, 4, false, 'a', "adBC", RESULT_FAILED},
    {"failure_reversed", {"ba", "ca"}, 3, true, 'c', "cbA", RESULT_FAILED},
};

INSTANTIATE_TEST_SUITE_P(Graphs, Traversing, testing::ValuesIn(routes),
                         [](const auto &each) { return each.param.name; });

} // namespace
