// The parent proxy, held to the SQL that SQLite itself saw run.
#include "tests/unit/support.h"

#include "core/eval/parent.h"

#include <atomic>
#include <sqlite3.h>
#include <thread>
#include <vector>

namespace {

struct Trace {
  std::vector<std::string> statements;
  int rows = 0;
  int instructions = 0; // of SQLite's virtual machine
};

Trace *tracing; // a global, since an automatic extension is given no data

int record(unsigned event, void *data, void *subject, void * /*detail*/) {
  auto *trace = static_cast<Trace *>(data);
  auto *statement = static_cast<sqlite3_stmt *>(subject);
  if (event == SQLITE_TRACE_STMT)
    trace->statements.emplace_back(sqlite3_sql(statement));
  else if (event == SQLITE_TRACE_ROW)
    trace->rows++;
  else
    trace->instructions += sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_VM_STEP, true);
  return 0;
}

int start_tracing(sqlite3 *db, char ** /*message*/, const sqlite3_api_routines * /*api*/) {
  return sqlite3_trace_v2(db, SQLITE_TRACE_STMT | SQLITE_TRACE_ROW | SQLITE_TRACE_PROFILE, record,
                          tracing);
}

class ParentProxy : public testing::Test {
protected:
  static constexpr int64_t OWNER_ID = 2;

  void SetUp() override {
    tracing = &trace;
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(start_tracing));
    StoreConfig config = {path.c_str(), nullptr, &stats, nullptr, nullptr, nullptr, false};
    store = store_open(&config, STORE_CREATE, failure);
    sqlite3_reset_auto_extension(); // other connections are not traced
    ASSERT_TRUE(store) << failure.message();

    StackRow root = {};
    root.id = root.root_id = 1;
    stack = stack_new(&root);
    ResourceRow row = {};
    row.id = OWNER_ID;
    row.stack_id = 1;
    row.name = value_string("child");
    row.type = value_string("child.yaml");
    row.implementation = value_string("template");
    row.properties = yaml("{size: 3}").ref();
    row.metadata = yaml("{from: template}").ref();
    owner = stack_add(stack, &row);
    StackRow nested = {};
    nested.owner_id = OWNER_ID;
    child = stack_new(&nested);
    instance_adopt(owner, stack_ref(child));
    cost();
  }

  void TearDown() override {
    g_clear_pointer(&parent, parent_unref);
    g_clear_pointer(&child, stack_unref);
    free_parent_stack();
    g_clear_pointer(&store, store_close);
  }

  void store_owner() {
    ASSERT_TRUE(store_insert(store, TABLE_RESOURCES, &owner->row, failure)) << failure.message();
    owner->saving.is_stored = true;
    cost();
  }

  void free_parent_stack() { g_clear_pointer(&stack, stack_unref); }

  std::string metadata() { return json(Held(parent_metadata(parent, failure))); }

  std::string properties() {
    const ResourceRow *definition = parent_definition(parent, failure);
    return json(definition ? definition->properties : nullptr);
  }

  // Since it was last asked for. Our own counter must agree with SQLite.
  std::string cost() {
    std::string text =
        take(g_strdup_printf("%zu queries, %d rows", trace.statements.size(), trace.rows));
    if (parent) {
      EXPECT_EQ(stats.rows_read, trace.rows);
    }
    trace = {};
    stats = {};
    return text;
  }

  Folder folder;
  std::string path = folder.path("hearth.db");
  Failure failure;
  Trace trace;
  Stats stats = {};
  Store *store = nullptr;
  Stack *stack = nullptr, *child = nullptr;
  Instance *owner = nullptr;
  Parent *parent = nullptr;
};

constexpr char NOTHING[] = "0 queries, 0 rows";
constexpr char ONE_ROW[] = "1 queries, 1 rows";
constexpr char FROM_TEMPLATE[] = R"({"from":"template"})";
constexpr char PROPERTIES[] = R"({"size":3})";
constexpr char OVERRIDE[] = R"(UPDATE resources SET metadata_override = '{"from":"outside"}')";
constexpr char FROM_OUTSIDE[] = R"({"from":"outside"})";

TEST_F(ParentProxy, IsMadeWithoutAQuery) {
  store_owner();
  parent = parent_new(owner, nullptr, store);
  g_autoptr(Parent) stored = parent_new_stored(OWNER_ID, store);
  EXPECT_EQ(cost(), NOTHING);
}

TEST_F(ParentProxy, ALivingParentAnswersFromMemory) {
  store_owner();
  parent = parent_new(owner, nullptr, store);
  EXPECT_EQ(metadata(), FROM_TEMPLATE);
  EXPECT_EQ(properties(), PROPERTIES);
  value_replace(&owner->row.metadata, yaml("{from: memory}").ref());
  EXPECT_EQ(metadata(), R"({"from":"memory"})");
  EXPECT_EQ(cost(), NOTHING);
}

