// Values, numbers, text, suggestions, patterns, graphs and files.
#include "tests/unit/support.h"

#include "base/file.h"
#include "base/graph.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/suggest.h"
#include "base/text.h"

#include <cmath>
#include <set>
#include <vector>

namespace {

TEST(Map, KeepsARepeatedKeysFirstPlaceAndLastValue) {
  // Sizes on both sides of where a map gets an index, before and after the repeats are gone.
  for (int distinct : {1, 7, 8, 9, 10, 11, 21, 22, 1000}) {
    for (int rounds : {1, 2, 9}) {
      g_auto(Builder) pairs = {};
      for (int i = 0; i < distinct * rounds; i++)
        builder_set(&pairs, std::to_string(i % distinct).c_str(), value_integer(i));
      Held map(builder_map(&pairs));
      ASSERT_EQ(value_count(map), static_cast<size_t>(distinct));
      for (int i = 0; i < distinct; i++) {
        ASSERT_EQ(value_find(map, string(std::to_string(i))), i);
        ASSERT_EQ(value_item(map, i)->as.integer, i + distinct * (rounds - 1));
      }
      EXPECT_EQ(value_get(map, "absent"), nullptr);
      EXPECT_EQ(value_find(secret(map), string("0")), 0) << "a copy has the index too";
    }
  }
}

TEST(Map, TellsKeysApartPastANul) {
  Held map = yaml(R"({"a\0b": 1, "a\0c": 2, a: 3})");
  EXPECT_EQ(value_find_sized(map, "a\0c", 3), 1);
  EXPECT_EQ(json(value_get(map, "a")), "3");
}

TEST(Map, SpreadsKeysThatDifferInOneBytePlacedAnywhere) {
  std::set<guint> hashes;
  const size_t length = 1001;
  for (size_t at = 0; at < length; at++)
    hashes.insert(value_string_hash(string(std::string(length, 'a').replace(at, 1, "b"))));
  EXPECT_GT(hashes.size(), length - 5);
}

TEST(Map, WithAKeyLeavesTheOriginal) {
  Held map = yaml("{a: 1, b: 2}");
  EXPECT_EQ(json(Held(value_map_with(map, string("a"), value_null()))), R"({"a":null,"b":2})");
  EXPECT_EQ(json(map), R"({"a":1,"b":2})");
}

// How many of the likenesses, from the loosest on, hold between two values.
int likeness(const Value *a, const Value *b) {
  int count = 0;
  for (Likeness each : {LIKENESS_LOOSE, LIKENESS_TYPED, LIKENESS_EXACT}) {
    EXPECT_EQ(value_equal(a, b, each), value_equal(b, a, each));
    count += value_equal(a, b, each);
  }
  return count;
}

TEST(Equality, HasThreeStrengths) {
  const struct {
    const char *a, *b;
    int likeness;
  } table[] = {
      {"{a: [1, x]}", "{a: [1, x]}", 3},
      {"{a: 1, b: 2}", "{b: 2, a: 1}", 2},
      {"[1]", "[1.0]", 1},
      {"1", "true", 1},
      {"0.0", "false", 1},
      {"1", "'1'", 0},
      {"null", "false", 0},
      {"[]", "{}", 0},
      {"[1, 2]", "[2, 1]", 0},
      {"{a: null}", "{b: null}", 0},
      {"9007199254740993", "9007199254740992.0", 0},
      {"9223372036854775807", "9223372036854775808.0", 0},
      {"9223372036854775807", "9223372036854775808", 0},
      {"-9223372036854775808", "-9223372036854775808.0", 1},
      {"18446744073709551616", "18446744073709551616.0", 1},
      {"18446744073709551617", "18446744073709551616.0", 0},
      {"18446744073709551616", "0x10000000000000000", 3},
  };
  for (const auto &row : table)
    EXPECT_EQ(likeness(yaml(row.a), yaml(row.b)), row.likeness) << row.a << " and " << row.b;
  EXPECT_EQ(likeness(yaml("[a]"), secret(yaml("[a]"))), 2);
  EXPECT_EQ(likeness(value_unknown(), value_null()), 0);
}

TEST(Equality, NanIsNoChangeButEqualsNothingInATemplate) {
  EXPECT_TRUE(value_equal(yaml(".nan"), yaml(".nan"), LIKENESS_TYPED));
  EXPECT_FALSE(value_equal(yaml(".nan"), yaml(".nan"), LIKENESS_LOOSE));
}

TEST(Secrecy, CoversThePartsAndShowsInTheWhole) {
  Held hidden = secret(yaml("{key: [word]}"));
  EXPECT_TRUE(value_is_secret(value_key(hidden, 0)));
  EXPECT_TRUE(value_is_secret(value_item(value_get(hidden, "key"), 0)));

  Held outer(value_map_with(yaml("{open: 1}"), string("shut"), hidden.ref()));
  EXPECT_TRUE(value_has_secret(outer));
  EXPECT_FALSE(value_is_secret(outer));
  EXPECT_EQ(take(text_describe(outer)), R"({"open": 1, "shut": "******"})");
  EXPECT_TRUE(same(Held(value_with_secrecy(outer, false)), yaml("{open: 1, shut: {key: [word]}}")));
}

TEST(Secrecy, PassesToWhatIsDerived) {
  Held list(value_map_with(nullptr, string("a"), secret(string("x,y")).ref()));
  EXPECT_TRUE(value_is_secret(Held(text_plain(list))));
  EXPECT_TRUE(same(Held(text_split(value_item(list, 0), ',')), secret(yaml("[x, y]"))));
}

TEST(Secrecy, LeavesTheSharedConstantsAlone) {
  EXPECT_TRUE(value_is_secret(secret(value_boolean(true))));
  EXPECT_FALSE(value_has_secret(value_boolean(true)));
  EXPECT_TRUE(value_has_unknown(secret(value_unknown())));
}

TEST(Value, AMapWithDuplicateKeysLeavesNoMemoryCounted) {
  for (const char *text : {"{a: 1}", "{a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9}"}) {
    Held map = yaml(text);
    int64_t before = value_memory();
    for (int i = 0; i < 50000; i++)
      value_unref(value_map_with(map, value_key(map, 0), value_null()));
    EXPECT_LT(std::abs(value_memory() - before), 128 << 10) << text; // it is counted in batches
  }
}

TEST(Value, IsTruthyAsInPython) {
  Held falsy = yaml("[null, false, 0, -0.0, '', [], {}]");
  Held truthy = yaml("[true, -1, .nan, '0', [0], {a: 0}, 99999999999999999999]");
  for (size_t i = 0; i < value_count(falsy); i++) {
    EXPECT_FALSE(value_is_truthy(value_item(falsy, i))) << i;
    EXPECT_TRUE(value_is_truthy(value_item(truthy, i))) << i;
  }
}

std::string plain(const Value *value) { return value_text(Held(text_plain(value))); }

// Each is what Python's repr() gives.
TEST(Number, FloatsAreWrittenInTheirShortestForm) {
  for (const char *text : {"0.0",
                           "-0.0",
                           "1.0",
                           "0.1",
                           "123.456",
                           "0.30000000000000004",
                           "0.0001",
                           "1e-05",
                           "1e+16",
                           "1000000000000000.0",
                           "9007199254740992.0",
                           "1.2345678901234568e+17",
                           "1e+23",
                           "5e-324",
                           "2.2250738585072014e-308",
                           "1.7976931348623157e+308",
                           "5.684341886080802e-14",
                           "6.189700196426902e+26",
                           "inf",
                           "-inf",
                           "nan"})
    EXPECT_EQ(plain(Held(value_float(g_ascii_strtod(text, nullptr)))), text);
}

TEST(Number, TextIsReadAsPythonReadsIt) {
  const char *const table[][2] = {
      {" +1_000\n", "1000"}, {"007", "7"},
      {"1e3", "1000.0"},     {".5", "0.5"},
      {"5.", "5.0"},         {"-0", "0"},
      {"1e999", "Infinity"}, {"NaN", "NaN"},
      {"", "(none)"},        {"-", "(none)"},
      {"+-1", "(none)"},     {"+\r1", "(none)"},
      {"1__0", "(none)"},    {"_1", "(none)"},
      {"0x10", "(none)"},    {"nan(1)", "(none)"},
      {"1 2", "(none)"},     {"0000000000000000000099999999999999999999", "99999999999999999999"},
  };
  for (const auto &row : table)
    EXPECT_EQ(json(Held(number_parse(row[0], strlen(row[0])))), row[1]) << row[0];
  EXPECT_FALSE(Held(number_parse("1\0", 2)));
  EXPECT_FALSE(Held(number_parse_integer("1.0", 3)));
}

TEST(Number, IsBigOnlyBeyond64Bits) {
  for (const char *text : {"9223372036854775807", "-9223372036854775808"})
    EXPECT_FALSE(yaml(text)->flags & VALUE_BIG) << text;
  for (const char *text : {"9223372036854775808", "-9223372036854775809", "10000000000000000000"}) {
    EXPECT_TRUE(yaml(text)->flags & VALUE_BIG) << text;
    EXPECT_EQ(json(yaml(text)), text);
  }
}

TEST(Number, ComparesExactlyAcrossKinds) {
  Held rising = yaml("[-.inf, -18446744073709551617, -18446744073709551616.0, -1, 0.5, "
                     "9007199254740992.0, 9007199254740993, 9223372036854775807, "
                     "9223372036854775808.0, 9223372036854775809, 1.0e+30, .inf]");
  for (size_t i = 0; i < value_count(rising); i++) {
    for (size_t j = 0; j < value_count(rising); j++) {
      int order = number_compare(value_item(rising, i), value_item(rising, j));
      EXPECT_EQ((order > 0) - (order < 0), (i > j) - (i < j)) << i << " and " << j;
    }
  }
}

TEST(Number, DividesAndTruncatesAsPythonDoes) {
  EXPECT_EQ(json(Held(number_modulo(yaml("-7"), yaml("3")))), "2");
  EXPECT_EQ(json(Held(number_modulo(yaml("100000000000000000000"), yaml("-7")))), "-5");
  EXPECT_EQ(json(Held(number_truncate(yaml("-2.9")))), "-2");
  EXPECT_EQ(json(Held(number_truncate(yaml("1.0e+23")))), "99999999999999991611392");
  EXPECT_FALSE(Held(number_truncate(yaml(".inf"))));
}

TEST(Text, PlainIsPythonsStr) {
  EXPECT_EQ(plain(yaml(R"([null, true, 1.0, "it's", "'\"", "é\n\x01\u00a0\\", {a: []}])")),
            R"([None, True, 1.0, "it's", '\'"', 'é\n\x01\xa0\\', {'a': []}])");
}

