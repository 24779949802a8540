// YAML, JSON, encodings, and the diagnostics that they give.
#include "tests/unit/support.h"

#include "base/yaml.h"

#include <cmath>
#include <yaml.h>

namespace {

struct Parsed {
  explicit Parsed(const std::string &bytes, decltype(yaml_parse_source) *parse = yaml_parse_source,
                  const Limits &limits = default_limits)
      : source(source_new("t.yaml", bytes.data(), bytes.size(), &bad), source_unref),
        diagnostics(diagnostics_new(), diagnostics_free),
        value(parse(source.get(), &limits, diagnostics.get())) {}

  // A line for each diagnostic.
  std::string problems() const {
    std::string lines;
    for (guint i = 0; i < diagnostics->items->len; i++) {
      const auto *each = static_cast<const Diagnostic *>(diagnostics->items->pdata[i]);
      lines.append(i ? "\n" : "").append(problem_code(each->problem));
      lines.append(" ").append(take(diagnostic_line(each)));
    }
    return lines;
  }

  // A diagnostic that points at `node`, as the user sees it.
  std::string blame(const Value *node) const {
    g_autoptr(Diagnostic) made = diagnostic_new(PROBLEM_TEMPLATE, {source.get(), node}, "wrong");
    g_autoptr(GString) out = g_string_new(nullptr);
    diagnostic_append_text(out, made, false);
    return out->str;
  }

  const Value *operator[](const char *key) const { return value_get(value, key); }

