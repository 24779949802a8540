// The stored form of values, and the store on a real SQLite file. Where POSTGRESQL_DATABASE holds
// the URL of a database that may be emptied, the store's tests run on that too.
#include "tests/unit/support.h"

#include "db/codec.h"
#include "db/lock.h"

extern "C" {
#include "db/tables.h"
}

#if WITH_POSTGRESQL
#include <libpq-fe.h>
#endif
#include <functional>
#include <netinet/in.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace {

using Key = std::shared_ptr<Cipher>;

Key key_from(const std::string &text) {
  Folder folder;
  return {cipher_from_file(folder.write("key", text).c_str(), nullptr), cipher_free};
}

Key the_key() { return key_from("sixteen bytes or more"); }

std::string encode(const Value *value, const Cipher *cipher = nullptr) {
  Codec codec = {cipher, false, nullptr, nullptr, nullptr};
  g_autoptr(GString) out = g_string_new(nullptr);
  codec_encode(&codec, out, value);
  return out->str;
}

Held decode(const std::string &text, const Cipher *cipher, GError **error) {
  Codec codec = {cipher, false, nullptr, nullptr, nullptr};
  return Held(codec_decode(&codec, text.data(), text.size(), error));
}

// Databases that exist hold these, so they can never change.
TEST(Codec, WritesTheDocumentedTags) {
  EXPECT_EQ(encode(yaml("{$a: [1, 1.0], b$: -.inf, $$: .nan}")),
            R"({"$$a":[1,1.0],"b$":{"$float":"-inf"},"$$$":{"$float":"nan"}})");
  EXPECT_EQ(encode(secret(yaml("{a: [b]}"))), R"({"$secret":{"a":["b"]}})");
  EXPECT_EQ(encode(value_unknown()), R"({"$unknown": true})");
  EXPECT_EQ(encode(secret(string("hunter2")), the_key().get()),
            R"({"$sealed":"hi9De4J8rpfvdHmjtMmk9Pp6+udu6dheivJTttZRj3Xt1YRnvA=="})");
  EXPECT_STREQ(cipher_digest(the_key().get(), "abc", 3).hex,
               "bb769ea9b6bcda7a248790cbe095581a6a4c1047e7a0407d1e909facb4fdc65a");
  EXPECT_STREQ(cipher_digest(nullptr, "abc", 3).hex,
               "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Codec, RoundTripsGeneratedValuesWithAndWithoutAKey) {
  Key key = the_key();
  Failure failure;
  for (guint32 seed = 0; seed < 1000; seed++) {
    Held value(Generator(seed, true).value());
    for (const Cipher *cipher : {static_cast<Cipher *>(nullptr), key.get()})
      ASSERT_TRUE(same(decode(encode(value, cipher), cipher, failure), value))
          << "seed " << seed << ": " << failure.message();
  }
}

TEST(Codec, ASealedValueOpensOnlyUnchangedAndWithItsKey) {
  Failure failure;
  std::string sealed = encode(secret(string("hunter2")), the_key().get());
  EXPECT_TRUE(decode(sealed, key_from("sixteen bytes or more\r\n").get(), failure));
  EXPECT_FALSE(decode(sealed, nullptr, failure));
  EXPECT_TRUE(failure.is(ERROR_REFUSED, "HEARTH_KEY_FILE is not set"));
  EXPECT_FALSE(decode(sealed, key_from("sixteen other bytes").get(), failure));
  EXPECT_TRUE(failure.is(ERROR_REFUSED, "does not open"));
  sealed[40] = sealed[40] == 'A' ? 'B' : 'A';
  EXPECT_FALSE(decode(sealed, the_key().get(), failure));
  EXPECT_TRUE(failure.is(ERROR_REFUSED, "does not open"));
}

TEST(Codec, RefusesATagThatItDoesNotKnow) {
  Failure failure;
  EXPECT_FALSE(decode(R"([{"$later": 1}])", nullptr, failure));
  EXPECT_TRUE(failure.is(ERROR_INVALID, "$later"));
}

// Like sql(), on either kind of database.
std::string ask(const std::string &location, const std::string &statements) {
#if WITH_POSTGRESQL
  if (store_is_url(location.c_str())) {
    std::shared_ptr<PGconn> server(PQconnectdb(location.c_str()), PQfinish);
    std::string script = "SET search_path = hearth; SET client_min_messages = error;" + statements;
    std::shared_ptr<PGresult> rows(PQexec(server.get(), script.c_str()), PQclear);
    EXPECT_STREQ(PQerrorMessage(server.get()), "") << statements;
    std::string lines;
    for (int row = 0; row < PQntuples(rows.get()); row++)
      for (int i = 0; i < PQnfields(rows.get()); i++)
        lines.append(i ? "|" : row ? "\n" : "").append(PQgetvalue(rows.get(), row, i));
    return lines;
  }
#endif
  return sql(location, statements);
}

// The parameter tells whether it is on the server.
class Database : public testing::TestWithParam<bool> {
protected:
  void SetUp() override { start_anew(nullptr); }
  void TearDown() override { close(); }

  static bool gives_up(void *data) {
    auto *test = static_cast<Database *>(data);
    return test->while_waiting && test->while_waiting();
  }

  void close() { g_clear_pointer(&store, store_close); }

  // `next` is the SQL of one more format version.
  bool open(StoreMode mode, const char *next = nullptr) {
    close();
    g_autoptr(GPtrArray) formats = g_ptr_array_new_null_terminated(1, nullptr, true);
    for (const char *const *format = store_formats; *format; format++)
      g_ptr_array_add(formats, const_cast<char *>(*format));
    g_ptr_array_add(formats, const_cast<char *>(next));
    StoreConfig config = {
        path.c_str(), key.get(), &stats, reinterpret_cast<const char *const *>(formats->pdata),
        gives_up,     this,      false};
    return (store = store_open(&config, mode, failure));
  }

  void start_anew(Key new_key) {
    close();
    if (GetParam())
      ask(path, "DROP SCHEMA IF EXISTS hearth CASCADE");
    else
      unlink(path.c_str());
    key = std::move(new_key);
    ASSERT_TRUE(open(STORE_CREATE)) << failure.message();
  }

  // Everything that is stored, as the bytes of a file.
  std::string contents() {
    close();
    if (!GetParam())
      return folder.read("hearth.db");
    Folder scratch;
    EXPECT_TRUE(open(STORE_READ) && store_backup(store, scratch.path("all").c_str(), failure))
        << failure.message();
    close();
    return scratch.read("all");
  }

  Store *another() {
    StoreConfig config = {path.c_str(), key.get(), &stats, nullptr, nullptr, nullptr, false};
    return store_open(&config, STORE_WRITE, failure);
  }

  void commit(decltype(store_insert) *write, Table table, const void *row) {
    ASSERT_TRUE(store_begin(store, true, failure));
    ASSERT_TRUE(store_end(store, write(store, table, row, failure), nullptr)) << failure.message();
  }

  static ResourceRow resource(int64_t id, const Value *properties) {
    ResourceRow row = {};
    row.id = id;
    row.stack_id = 1;
    row.name = string("r" + std::to_string(id)).ref();
    row.type = value_string("OS::Heat::None");
    row.implementation = value_ref(row.type);
    row.properties = value_ref(properties);
    return row;
  }

  void add_resource(int64_t id, const Value *properties) {
    g_auto(ResourceRow) row = resource(id, properties);
    commit(store_insert, TABLE_RESOURCES, &row);
  }

  Held properties_of(int64_t id) {
    g_auto(ResourceRow) row = {};
    store_one(store, QUERY_RESOURCE, id, nullptr, &row, failure);
    return Held(value_ref(row.properties));
  }

  void expect_round_trips(Table table, Query query);

  Folder folder;
  std::string path = GetParam() ? g_getenv("POSTGRESQL_DATABASE") : folder.path("hearth.db");
  Failure failure;
  Stats stats = {};
  Key key;
  Store *store = nullptr;
  std::function<bool()> while_waiting;
};

std::vector<bool> kinds() {
  return g_getenv("POSTGRESQL_DATABASE") ? std::vector{false, true} : std::vector{false};
}

INSTANTIATE_TEST_SUITE_P(, Database, testing::ValuesIn(kinds()),
                         [](const auto &kind) { return kind.param ? "PostgreSQL" : "SQLite"; });

class DatabaseFile : public Database {};
INSTANTIATE_TEST_SUITE_P(, DatabaseFile, testing::Values(false));

union AnyRow {
  StackRow stack;
  ResourceRow resource;
  DeploymentRow deployment;
};

Value *generate_value(ValueKind kind, Generator &random) {
  for (;;) {
    Held value(random.value());
    if (kind == VALUE_NULL || value->kind == kind)
      return value.ref();
  }
}

// Every column is filled, and each integer is `id`, so that any query finds the row by it.
void generate_row(const TableLayout &layout, AnyRow *row, int64_t id, Generator &random) {
  for (const Column *column = layout.columns; column < layout.columns + layout.count; column++) {
    void *field = column_in(row, column);
    if (column->is_apart)
      continue;
    if (column->kind == COLUMN_STATUS)
      *static_cast<Status *>(field) = {static_cast<Verb>(random.below(VERB_CHECK + 1)),
                                       static_cast<Phase>(random.below(PHASE_FAILED + 1))};
    else if (column->kind < COLUMN_TEXT)
      *static_cast<int64_t *>(field) = id;
    else if (column->holds_ids)
      value_replace(static_cast<Value **>(field), yaml("[" + std::to_string(id) + ", -1]").ref());
    else if (column->kind == COLUMN_TEXT)
      value_replace(static_cast<Value **>(field), random.text());
    else
      value_replace(static_cast<Value **>(field), generate_value(column->holds, random));
  }
}

void Database::expect_round_trips(Table table, Query query) {
  Generator random(table, true);
  ASSERT_TRUE(store_begin(store, true, failure));
  for (int64_t id = 100 * table + 1; id % 100 < 30; id++) {
    for (auto *write : {store_insert, store_update}) {
      AnyRow written;
      AnyRow read;
      memset(&written, 0, sizeof written);
      memset(&read, 0, sizeof read);
      generate_row(table_layouts[table], &written, id, random);
      EXPECT_TRUE(write(store, table, &written, failure) &&
                  store_one(store, query, id, nullptr, &read, failure))
          << failure.message();
      EXPECT_TRUE(row_equal(table, &read, &written)) << table_layouts[table].name << " " << id;
      row_clear(table, &written);
      row_clear(table, &read);
    }
  }
  ASSERT_TRUE(store_end(store, true, failure));
}

TEST_P(Database, GeneratedRowsRoundTripWithAndWithoutAKey) {
  for (bool has_key : {false, true}) {
    if (has_key)
      start_anew(the_key());
    expect_round_trips(TABLE_STACKS, QUERY_STACK_OF_OWNER);
    expect_round_trips(TABLE_RESOURCES, QUERY_RESOURCE);
    expect_round_trips(TABLE_DEPLOYMENTS, QUERY_LAST_DEPLOYMENT);
    EXPECT_NE(ask(path, "SELECT count(*) FROM blobs"), "0");
  }
}

TEST_P(Database, WritingARowKeepsMetadataThatWasSetMeanwhile) {
  g_auto(ResourceRow) row = resource(2, nullptr);
  commit(store_insert, TABLE_RESOURCES, &row);
  ASSERT_TRUE(store_override_metadata(store, 2, yaml("{a: 1}"), failure));
  commit(store_update, TABLE_RESOURCES, &row);
  EXPECT_EQ(json(Held(store_read_metadata(store, 2, failure))), R"({"a":1})");
}

Held large(char filling) { return yaml("{small: 1, large: " + std::string(5000, filling) + "}"); }

TEST_P(Database, ALargeValueIsStoredOnceAndGoesWithItsLastUser) {
  const char *counts = "SELECT (SELECT count(*) FROM blobs), (SELECT count(*) FROM blob_uses)";
  add_resource(2, large('a'));
  add_resource(3, large('a'));
  EXPECT_EQ(ask(path, counts), "1|2");
  EXPECT_EQ(value_get(properties_of(2), "large"), value_get(properties_of(3), "large"));

  g_auto(ResourceRow) changed = resource(2, large('b'));
  commit(store_update, TABLE_RESOURCES, &changed);
  EXPECT_EQ(ask(path, counts), "2|2");
  commit(store_delete, TABLE_RESOURCES, &changed);
  EXPECT_EQ(ask(path, counts), "1|1");
  ASSERT_TRUE(open(STORE_WRITE));
  EXPECT_TRUE(same(properties_of(3), large('a')));
  g_auto(ResourceRow) emptied = resource(3, nullptr);
  commit(store_update, TABLE_RESOURCES, &emptied);
  EXPECT_EQ(ask(path, counts), "0|0");
}

TEST_P(Database, AValueThatWasRolledBackIsWrittenAgain) {
  g_auto(ResourceRow) row = resource(2, large('a'));
  ASSERT_TRUE(store_begin(store, true, failure) &&
              store_insert(store, TABLE_RESOURCES, &row, failure));
  EXPECT_FALSE(store_end(store, false, failure));
  EXPECT_EQ(ask(path, "SELECT count(*) FROM resources UNION SELECT count(*) FROM blobs"), "0");
  commit(store_insert, TABLE_RESOURCES, &row);
  ASSERT_TRUE(open(STORE_READ));
  EXPECT_TRUE(same(properties_of(2), large('a'))) << failure.message();
}

TEST_P(Database, WithAKeyNoByteShowsASecretOrPrivateState) {
  start_anew(the_key());
  g_auto(ResourceRow) row = resource(2, secret(string(repeated("hunter2", 1000))));
  row.physical_id = secret(string("hunter2")).ref();
  row.metadata = value_map_with(yaml("{a: in-clear}"), string("b"), value_ref(row.physical_id));
  row.state = yaml("{small: hunter2, large: " + repeated("hunter2", 1000) + "}").ref();
  commit(store_insert, TABLE_RESOURCES, &row);
  EXPECT_TRUE(contains(contents(), "in-clear"));
  EXPECT_FALSE(contains(contents(), "hunter2"));

  key = nullptr;
  EXPECT_FALSE(open(STORE_READ));
  EXPECT_TRUE(failure.is(ERROR_REFUSED, "is encrypted"));
  key = key_from("sixteen other bytes");
  EXPECT_FALSE(open(STORE_WRITE));
  EXPECT_TRUE(failure.is(ERROR_REFUSED, "is not the one"));
}

TEST_P(Database, OneMadeWithoutAKeyIsReadButNotWrittenWithOne) {
  add_resource(2, large('a'));
  key = the_key();
  ASSERT_TRUE(open(STORE_READ));
  EXPECT_TRUE(same(properties_of(2), large('a')));
  EXPECT_FALSE(open(STORE_WRITE));
  EXPECT_TRUE(failure.is(ERROR_REFUSED, "was made without a key"));
}

constexpr char NEXT_FORMAT[] =
    "CREATE TABLE later (a TEXT); UPDATE resources SET properties = '{}';";

TEST_P(Database, AWriterMigratesOnceAndAnOlderProgramThenRefuses) {
  add_resource(2, yaml("{a: 1}"));
  for (int i = 0; i < 2; i++) {
    ASSERT_TRUE(open(STORE_WRITE, NEXT_FORMAT)) << failure.message();
    EXPECT_FALSE(store_is_new(store));
    EXPECT_EQ(json(properties_of(2)), "{}");
  }
  EXPECT_FALSE(open(STORE_READ));
  EXPECT_TRUE(
      failure.is(ERROR_DATABASE, take(store_describe(path.c_str())) + " is from a newer hearth"));
}

TEST_P(Database, AReaderMigratesInMemory) {
  add_resource(2, yaml("{a: 1}"));
  std::string before = contents();
  ASSERT_TRUE(open(STORE_READ, NEXT_FORMAT)) << failure.message();
  EXPECT_EQ(json(properties_of(2)), "{}");
  EXPECT_TRUE(contents() == before);
}

TEST_P(Database, AReaderThatMigratedInMemoryFollowsLaterWrites) {
  const char *next = "CREATE TABLE later (a INTEGER)";
  ASSERT_TRUE(open(STORE_READ, next)) << failure.message();
  g_autoptr(Store) reader = std::exchange(store, nullptr);
  ASSERT_TRUE(open(STORE_WRITE, next)) << failure.message();
  for (int64_t id : {2, 3}) {
    add_resource(id, nullptr);
    g_auto(ResourceRow) row = {};
    EXPECT_TRUE(store_one(reader, QUERY_RESOURCE, id, nullptr, &row, failure)) << failure.message();
    EXPECT_EQ(row.id, id);
  }
}

TEST_P(Database, AFailedMigrationLeavesItAsItWas) {
  add_resource(2, yaml("{a: 1}"));
  std::string before = contents();
  for (StoreMode mode : {STORE_READ, STORE_WRITE}) {
    EXPECT_FALSE(open(mode, "DELETE FROM resources; DROP TABLE absent"));
    EXPECT_TRUE(failure.is(ERROR_DATABASE, "absent"));
    EXPECT_TRUE(contents() == before);
  }
}

TEST_P(Database, AReaderCannotWrite) {
  ASSERT_TRUE(open(STORE_READ));
  EXPECT_EQ(store_reserve_ids(store, 1, failure), 0);
  EXPECT_TRUE(failure.is(ERROR_DATABASE, GetParam() ? "read-only" : "readonly"));
}

TEST_P(Database, IdsAreNeverGivenTwice) {
  EXPECT_EQ(store_reserve_ids(store, 10, failure), 1);
  ASSERT_TRUE(open(STORE_WRITE));
  EXPECT_EQ(store_reserve_ids(store, 1, failure), 11);
}

TEST_P(Database, AFenceIsAskedByEveryWritingTransactionAndNoOther) {
  bool is_open = false;
  store_set_fence(
      store,
      [](Store *, void *data, GError **error) {
        return *static_cast<bool *>(data) || fail(error, ERROR_REFUSED, "superseded");
      },
      &is_open);
  EXPECT_FALSE(store_begin(store, true, failure));
  EXPECT_TRUE(failure.is(ERROR_REFUSED, "superseded"));
  EXPECT_TRUE(store_begin(store, false, failure) && store_end(store, true, failure));
  g_autoptr(Store) other = another();
  EXPECT_EQ(store_reserve_ids(other, 1, failure), 1) << "the refused writer holds nothing";
  is_open = true;
  add_resource(2, nullptr);
}

TEST_P(Database, AFailedWriteFailsItsTransactionAndNotTheNext) {
  g_auto(ResourceRow) row = resource(2, nullptr);
  ASSERT_TRUE(store_begin(store, true, failure));
  bool ok = store_insert(store, TABLE_RESOURCES, &row, failure) &&
            store_insert(store, TABLE_RESOURCES, &row, failure) &&
            store_update(store, TABLE_RESOURCES, &row, failure);
  EXPECT_FALSE(store_end(store, ok, ok ? static_cast<GError **>(failure) : nullptr));
  EXPECT_TRUE(failure.is(ERROR_DATABASE, "constraint"));
  EXPECT_EQ(ask(path, "SELECT count(*) FROM resources"), "0");
  commit(store_insert, TABLE_RESOURCES, &row);
  commit(store_update, TABLE_RESOURCES, &row);
}

TEST_P(Database, AWaitForAnotherWriterCanBeGivenUp) {
  g_autoptr(Store) rival = another();
  ASSERT_TRUE(store_begin(rival, true, failure));
  int asked = 0;
  while_waiting = [&] { return ++asked >= 3; };
  EXPECT_FALSE(store_begin(store, true, failure));
  EXPECT_TRUE(failure.is(ERROR_DATABASE, "gave up waiting for"));
  EXPECT_EQ(asked, 3);

  while_waiting = [&] { return !store_end(rival, true, nullptr); };
  ASSERT_TRUE(store_begin(store, true, failure)) << failure.message();
  while_waiting = nullptr;
  EXPECT_EQ(store_reserve_ids(store, 1, failure), 1);
  EXPECT_TRUE(store_end(store, true, failure));
}

#if WITH_POSTGRESQL
TEST(Server, AWaitForOneThatSaysNothingCanBeGivenUp) {
  int mute = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto *generic = reinterpret_cast<sockaddr *>(&address);
  ASSERT_TRUE(!bind(mute, generic, size) && !listen(mute, 1) && !getsockname(mute, generic, &size));
  std::string url = "postgresql://127.0.0.1:" + std::to_string(ntohs(address.sin_port)) + "/state";
  Stats stats = {};
  Failure failure;
  int asked = 0;
  auto third_time = [](void *count) { return ++*static_cast<int *>(count) == 3; };
  StoreConfig config = {url.c_str(), nullptr, &stats, nullptr, third_time, &asked, false};
  EXPECT_FALSE(store_open(&config, STORE_READ, failure));
  EXPECT_TRUE(failure.is(ERROR_DATABASE, "gave up waiting for"));
  close(mute);
}

class DatabaseServer : public Database {};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(DatabaseServer);
INSTANTIATE_TEST_SUITE_P(, DatabaseServer,
                         testing::ValuesIn(kinds().back() ? std::vector{true}
                                                          : std::vector<bool>{}),
                         [](const auto &) { return "PostgreSQL"; });

// The rows are more than the socket takes, so both sending and receiving have to wait.
TEST_P(DatabaseServer, AWaitForAStuckBackendCanBeGivenUp) {
  std::shared_ptr<PGconn> obstacle(PQconnectdb(path.c_str()), PQfinish);
  for (size_t bytes : {10, 20000000}) {
    PQclear(PQexec(obstacle.get(), "BEGIN; LOCK hearth.resources"));
    ASSERT_TRUE(store_begin(store, true, failure)) << failure.message();
    g_auto(ResourceRow) row = resource(2, nullptr);
    row.status_reason = string(std::string(bytes, 'x')).ref();
    while_waiting = [] { return true; };
    bool ok = store_insert(store, TABLE_RESOURCES, &row, failure);
    EXPECT_FALSE(store_end(store, ok, ok ? static_cast<GError **>(failure) : nullptr));
    EXPECT_TRUE(failure.is(ERROR_DATABASE, "gave up waiting for"));
    while_waiting = nullptr;
    PQclear(PQexec(obstacle.get(), "ROLLBACK"));
  }
  add_resource(3, nullptr);
}

// Another session keeps its lock, as a frozen backend would, so it reconnects again and again.
TEST_P(DatabaseServer, ReconnectingCanBeGivenUp) {
  g_autoptr(StackLock) lock = stack_lock_acquire(store, "a", failure);
  std::shared_ptr<PGconn> obstacle(PQconnectdb(path.c_str()), PQfinish);
  PQclear(PQexec(obstacle.get(),
                 "SELECT pg_terminate_backend(pid), pg_advisory_lock(classid::bigint << 32 | "
                 "objid::bigint) FROM pg_locks JOIN pg_database d ON d.oid = database "
                 "WHERE locktype = 'advisory' AND datname = current_database()"));
  int asked = 0;
  while_waiting = [&] { return ++asked >= 5; };
  EXPECT_FALSE(store_begin(store, true, failure));
  EXPECT_TRUE(failure.is(ERROR_DATABASE, "gave up waiting for"));
  while_waiting = nullptr;
  obstacle.reset();
  add_resource(2, nullptr);
}
#endif

TEST_P(Database, AReadingTransactionIsASnapshot) {
  add_resource(2, yaml("{a: 1}"));
  g_autoptr(Store) writer = another();
  ASSERT_TRUE(store_begin(store, false, failure));
  EXPECT_EQ(json(Held(store_read_metadata(store, 2, failure))), "{}");
  ASSERT_TRUE(store_override_metadata(writer, 2, yaml("{b: 2}"), failure));
  EXPECT_EQ(json(Held(store_read_metadata(store, 2, failure))), "{}");
  ASSERT_TRUE(store_end(store, true, failure));
  store_rest(store);
  EXPECT_EQ(json(Held(store_read_metadata(store, 2, failure))), R"({"b":2})");
}

TEST_P(Database, AnyTextIsAnIdThatIsFoundAgain) {
  StackRow stack = {};
  stack.id = stack.root_id = 1;
  Held name = string("demo");
  stack.name = stack.uuid = const_cast<Value *>(static_cast<const Value *>(name));
  commit(store_insert, TABLE_STACKS, &stack);
  std::string endless;
  for (int i = 0; i < 500; i++)
    endless += take(g_uuid_string_random());
  int64_t id = 2;
  for (const Held &text :
       {string(""), string({"a\0b", 3}), string("$base64:YQBi"), string("a"), secret(string("a")),
        string(R"($value:{"$secret":"a"})"), string(endless)}) {
    g_auto(ResourceRow) written = resource(id++, nullptr);
    g_auto(ResourceRow) read = {};
    written.physical_id = text.ref();
    written.token = value_string("token");
    commit(store_insert, TABLE_RESOURCES, &written);
    ASSERT_TRUE(store_one(store, QUERY_OTHER_HOLDERS, 0, text, &read, failure));
    EXPECT_TRUE(row_equal(TABLE_RESOURCES, &read, &written)) << json(text);
  }
  EXPECT_EQ(ask(path, "SELECT count(DISTINCT physical_id) FROM resources"), "7");
}

// As with a damaged index, the search finds the input and then fails.
TEST_P(DatabaseFile, ASearchThatFailsAfterItsFirstRowFindsNoInput) {
  StackRow root = {};
  root.id = 1;
  g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
  ASSERT_TRUE(store_begin(store, true, failure));
  ASSERT_EQ(store_put_input(store, &root, 2, yaml("{}"), files, failure), 2);
  ASSERT_TRUE(store_end(store, true, failure));
  ask(path, "ALTER TABLE inputs RENAME TO sound;"
            "CREATE VIEW inputs AS SELECT * FROM sound UNION ALL "
            "SELECT abs(1 << (61 + id)), stack_id, fingerprint, description FROM sound");
  EXPECT_EQ(store_put_input(store, &root, 3, yaml("{}"), files, failure), 0);
  EXPECT_TRUE(failure.is(ERROR_DATABASE, "integer overflow"));
}

TEST_P(Database, ALockHasOneHolderAndLeavesNoTrace) {
  g_autoptr(Store) other = another();
  g_autoptr(StackLock) first = stack_lock_acquire(store, "a", failure);
  ASSERT_TRUE(first) << failure.message();
  store_rest(store);
  for (Store *rival : {store, other}) {
    EXPECT_FALSE(stack_lock_acquire(rival, "a", failure));
    EXPECT_TRUE(failure.is(ERROR_BUSY));
    EXPECT_EQ(take(stack_lock_holder(rival, "a")),
              GetParam() ? take(describe_this_process()) : "process " + std::to_string(getpid()));
    EXPECT_FALSE(stack_lock_is_held(rival, "b"));
  }
  g_clear_pointer(&first, stack_lock_release);
  EXPECT_FALSE(stack_lock_is_held(other, "a"));
  g_autoptr(StackLock) second = stack_lock_acquire(other, "a", failure);
  EXPECT_TRUE(second) << failure.message();
}

TEST_P(DatabaseFile, ALockHoldsOneStackUnderEveryNameOfTheFile) {
  EXPECT_FALSE(stack_lock_is_held(store, "a"));
  EXPECT_NE(access((path + "-lock").c_str(), F_OK), 0) << "asking creates nothing";
  g_autoptr(StackLock) first = stack_lock_acquire(store, "a", failure);
  ASSERT_TRUE(first) << failure.message();

  g_autoptr(Store) holder = g_steal_pointer(&store); // its locks end with it
  path = folder.path("link.db");
  ASSERT_EQ(symlink("hearth.db", path.c_str()), 0);
  ASSERT_TRUE(open(STORE_WRITE));
  EXPECT_FALSE(stack_lock_acquire(store, "a", failure));
  EXPECT_TRUE(failure.is(ERROR_BUSY));
  g_autoptr(StackLock) other = stack_lock_acquire(store, "b", failure);
  EXPECT_TRUE(other);
  EXPECT_TRUE(stack_lock_is_held(store, "a"));
  g_clear_pointer(&first, stack_lock_release);
  EXPECT_FALSE(stack_lock_is_held(store, "a"));
  EXPECT_TRUE(stack_lock_is_held(store, "b"));
}

TEST_P(Database, ABackupHasWhatIsCommittedEvenWhileAWriterIsAtWork) {
  add_resource(2, large('a'));
  g_autoptr(Store) writer = std::exchange(store, nullptr);
  g_auto(ResourceRow) pending = resource(3, nullptr);
  ASSERT_TRUE(store_begin(writer, true, failure) &&
              store_insert(writer, TABLE_RESOURCES, &pending, failure) && open(STORE_READ));
  path = folder.path("copy.db");
  ASSERT_TRUE(store_backup(store, path.c_str(), failure)) << failure.message();
  EXPECT_FALSE(store_backup(store, path.c_str(), failure));
  EXPECT_TRUE(failure.is(ERROR_FAILED, "File exists"));

  struct stat status = {};
  ASSERT_EQ(stat(path.c_str(), &status), 0);
  EXPECT_EQ(status.st_mode & 0777, 0600U);
  ASSERT_TRUE(open(STORE_READ));
  EXPECT_TRUE(same(properties_of(2), large('a')));
  EXPECT_EQ(ask(path, "SELECT id FROM resources"), "2");
}

TEST(Location, IsShownWithoutItsPasswords) {
  for (const auto &[given, shown] : std::initializer_list<std::pair<const char *, const char *>>{
           {"a:b@c.db", "a:b@c.db"},
           {"postgresql://", "postgresql://"},
           {"postgresql://ann@[::1]:5432,b/state", "postgresql://ann@[::1]:5432,b/state"},
           {"postgres://ann:hun:ter2@host/state", "postgres://ann@host/state"},
           {"postgresql:///state?password=hunter2&host=/run", "postgresql:///state?host=/run"},
           {"postgresql://h?a=1&ssl%70assword=hun&ter2&b=2", "postgresql://h?a=1&b=2"},
           {"postgresql://ann:hun@ter2@host/state", "postgresql://..."},
           {"postgresql://ann:hun/ter2@host/state", "postgresql://..."},
           {"postgresql://host?password=hun@ter2", "postgresql://..."},
           {"mysql://ann:hunter2@host", "mysql://ann@host"}})
    EXPECT_EQ(take(store_describe(given)), shown);
}

} // namespace
