#include "tests/unit/support.h"

#include "base/number.h"
#include "base/yaml.h"

#include <cmath>
#include <cstring>
#include <glib/gstdio.h>
#include <sqlite3.h>

Held yaml(const std::string &text) {
  Failure failure;
  Held value(yaml_parse_text("test", text.c_str(), failure));
  EXPECT_TRUE(value) << failure.message();
  return value;
}

Held secret(const Value *value) { return Held(value_with_secrecy(value, true)); }

Held string(const std::string &text) { return Held(value_string_sized(text.data(), text.size())); }

std::string json(const Value *value, unsigned style) {
  if (!value)
    return "(none)";
  g_autoptr(GString) out = g_string_new(nullptr);
  json_append(out, value, style);
  return out->str;
}

std::string take(char *text) {
  g_autofree char *owned = text;
  return owned ? owned : "(none)";
}

std::string repeated(const std::string &part, size_t times) {
  std::string whole;
  while (times--)
    whole += part;
  return whole;
}

// The texts are compared too, so that a fault in value_equal() cannot hide another.
testing::AssertionResult same(const Value *actual, const Value *expected) {
  return testing::AssertionResult(value_equal(actual, expected, LIKENESS_EXACT) &&
                                  json(actual) == json(expected))
         << json(actual) << " (masked: " << json(actual, JSON_MASKED) << ") against "
         << json(expected) << " (masked: " << json(expected, JSON_MASKED) << ")";
}

testing::AssertionResult contains(const std::string &text, const std::string &part) {
  return testing::AssertionResult(text.find(part) != std::string::npos)
         << "looked for \"" << part << "\" in: " << text.substr(0, 2000);
}

testing::AssertionResult Failure::is(ErrorCode code, const std::string &part) const {
  if (!g_error_matches(error, HEARTH_ERROR, code))
    return testing::AssertionFailure() << "not of code " << code << ": " << message();
  return contains(message(), part);
}

uint64_t Generator::bits() {
  uint64_t high = g_rand_int(random.get());
  return high << 32 | g_rand_int(random.get());
}

Value *Generator::text() {
  static const char *const pieces[] = {
      "$",     "$$",   "$secret", "$blob",   "$unknown", "$float", "$sealed", "a",  "key", " ",
      "\"",    "'",    "\\",      "\\ud800", "\n",       "\r",     "\t",      ": ", " #",  "<<",
      "\x1b[", "\x7f", "\u0085",  "\u2028",  "\ufeff",   "é",      "漢",      "😀",  "yes", "1:30",
      "NaN",   "null", "0x1f",    "- ",      "{",        "]",      ",",       "*",  "&"};
  std::string joined;
  for (int count = below(4); count; count--)
    joined += below(30) ? pieces[below(G_N_ELEMENTS(pieces))] : std::string(1, '\0');
  return string(joined).ref();
}

Value *Generator::scalar() {
  const double odd_floats[] = {NAN, INFINITY, -INFINITY, -0.0, 1e22, 0.1, 5e-324, 3.0};
  uint64_t word = bits();
  double real;
  memcpy(&real, &word, sizeof real);
  switch (below(10)) {
  case 0:
    return marks && below(2) ? value_unknown() : value_null();
  case 1:
    return value_boolean(below(2));
  case 2:
    return value_integer(static_cast<int64_t>(word) >> below(64));
  case 3:
    return number_from_digits(("-" + repeated(std::to_string(word), 1 + below(3))).c_str(), 10);
  case 4:
    return value_float(real);
  case 5:
    return value_float(odd_floats[below(G_N_ELEMENTS(odd_floats))]);
  default:
    return text();
  }
}

Value *Generator::container(int depth) {
  bool is_map = below(2);
  g_auto(Builder) parts = {};
  for (int count = below(below(8) ? 4 : 20); count; count--) {
    if (is_map)
      builder_add(&parts, text());
    builder_add(&parts, value(depth - 1));
  }
  return is_map ? builder_map(&parts) : builder_list(&parts);
}

Value *Generator::value(int depth) {
  Held made(below(depth + 1) ? container(depth) : scalar());
  return marks && !below(12) ? value_with_secrecy(made, true) : made.ref();
}

Folder::Folder() : root(take(g_dir_make_tmp("hearth-XXXXXX", nullptr))) {}

Folder::~Folder() {
  g_autoptr(GDir) entries = g_dir_open(root.c_str(), 0, nullptr);
  while (const char *name = g_dir_read_name(entries))
    EXPECT_EQ(g_unlink(path(name).c_str()), 0);
  EXPECT_EQ(g_rmdir(root.c_str()), 0);
}

std::string Folder::read(const std::string &name) const {
  g_autofree char *bytes = nullptr;
  gsize length = 0;
  EXPECT_TRUE(g_file_get_contents(path(name).c_str(), &bytes, &length, nullptr)) << name;
  return bytes ? std::string(bytes, length) : "";
}

std::string Folder::write(const std::string &name, const std::string &bytes) const {
  EXPECT_TRUE(g_file_set_contents(path(name).c_str(), bytes.data(), bytes.size(), nullptr));
  return path(name);
}

static int add_line(void *data, int count, char **columns, char ** /*names*/) {
  std::string &lines = *static_cast<std::string *>(data);
  for (int i = 0; i < count; i++)
    lines.append(i ? "|" : lines.empty() ? "" : "\n").append(columns[i] ? columns[i] : "NULL");
  return 0;
}

std::string sql(const std::string &database, const std::string &statements) {
  sqlite3 *db = nullptr;
  std::string lines;
  sqlite3_open(database.c_str(), &db);
  sqlite3_exec(db, "PRAGMA synchronous = OFF", nullptr, nullptr, nullptr);
  EXPECT_EQ(sqlite3_exec(db, statements.c_str(), add_line, &lines, nullptr), SQLITE_OK)
      << statements << ": " << sqlite3_errmsg(db);
  sqlite3_close(db);
  return lines;
}