  Mark bad = {};
  std::shared_ptr<Source> source;
  std::shared_ptr<Diagnostics> diagnostics;
  Held value;
};

std::string where(Mark mark) {
  return take(g_strdup_printf("%u:%u+%u", mark.line, mark.column, mark.width));
}

// Each is what PyYAML gives with Heat's loader.
TEST(Yaml, TypesScalarsAsHeatDoes) {
  const char *const table[][2] = {
      {"yes", "true"},
      {"On", "true"},
      {"OFF", "false"},
      {"~", "null"},
      {"Null", "null"},
      {"", "null"},
      {"+12", "12"},
      {"1_000_", "1000"},
      {"0644", "420"},
      {"0_", "0"},
      {"-0x1F", "-31"},
      {"0b1_01", "5"},
      {"1:30", "90"},
      {"-1:2:3", "-3723"},
      {"0xffffffffffffffffff", "4722366482869645213695"},
      {"9007199254740993:01", "540431955284459581"},
      {"1.", "1.0"},
      {".5", "0.5"},
      {"09.5", "9.5"},
      {"1_0.0_1", "10.01"},
      {"1.5e+3", "1500.0"},
      {"0:30.5", "30.5"},
      {"-.INF", "-Infinity"},
      {".NaN", "NaN"},
      {"'1'", R"("1")"},
      {"!!str 1", R"("1")"},
      {"!!int '0x10'", "16"},
      {"!!float 1", "1.0"},
      {"!!bool yEs", "true"},
      {"! 1", "1"},
      {"!!binary aGk=", R"("hi")"},
  };
  for (const auto &row : table)
    EXPECT_EQ(json(value_get(yaml(std::string("k: ") + row[0]), "k")), row[1]) << row[0];
  for (const char *text : {"y",
                           "N",
                           "tRUE",
                           "nULL",
                           "08",
                           "0o7",
                           "0X1F",
                           "0x",
                           "0x_-1",
                           "0b2",
                           "_1",
                           "1e3",
                           "1.5e3",
                           "-.5",
                           "1.2.3",
                           "0:30",
                           "1:60",
                           "1:300",
                           "-.nan",
                           ".iNF",
                           "inf",
                           "2013-05-23",
                           "2001-12-14 21:59:43"})
    EXPECT_TRUE(same(yaml(text), string(text)));
}

TEST(Yaml, MakesEveryKeyAString) {
  EXPECT_EQ(json(yaml("{2: a, no: b, ~: c, 1.50: d}")),
            R"({"2":"a","false":"b","null":"c","1.5":"d"})");
}

TEST(Yaml, MergesWithOwnKeysFirstAndThenEarlierMaps) {
  Parsed parsed("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}\n"
                "d: {!!merge <<: *a}\ne: {'<<': *a}");
  EXPECT_EQ(json(parsed["c"]), R"({"y":1,"z":2,"x":3})");
  EXPECT_TRUE(same(parsed["d"], parsed["a"]));
  EXPECT_EQ(value_get(parsed["e"], "<<"), parsed["a"]) << "an alias shares its value";
  EXPECT_EQ(parsed.problems(), "");
}

TEST(Yaml, RefusesWithThePlaceAndTheCause) {
  const char *const table[][2] = {
      {"a:\n\tb: 1", "syntax t.yaml:2:1: this line is indented with a tab"},
      {"a: [1,\nb: }", "that starts at line 2, column 4"},
      {"a: *b", "syntax t.yaml:1:4: this alias names no anchor"},
      {"a: &a [*a]", "syntax t.yaml:1:8: this alias names no anchor"},
      {"a: !Ref b", "syntax t.yaml:1:4: this tag is not supported"},
      {"a: !!python/object:os.system {}", "is not supported"},
      {"a: !!int b", "does not fit the value"},
      {"[a]: 1", "syntax t.yaml:1:1: a key cannot be a list"},
      {"<<: 1", "syntax t.yaml:1:1: << merges maps, not a number"},
      {"a: 1\n---\nb: 2", "syntax t.yaml:2:1: a second document"},
      {"a: 1\né: \x1b", "encoding t.yaml:2:4: the character U+001B"},
  };
  for (const auto &row : table) {
    Parsed parsed(row[0]);
    EXPECT_FALSE(parsed.value) << row[0];
    EXPECT_TRUE(contains(parsed.problems(), row[1]));
  }
}

TEST(Parsers, WarnOfADuplicateKeyAndMarkPlacesAlike) {
  for (auto *parse : {yaml_parse_source, json_parse_source}) {
    Parsed parsed("{\"a\": 1,\r\n \"é\": [true, \"漢\\n\", -1.5],\n  \"a\": null}", parse);
    EXPECT_EQ(parsed.problems(),
              "duplicate-key t.yaml:3:3: this key is also at line 1; the last value is used");
    EXPECT_EQ(parsed.diagnostics->errors, 0U);
    EXPECT_EQ(where(parsed["a"]->mark), "3:8+4");
    EXPECT_EQ(where(value_item(parsed["é"], 1)->mark), "2:14+5");
    EXPECT_EQ(where(value_item(parsed["é"], 2)->mark), "2:21+4");
  }
}

TEST(Limits, DepthIsRefusedOnePastTheLimit) {
  for (auto *parse : {yaml_parse_source, json_parse_source}) {
    EXPECT_TRUE(Parsed(repeated("[", 256) + repeated("]", 256), parse).value);
    EXPECT_EQ(Parsed(repeated("[", 100000), parse).problems(),
              "limit t.yaml:1:257: the value is nested deeper than the limit of 256 levels; "
              "--max-depth raises it");
    EXPECT_TRUE(contains(Parsed(repeated("[", 256) + "}", parse).problems(), "syntax"));
  }
  Failure failure;
  EXPECT_FALSE(json_parse(repeated("[", 257).c_str(), 257, &default_limits, failure));
  EXPECT_TRUE(failure.is(ERROR_LIMIT, "--max-depth"));
}

// Levels 1 to `count`, in each of which @ is an alias of the level before.
std::string levels(const std::string &first, const char *shape, int count) {
  std::string text = "- &l0 " + first + "\n";
  for (int i = 1; i <= count; i++) {
    g_autoptr(GString) line = g_string_new(shape);
    g_string_replace(line, "@", ("*l" + std::to_string(i - 1) + " ").c_str(), 0);
    text.append("- &l").append(std::to_string(i)).append(" ").append(line->str).append("\n");
  }
  return text;
}

TEST(Limits, AliasesCountAsWhatTheyExpandTo) {
  EXPECT_TRUE(contains(Parsed(levels("x", "[@, @]", 100)).problems(), "--max-value-size"));
  EXPECT_TRUE(contains(Parsed(levels("{}", "{<<: {a: @, b: @}}", 100)).problems(), "--max-value"));
  EXPECT_TRUE(contains(Parsed(levels("x", "[@]", 300)).problems(), "--max-depth"));
  EXPECT_TRUE(Parsed(levels("{a: 1}", "{<<: [@, @]}", 100)).value) << "this one does not grow";
}

TEST(Limits, MergesCountEvenWhenTheirResultIsSmall) {
  Limits limits = default_limits;
  limits.value_bytes = 100000;
  std::string wide = "a: &a {";
  for (int i = 0; i < 100; i++)
    wide.append(std::to_string(i)).append(": 0, ");
  wide += "}\n";
  EXPECT_TRUE(Parsed(wide + repeated("<<: *a\n", 3), yaml_parse_source, limits).value);
  EXPECT_TRUE(
      contains(Parsed(wide + repeated("<<: *a\n", 99), yaml_parse_source, limits).problems(),
               "--max-value-size"));
}

TEST(Limits, AnAliasedKeyCountsEachTime) {
  Limits limits = default_limits;
  limits.value_bytes = 100000;
  std::string first = "a: &a " + repeated("x", 10000) + "\n";
  EXPECT_TRUE(Parsed(first + repeated("*a : 1\n", 3), yaml_parse_source, limits).value);
  EXPECT_TRUE(
      contains(Parsed(first + repeated("*a : 1\n", 30), yaml_parse_source, limits).problems(),
               "--max-value-size"));
}

std::string reread(const std::string &text) {
  Failure failure;
  Held value(json_parse(text.data(), text.size(), &default_limits, failure));
  return value ? json(value) : failure.message();
}

TEST(Json, ReadsWhatPythonReads) {
  const char *const table[][2] = {
      {R"("a\u0000b")", R"("a\u0000b")"},
      {R"("\uD83D\ude00 \\ud800 \/")", R"("😀 \\ud800 /")"},
      {"[-0, 1E2, 1e999, 123456789012345678901234567890]",
       "[0,100.0,Infinity,123456789012345678901234567890]"},
      {"NaN", "NaN"},
      {R"({"\" NaN ":[NaN,0.0,Infinity, -Infinity],"a":NaN})",
       R"({"\" NaN ":[NaN,0.0,Infinity,-Infinity],"a":NaN})"},
  };
  for (const auto &row : table)
    EXPECT_EQ(reread(row[0]), row[1]);
  EXPECT_EQ(reread(repeated("7", 1000000)).size(), 1000000U);
  EXPECT_EQ(where(Parsed(R"({"a": NaN, "b": 1})", json_parse_source)["b"]->mark), "1:17+1");
}