TEST(Text, PrintableLeavesATerminalNothingToActOn) {
  const char text[] = "é\x1b[2J\r\n\0\x7f\xc2\x9b\xe2\x80\xae\xff\xe2";
  g_autoptr(GString) out = g_string_new(nullptr);
  text_append_printable(out, text, sizeof text - 1, false);
  EXPECT_STREQ(out->str, R"(é\x1b[2J\r\n\x00\x7f\x9b\u202e\xff\xe2)");
}

TEST(Text, ADescriptionIsCutBetweenCharacters) {
  EXPECT_EQ(take(text_describe(string(repeated("é", 100)))), "\"" + repeated("é", 76) + "...");
}

TEST(Suggest, NamesTheClosestCandidateIfOneIsClose) {
  const char *const names[] = {"databases", "database", "server", "ip", nullptr};
  const char *const table[][2] = {{"databse", "database"}, {"sevrer", "server"},
                                  {"SERVER", "server"},    {"id", "ip"},
                                  {"network", nullptr},    {"i", nullptr}};
  for (const auto &row : table)
    EXPECT_EQ(take(suggest_among(row[0], names)),
              row[1] ? ". Did you mean \"" + std::string(row[1]) + "\"?" : "");
}

TEST(Suggest, NeverNamesASecret) {
  EXPECT_NE(take(suggest_from("hunter3", yaml("[hunter2]"))), "");
  EXPECT_EQ(take(suggest_from("hunter3", secret(yaml("[hunter2]")))), "");
}

