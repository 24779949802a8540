#include "base/line_diff.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace {

using std::string;

// Each character is a line.
GPtrArray *lines_of(const string &text) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  for (char letter : text)
    g_ptr_array_add(lines, g_strndup(&letter, 1));
  return lines;
}

size_t longest_common(const string &a, const string &b) {
  std::vector<std::vector<size_t>> table(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i < a.size(); i++)
    for (size_t j = 0; j < b.size(); j++)
      table[i + 1][j + 1] = a[i] == b[j] ? table[i][j] + 1 : MAX(table[i][j + 1], table[i + 1][j]);
  return table[a.size()][b.size()];
}

// Checks that the diff spells both sides, and gives how many lines it keeps.
size_t check(const string &a, const string &b) {
  g_autoptr(GPtrArray) before = lines_of(a), after = lines_of(b);
  g_autoptr(GArray) diff = line_diff(before, after);
  string left, right;
  for (guint i = 0; i < diff->len; i++) {
    DiffLine line = g_array_index(diff, DiffLine, i);
    left += line.sign == '+' ? "" : line.text;
    right += line.sign == '-' ? "" : line.text;
  }
  EXPECT_EQ(left, a);
  EXPECT_EQ(right, b);
  return a.size() + b.size() - diff->len;
}

TEST(LineDiff, IsTheShortestForEveryPairOfShortTexts) {
  std::vector<string> texts = {""};
  for (size_t i = 0; texts[i].size() < 4; i++)
    for (char letter : {'a', 'b', 'c'})
      texts.push_back(texts[i] + letter);
  for (const string &a : texts)
    for (const string &b : texts)
      ASSERT_EQ(check(a, b), longest_common(a, b)) << a << " " << b;
}

TEST(LineDiff, ReplacesTheWholeOfTextsThatAreFarApart) {
  EXPECT_EQ(check(string(3000, 'a') + "c", string(3000, 'b') + "c"), 0U);
}

} // namespace