TEST(Json, RefusesAllElse) {
  for (const char *text :
       {"", "[1,]", "{a: 1}", "01", "1.", "1 2", "[", "\"\n\"", "// x\n1", "\"\xff\"", "\"\\",
        "-NaN", "1NaN", "NaN1", "NaNe1", "nan", "+Infinity", "{NaN: 1}", "[NaN,]"})
    EXPECT_TRUE(contains(reread(text), "not valid JSON")) << text;
  EXPECT_TRUE(contains(reread(std::string("[1]\0", 4)), "not valid JSON"));
}

TEST(Json, RefusesHalfOfASurrogatePair) {
  for (const char *text : {R"("\ud800")", R"("\ud800x")", R"("\ud800\u0041")", R"("\uDC00")"})
    EXPECT_TRUE(contains(Parsed(text, json_parse_source).problems(),
                         "syntax t.yaml:1:2: not valid JSON: the escape is half of a surrogate"));
}

TEST(Json, IsWrittenInEachStyle) {
  Held value = yaml(R"({b: [1, {}], a: "é😀\e\x7f\x9b"})");
  EXPECT_EQ(json(value), R"({"b":[1,{}],"a":"é😀\u001b\u007f\u009b"})");
  EXPECT_EQ(json(value, JSON_SPACED | JSON_SORTED | JSON_ASCII),
            R"({"a": "\u00e9\ud83d\ude00\u001b\u007f\u009b", "b": [1, {}]})");
  EXPECT_EQ(json(yaml("{b: [1, {}]}"), JSON_INDENTED), "{\n  \"b\": [\n    1,\n    {}\n  ]\n}");
}

TEST(Json, RoundTripsGeneratedValuesInEveryStyle) {
  for (guint32 seed = 0; seed < 1000; seed++) {
    Held value(Generator(seed, false).value());
    std::string text = json(value, seed & (JSON_SPACED | JSON_INDENTED | JSON_ASCII));
    ASSERT_TRUE(same(Parsed(text, json_parse_source).value, value)) << "seed " << seed;
  }
}