TEST(Suggest, PassesOverVeryLongNames) {
  EXPECT_NE(take(suggest_from(repeated("a", 200).c_str(), yaml("- " + repeated("a", 199)))), "");
  EXPECT_EQ(take(suggest_from(repeated("a", 900).c_str(), yaml("- " + repeated("a", 899)))), "");
}

std::string match(const char *text, const std::string &subject) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(Pattern) pattern = pattern_compile(text, PATTERN_WHOLE, &error);
  if (!pattern)
    return "invalid";
  PatternResult result =
      pattern_match(pattern, subject.data(), subject.size(), 0, 0, 10000, nullptr);
  return result == PATTERN_OVER_LIMIT ? "gave up" : result == PATTERN_MATCH ? "yes" : "no";
}

// Each is what Python's re.fullmatch() says.
TEST(Pattern, MeansWhatItDoesInPython) {
  const char *const table[][3] = {
      {"a|ab", "ab", "yes"},
      {"a", "a\n", "no"},
      {"a\\Z\n", "a\n", "no"},
      {"a{,2}", "aa", "yes"},
      {"a{,}", "aaa", "yes"},
      {"a{,2", "a{,2", "yes"},
      {"[{,2}]", "0", "no"},
      {"[]{,2}]", "0", "no"},
      {"\\u00e9", "é", "yes"},
      {"\\U0001f600", "😀", "yes"},
      {"\\\\u00e9", "\\u00e9", "yes"},
      {"\\v", "\n", "no"},
      {"[[:alpha:]]", "a]", "yes"},
      {"[:a:]", ":", "yes"},
      {"[.]", ".", "yes"},
      {"\\w+", "é漢", "yes"},
      {"a)(b", "ab", "invalid"},
      {"(?x) a b  # a comment", "ab", "yes"},
      {".", "\r", "yes"},
      {"\\C", "é", "invalid"},
  };
  for (const auto &row : table)
    EXPECT_EQ(match(row[0], row[1]), row[2]) << row[0];
}

