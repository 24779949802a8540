#include "cli/junit.h"

#include "base/file.h"
#include "base/text.h"

size_t count_failed_cases(const Value *results) {
  size_t count = 0;
  for (size_t i = 0; i < results->length; i++)
    count += !value_is_true(value_get(value_item(results, i), "passed"));
  return count;
}

/* XML has no way to write most control characters. */
static void append_escaped(GString *xml, const char *text, size_t length) {
  g_autoptr(GString) printable = g_string_new(NULL);
  text_append_printable(printable, text, length, true);
  g_string_replace(printable, "\xEF\xBF\xBE", "\\ufffe", 0);
  g_string_replace(printable, "\xEF\xBF\xBF", "\\uffff", 0);
  g_autofree char *escaped = g_markup_escape_text(printable->str, -1);
  g_string_append(xml, escaped);
}

static void append_attribute(GString *xml, const char *name, const Value *text) {
  g_string_append_printf(xml, " %s=\"", name);
  append_escaped(xml, value_text(text), strcspn(value_text(text), "\n"));
  g_string_append_c(xml, '"');
}

static void append_case(GString *xml, const Value *result) {
  const Value *failures = value_get(result, "failures");
  append_attribute(g_string_append(xml, "    <testcase"), "name", value_get(result, "name"));
  append_attribute(xml, "classname", value_get(result, "file"));
  g_string_append_printf(xml, " time=\"%.3f\"", value_to_double(value_get(result, "seconds")));
  if (!failures->length) {
    g_string_append(xml, "/>\n");
    return;
  }
  append_attribute(g_string_append(xml, ">\n      <failure"), "message", value_item(failures, 0));
  for (size_t i = 0; i < failures->length; i++)
    append_escaped(g_string_append(xml, i ? "\n" : ">"), value_text(value_item(failures, i)),
                   value_item(failures, i)->length);
  g_string_append(xml, "</failure>\n    </testcase>\n");
}

bool junit_write(const char *path, const Value *files, GError **error) {
  g_autoptr(GString) xml =
      g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n");
  for (size_t i = 0; i < files->length; i++) {
    const Value *results = value_item(files, i);
    append_attribute(g_string_append(xml, "  <testsuite"), "name",
                     value_get(value_item(results, 0), "file"));
    g_string_append_printf(xml, " tests=\"%zu\" failures=\"%zu\">\n", value_count(results),
                           count_failed_cases(results));
    for (size_t j = 0; j < results->length; j++)
      append_case(xml, value_item(results, j));
    g_string_append(xml, "  </testsuite>\n");
  }
  g_string_append(xml, "</testsuites>\n");
  return file_write_private(path, xml->str, xml->len, error);
}