std::string yaml_number(const Value *number) {
  std::string text = json(number);
  if (number->kind != VALUE_FLOAT)
    return text;
  if (!std::isfinite(number->as.real))
    return text == "NaN" ? ".nan" : text[0] == '-' ? "-.inf" : ".inf";
  return text.find('.') == std::string::npos ? text.insert(text.find('e'), ".0") : text;
}

// Adds the value to a document for libyaml to write, in styles chosen at random.
int add_node(yaml_document_t *document, const Value *value, Generator &random) {
  if (!value_is_container(value)) {
    bool is_text = value->kind == VALUE_STRING;
    std::string text = is_text ? std::string(value_text(value), value->length) : yaml_number(value);
    auto style = static_cast<yaml_scalar_style_t>(
        is_text ? YAML_SINGLE_QUOTED_SCALAR_STYLE + random.below(3) : YAML_PLAIN_SCALAR_STYLE);
    return yaml_document_add_scalar(document, nullptr, reinterpret_cast<yaml_char_t *>(text.data()),
                                    static_cast<int>(text.size()), style);
  }
  bool is_flow = random.below(2);
  int node =
      value->kind == VALUE_MAP
          ? yaml_document_add_mapping(document, nullptr,
                                      is_flow ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE)
          : yaml_document_add_sequence(
                document, nullptr, is_flow ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
  for (size_t i = 0; i < value_count(value); i++) {
    int item = add_node(document, value_item(value, i), random);
    if (value->kind == VALUE_MAP)
      yaml_document_append_mapping_pair(document, node,
                                        add_node(document, value_key(value, i), random), item);
    else
      yaml_document_append_sequence_item(document, node, item);
  }
  return node;
}

int append_output(void *text, unsigned char *bytes, size_t length) {
  static_cast<std::string *>(text)->append(reinterpret_cast<char *>(bytes), length);
  return 1;
}

TEST(Yaml, RoundTripsGeneratedValuesThroughLibyamlsWriter) {
  for (guint32 seed = 0; seed < 1000; seed++) {
    Generator random(seed, false);
    Held value(random.value());
    std::string text;
    yaml_document_t document;
    yaml_document_initialize(&document, nullptr, nullptr, nullptr, 1, 1);
    add_node(&document, value, random);
    yaml_emitter_t emitter;
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, &text);
    yaml_emitter_set_unicode(&emitter, random.below(2));
    yaml_emitter_dump(&emitter, &document);
    yaml_emitter_delete(&emitter);
    ASSERT_TRUE(same(Parsed(text).value, value)) << "seed " << seed << ":\n" << text;
  }
}

std::string encoded(const std::string &text, const char *encoding) {
  gsize length = 0;
  g_autofree char *bytes =
      g_convert(text.c_str(), -1, encoding, "UTF-8", nullptr, &length, nullptr);
  return {bytes, length};
}

TEST(Encoding, EveryUnicodeFormGivesTheSameValuesAndPlaces) {
  for (const char *encoding : {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
    for (const char *text : {"a: |\n  😀\né: 1", "\ufeffa: |\r\n  😀\r\né: 1\r\n"}) {
      Parsed parsed(encoded(text, encoding));
      EXPECT_EQ(parsed.bad.line, 0U) << encoding;
      ASSERT_EQ(json(parsed.value), R"({"a":"😀\n","é":1})") << encoding;
      EXPECT_EQ(where(parsed["é"]->mark), "3:4+1") << encoding;
    }
  }
}

TEST(Encoding, TheFirstBadByteIsPlaced) {
  EXPECT_EQ(where(Parsed(encoded("a: 1\nb: café", "ISO-8859-1")).bad), "2:7+1");
  EXPECT_EQ(where(Parsed(std::string("abcd\r\né\0", 9)).bad), "2:2+1");
  EXPECT_EQ(where(Parsed(encoded("a: 1\nb", "UTF-16LE") + "x").bad), "2:2+1");
  EXPECT_EQ(where(Parsed(encoded("a: ", "UTF-16LE") + "\x01\xdcxx").bad), "1:4+1");
}

TEST(Diagnostic, HasTheSameFactsAsTextAndAsJson) {
  Parsed parsed("a: 1\nhost: {get_resource: databse}\n");
  g_autoptr(Diagnostic) made =
      diagnostic_new(PROBLEM_UNKNOWN_RESOURCE, {parsed.source.get(), value_item(parsed["host"], 0)},
                     "there is no \"%s\"", "data\x1b[2J");
  made->path = g_strdup("web/\n");
  g_autoptr(GString) text = g_string_new(nullptr);
  diagnostic_append_text(text, made, false);
  EXPECT_STREQ(text->str, "t.yaml:2:22: error[unknown-resource]: Reference to an unknown resource\n"
                          "   2 | host: {get_resource: databse}\n"
                          "     |                      ^~~~~~~\n"
                          "  web/\\n: there is no \"data\\x1b[2J\"\n");
  EXPECT_EQ(json(Held(diagnostic_to_value(made))),
            R"({"severity":"error","code":"unknown-resource",)"
            R"("summary":"Reference to an unknown resource",)"
            R"("detail":"there is no \"data\u001b[2J\"","path":"web/\n",)"
            R"("file":"t.yaml","line":2,"column":22})");
}