TEST_F(ParentProxy, AParentFreedUnderItsChildCostsOneRowEachTime) {
  store_owner();
  parent = parent_new(owner, nullptr, store);
  EXPECT_EQ(metadata(), FROM_TEMPLATE);
  WeakCell *cell = weak_cell_ref(stack->cell);
  free_parent_stack();
  EXPECT_EQ(weak_cell_lock(cell), nullptr) << "neither child nor proxy keeps the parent alive";
  weak_cell_unref(cell);
  EXPECT_EQ(child->owner, nullptr);
  for (int i = 0; i < 2; i++) {
    EXPECT_EQ(metadata(), FROM_TEMPLATE);
    EXPECT_EQ(cost(), ONE_ROW);
  }
}

TEST_F(ParentProxy, TheOneRowIsFoundByItsKeyHoweverLargeTheParent) {
  store_owner();
  parent = parent_new_stored(OWNER_ID, store);
  auto ask = [&] {
    g_autoptr(Parent) fresh = parent_new_stored(OWNER_ID, store);
    cost();
    EXPECT_TRUE(Held(parent_metadata(fresh, failure)));
    EXPECT_TRUE(parent_definition(fresh, failure));
    return trace;
  };
  ask(); // so that the statements are prepared
  Trace alone = ask();
  sql(path, "WITH n (i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) "
            "INSERT INTO resources (id, stack_id, name, type, implementation, status, retired, "
            "external, created_at) SELECT i, 1, i, '', '', 'CREATE_COMPLETE', 0, 0, 0 FROM n");
  Trace among_many = ask();
  EXPECT_GT(alone.instructions, 0);
  EXPECT_EQ(among_many.instructions, alone.instructions);
  ASSERT_EQ(among_many.statements.size(), 2U);
  for (const std::string &statement : among_many.statements)
    EXPECT_TRUE(contains(sql(path, "EXPLAIN QUERY PLAN " + statement),
                         "USING INTEGER PRIMARY KEY (rowid=?)"));
}

TEST_F(ParentProxy, BeforeItsRowIsStoredTheDefinitionAnswers) {
  parent = parent_new(owner, nullptr, store);
  g_auto(ResourceRow) later = owner->row;
  row_retain(TABLE_RESOURCES, &later);
  free_parent_stack();
  EXPECT_EQ(metadata(), FROM_TEMPLATE);
  EXPECT_EQ(properties(), PROPERTIES);
  EXPECT_EQ(cost(), "1 queries, 0 rows");

  ASSERT_TRUE(store_insert(store, TABLE_RESOURCES, &later, failure));
  sql(path, OVERRIDE);
  EXPECT_EQ(metadata(), FROM_OUTSIDE);
  sql(path, "DELETE FROM resources");
  EXPECT_EQ(metadata(), "(none)") << "once it has been seen, a missing row is a deleted one";
}

TEST_F(ParentProxy, WorksWithoutADatabase) {
  parent = parent_new(owner, nullptr, nullptr);
  free_parent_stack();
  EXPECT_EQ(metadata(), FROM_TEMPLATE);
  EXPECT_EQ(properties(), PROPERTIES);
}

TEST_F(ParentProxy, TheDefinitionIsLoadedOnce) {
  store_owner();
  parent = parent_new_stored(OWNER_ID, store);
  EXPECT_EQ(properties(), PROPERTIES);
  EXPECT_EQ(cost(), ONE_ROW);
  sql(path, "UPDATE resources SET properties = '{}'");
  EXPECT_EQ(properties(), PROPERTIES);
  EXPECT_EQ(cost(), NOTHING);
}

TEST_F(ParentProxy, ALoadedDefinitionNeverAnswersForMetadata) {
  store_owner();
  parent = parent_new_stored(OWNER_ID, store);
  EXPECT_EQ(properties(), PROPERTIES);
  cost();
  sql(path, R"(UPDATE resources SET metadata = '{"from":"outside"}')");
  EXPECT_EQ(metadata(), FROM_OUTSIDE);
  EXPECT_EQ(cost(), ONE_ROW);
  sql(path, "DELETE FROM resources");
  EXPECT_EQ(metadata(), "(none)");
  EXPECT_TRUE(failure.is(ERROR_NOT_FOUND, "has been deleted"));
}