TEST(Pattern, GivesUpAtItsBudgetAndCannotRaiseIt) {
  EXPECT_EQ(match("(a+)+$", repeated("a", 20) + "b"), "gave up");
  EXPECT_EQ(match("(?:a*b|.)*", repeated("a", 1000)), "gave up") << "each repeat's work counts";
  EXPECT_EQ(match("(*LIMIT_MATCH=999999999)(a+)+$", repeated("a", 20) + "b"), "gave up");
}

using Nodes = std::vector<uint32_t>;

Nodes listed(Neighbours neighbours) {
  return {neighbours.nodes, neighbours.nodes + neighbours.count};
}

TEST(Graph, CountsARepeatedEdgeOnceAndForgetsARemovedOne) {
  g_autoptr(Graph) graph = graph_new(3);
  for (uint32_t needed : {2, 1, 2})
    graph_add_edge(graph, 0, needed);
  EXPECT_EQ(listed(graph_needs(graph, 0)), (Nodes{2, 1}));
  EXPECT_EQ(listed(graph_needed_by(graph, 2)), Nodes{0});
  graph_remove_edge(graph, 0, 2);
  EXPECT_EQ(listed(graph_needs(graph, 0)), Nodes{1});
  EXPECT_EQ(listed(graph_needed_by(graph, 2)), Nodes{});
}

TEST(Graph, FindsACycleWithoutTheLongChainThatLeadsToIt) {
  const uint32_t last = 200000;
  g_autoptr(Graph) graph = graph_new(last + 1);
  for (uint32_t node = 0; node < last; node++)
    graph_add_edge(graph, node, node + 1);
  EXPECT_EQ(graph_find_cycle(graph), nullptr);
  graph_add_edge(graph, last, last - 2);
  g_autoptr(GArray) cycle = graph_find_cycle(graph);
  ASSERT_NE(cycle, nullptr);
  EXPECT_EQ(listed({&g_array_index(cycle, uint32_t, 0), cycle->len}),
            (Nodes{last - 2, last - 1, last}));
}

TEST(Graph, ReachAndCyclesAgreeWithTheTransitiveClosure) {
  const uint32_t size = 8;
  Generator random(1, false);
  for (int round = 0; round < 300; round++) {
    g_autoptr(Graph) graph = graph_new(size);
    bool leads[size][size] = {};
    for (int edges = random.below(10); edges; edges--) {
      uint32_t from = random.below(size);
      uint32_t to = random.below(size);
      graph_add_edge(graph, from, to);
      leads[from][to] = true;
    }
    for (uint32_t via = 0; via < size; via++)
      for (auto &from : leads)
        for (uint32_t to = 0; to < size; to++)
          from[to] = from[to] || (from[via] && leads[via][to]);
    bool is_cyclic = false;
    for (uint32_t node = 0; node < size; node++) {
      bool starts[size] = {};
      starts[node] = true;
      g_autofree bool *reached = graph_reach(graph, starts, graph_needs);
      ASSERT_TRUE(std::equal(reached, reached + size, leads[node])) << round;
      is_cyclic = is_cyclic || leads[node][node];
    }
    g_autoptr(GArray) cycle = graph_find_cycle(graph);
    ASSERT_EQ(cycle != nullptr, is_cyclic) << round;
  }
}

TEST(File, IsReadUpToItsLimit) {
  Folder folder;
  Failure failure;
  Limits limits = default_limits;
  limits.file_bytes = 4;
  g_autoptr(GBytes) bytes = file_read(folder.write("a", "1234").c_str(), &limits, failure);
  ASSERT_TRUE(bytes) << failure.message();
  EXPECT_EQ(g_bytes_get_size(bytes), 4U);
  EXPECT_FALSE(file_read(folder.write("b", "12345").c_str(), &limits, failure));
  EXPECT_TRUE(failure.is(ERROR_LIMIT, "--max-file-size"));
  EXPECT_FALSE(file_read("/dev/zero", &limits, failure));
  EXPECT_TRUE(failure.is(ERROR_LIMIT));
  EXPECT_FALSE(file_read(folder.path("").c_str(), &default_limits, failure));
  EXPECT_TRUE(failure.is(ERROR_NOT_FOUND, "Is a directory"));
}

} // namespace