TEST(Diagnostic, TheCaretLinesUpAfterWideCombiningAndControlCharacters) {
  Parsed parsed("{\"漢e\xcc\x81\t\xe2\x80\x8e\": 1, b: 22}");
  EXPECT_TRUE(contains(parsed.blame(parsed["b"]), "   1 | {\"漢e\xcc\x81  \": 1, b: 22}\n"
                                                  "     |                 ^~\n"));
}

TEST(Diagnostic, ShowsAWindowOfALongLine) {
  Parsed parsed("{a: " + repeated("x", 5000) + ", b: 1, c: " + repeated("y", 5000) + "}");
  EXPECT_TRUE(contains(parsed.blame(parsed["b"]), "   1 | " + repeated("x", 55) +
                                                      ", b: 1, c: " + repeated("y", 54) + "\n" +
                                                      "     | " + repeated(" ", 60) + "^\n"));
}

TEST(Diagnostic, PartsOfALineCanBeQuotedInAnyOrder) {
  Parsed parsed("- aébcd\n- efghi");
  std::string shown;
  for (Mark part : {Mark{1, 4, 2}, {1, 6, 9}, {1, 99, 1}, {1, 3, 1}, {2, 4, 1}, {1, 5, 1}})
    shown.append(take(source_excerpt_part(parsed.source.get(), part))).append("|");
  EXPECT_EQ(shown, "éb|cd||a|f|b|");
}

TEST(Diagnostic, AnExcerptMasksSecrets) {
  const char *const table[][2] = {
      {"{pw: hunter2, b: 1}", "| {pw: *******, b: 1}\n"},
      {"{b: 1, pw: {user: [é]}}", "| {b: 1, pw: ***********}\n"},
      {"{b: &x hunter2, pw: *x}", "| {b: **********, pw: *x}\n"},
      {"{pw: 'hun\n ter2', b: 1}", "| ******, b: 1}\n"},
      {"{pw: [a,\n hunter2], b: 1}", "|  *******], b: 1}\n"},
      {"a: 'x\u2028 y\u0085 z'\nb: 1\nc: 2\npw: hunter2", "| b: 1\n"},
  };
  for (const auto &row : table) {
    Parsed parsed(row[0]);
    source_hide(parsed.source.get(), parsed["pw"]);
    EXPECT_TRUE(contains(parsed.blame(parsed["b"]), row[1]));
  }
}

TEST(Diagnostic, EveryLineOfASecretBlockIsMasked) {
  Parsed parsed("a: |\n  open\npw: |\n  one\n  two\nb: 1\n");
  source_hide(parsed.source.get(), parsed["pw"]);
  std::string shown;
  for (uint32_t line = 1; line <= 6; line++)
    shown.append(take(source_excerpt(parsed.source.get(), line))).append("\n");
  EXPECT_EQ(shown, "a: |\n  open\npw: *\n*****\n*****\nb: 1\n");
}

TEST(Diagnostics, AreSortedByPlaceAndToldOnce) {
  Parsed parsed("a: 1\nb: 2");
  for (const char *key : {"b", "a", "b"})
    diagnostics_error(parsed.diagnostics.get(), PROBLEM_PROPERTY,
                      {parsed.source.get(), parsed[key]}, "bad");
  diagnostics_sort(parsed.diagnostics.get());
  EXPECT_EQ(parsed.problems(), "property t.yaml:1:4: bad\nproperty t.yaml:2:4: bad");
  EXPECT_EQ(parsed.diagnostics->errors, 3U);
}

} // namespace