TEST_F(ParentProxy, SeesWhatAnotherConnectionCommitsAndNothingSooner) {
  store_owner();
  parent = parent_new_stored(OWNER_ID, store);
  Stats other_stats = {};
  StoreConfig config = {path.c_str(), nullptr, &other_stats, nullptr, nullptr, nullptr, false};
  g_autoptr(Store) other = store_open(&config, STORE_WRITE, failure);
  ASSERT_TRUE(other && store_begin(other, true, failure) &&
              store_override_metadata(other, OWNER_ID, yaml("{from: outside}"), failure));
  EXPECT_EQ(metadata(), FROM_TEMPLATE);
  ASSERT_TRUE(store_end(other, true, failure));
  EXPECT_EQ(metadata(), FROM_OUTSIDE);
  EXPECT_EQ(cost(), "2 queries, 2 rows");
}

TEST_F(ParentProxy, SeesWhatAnotherProcessCommits) {
  store_owner();
  parent = parent_new_stored(OWNER_ID, store);
  EXPECT_EQ(metadata(), FROM_TEMPLATE);
  const char *script = "import sqlite3, sys\n"
                       "sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2])";
  const char *argv[] = {"python3", "-c", script, path.c_str(), OVERRIDE, nullptr};
  int status = -1;
  ASSERT_TRUE(g_spawn_sync(nullptr, const_cast<char **>(argv), nullptr, G_SPAWN_SEARCH_PATH,
                           nullptr, nullptr, nullptr, nullptr, &status, failure))
      << failure.message();
  ASSERT_EQ(status, 0);
  EXPECT_EQ(metadata(), FROM_OUTSIDE);
  EXPECT_EQ(cost(), "2 queries, 2 rows");
}

TEST_F(ParentProxy, ADeletedRowIsAnError) {
  store_owner();
  parent = parent_new(owner, nullptr, store);
  free_parent_stack();
  sql(path, "DELETE FROM resources");
  EXPECT_EQ(metadata(), "(none)");
  EXPECT_TRUE(failure.is(ERROR_NOT_FOUND, "has been deleted"));
  EXPECT_EQ(properties(), "(none)");
  EXPECT_TRUE(failure.is(ERROR_NOT_FOUND, "has been deleted"));
  EXPECT_EQ(cost(), "2 queries, 0 rows");
}

TEST_F(ParentProxy, AnOwnerRemovedFromALivingStackIsAnError) {
  store_owner();
  parent = parent_new(owner, nullptr, store);
  owner->saving.is_removed = true;
  EXPECT_EQ(metadata(), "(none)");
  EXPECT_TRUE(failure.is(ERROR_NOT_FOUND));
  EXPECT_EQ(properties(), "(none)");
  EXPECT_TRUE(failure.is(ERROR_NOT_FOUND));
  EXPECT_EQ(cost(), NOTHING);
}

TEST_F(ParentProxy, ADamagedRowIsNotTakenForAMissingOne) {
  parent = parent_new(owner, nullptr, store);
  ASSERT_TRUE(store_insert(store, TABLE_RESOURCES, &owner->row, failure));
  free_parent_stack();
  sql(path, "UPDATE resources SET metadata = '{'");
  EXPECT_EQ(metadata(), "(none)");
  EXPECT_TRUE(failure.is(ERROR_DATABASE, "is corrupt"));
}

TEST_F(ParentProxy, AnswersWhileAnotherThreadFreesTheParent) {
  store_owner();
  for (int round = 0; round < 100; round++) {
    Stack *copy = stack_copy(stack);
    g_autoptr(Parent) proxy = parent_new(stack_instance(copy, 0), nullptr, store);
    std::thread freeing(stack_unref, copy);
    // Until an answer has come from the row, which means that the parent is gone.
    for (trace = {}; !trace.rows && !HasFailure(); std::this_thread::yield())
      EXPECT_EQ(json(Held(parent_metadata(proxy, failure))), FROM_TEMPLATE);
    freeing.join();
  }
}

TEST(WeakCell, OfTwoThreadsExactlyOneDestroysTheObject) {
  struct Object {
    WeakCell *cell;
    std::atomic<int> destroyed;
  };
  std::vector<Object> objects(20000);
  for (Object &object : objects)
    object.cell = weak_cell_ref(weak_cell_new(&object));
  std::atomic<size_t> reached{0};
  std::atomic<int> revived{0};
  std::thread holder([&] {
    // Keeps trying the object that the owner is about to drop.
    for (size_t i = 0; (i = reached) < objects.size();) {
      if (auto *object = static_cast<Object *>(weak_cell_lock(objects[i].cell))) {
        revived += object->destroyed;
        object->destroyed += weak_cell_unlock(object->cell);
      }
    }
  });
  for (; reached < objects.size(); reached++)
    objects[reached].destroyed += weak_cell_unlock(objects[reached].cell);
  holder.join();
  int wrong = 0;
  for (Object &object : objects) {
    wrong += object.destroyed != 1 || weak_cell_lock(object.cell);
    weak_cell_unref(object.cell);
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(revived, 0);
}

} // namespace
