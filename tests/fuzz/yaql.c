/* Parses the bytes as a yaql expression, and evaluates it over data of every kind. */
#include "tests/fuzz/fuzz.h"

#include "base/json.h"
#include "functions/yaql/syntax.h"

#include <string.h>

static bool renders(const char *expression) {
  g_autoptr(GString) text = g_string_new(
      "{\"heat_template_version\": \"wallaby\", \"resources\": {\"r\": {"
      "\"type\": \"OS::Heat::Value\", \"properties\": {\"value\": {\"yaql\": {\"data\": "
      "{\"a\": [3, 1.5, \"b\", null, true, [1, 2]], \"b\": {\"c\": \"d é\"}}, \"expression\": ");
  json_append_string(text, expression, strlen(expression), JSON_COMPACT);
  g_string_append(text,
                  "}}}}}, \"outputs\": {\"o\": {\"value\": {\"get_attr\": [\"r\", \"value\"]}}}}");
  g_autoptr(Input) input = fuzz_input_new();
  fuzz_input_add(input, "main.yaml", text->str, text->len);
  return fuzz_render(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static bool reaches_yaql; /* a slip in the template above must not make every run an empty one */
  reaches_yaql = reaches_yaql || (renders("$.data.a.len()") && !renders("1 +"));
  g_assert_true(reaches_yaql);
  g_autoptr(Syntax) syntax = syntax_parse((const char *)data, size);
  g_assert_true(!syntax->root != !syntax->problem);
  g_autofree char *expression = g_utf8_make_valid((const char *)data, (gssize)size);
  if (syntax->root)
    renders(expression);
  return 0;
}
