#include "base/diagnostic.h"

#include "base/builder.h"
#include "base/text.h"

#include <string.h>

static const struct {
  const char *code, *summary;
} problems[] = {
    [PROBLEM_FILE] = {"file", "Unreadable file"},
    [PROBLEM_ENCODING] = {"encoding", "Wrong encoding"},
    [PROBLEM_SYNTAX] = {"syntax", "Invalid syntax"},
    [PROBLEM_DUPLICATE_KEY] = {"duplicate-key", "Duplicate key"},
    [PROBLEM_LIMIT] = {"limit", "Limit exceeded"},
    [PROBLEM_TEMPLATE] = {"template", "Invalid template"},
    [PROBLEM_ENVIRONMENT] = {"environment", "Invalid environment"},
    [PROBLEM_PLUGIN] = {"plugin", "Unusable plugin"},
    [PROBLEM_PARAMETER] = {"parameter", "Invalid parameter"},
    [PROBLEM_MISSING_PARAMETER] = {"missing-parameter", "Parameter without a value"},
    [PROBLEM_UNKNOWN_PARAMETER] = {"unknown-parameter", "Reference to an unknown parameter"},
    [PROBLEM_UNKNOWN_RESOURCE] = {"unknown-resource", "Reference to an unknown resource"},
    [PROBLEM_UNKNOWN_ATTRIBUTE] = {"unknown-attribute", "Reference to an unknown attribute"},
    [PROBLEM_UNKNOWN_TYPE] = {"unknown-type", "Unknown resource type"},
    [PROBLEM_UNLISTED_PLUGIN] = {"unlisted-plugin", "Function of a plugin that is not listed"},
    [PROBLEM_PROPERTY] = {"property", "Invalid property"},
    [PROBLEM_FUNCTION] = {"function", "Invalid function call"},
    [PROBLEM_CONDITION] = {"condition", "Invalid condition"},
    [PROBLEM_CYCLE] = {"cycle", "Circular dependency"},
    [PROBLEM_OUTPUT] = {"output", "Output without a value"},
    [PROBLEM_REFUSED] = {"refused", "Change refused"},
    [PROBLEM_POLICY] = {"policy", "Policy violated"},
    [PROBLEM_FAILED] = {"failed", "Step failed"},
    [PROBLEM_INTERRUPTED] = {"interrupted", "Interrupted create"},
    [PROBLEM_NOTICE] = {"notice", "Take note"},
    [PROBLEM_PROJECT] = {"project", "Invalid project file"},
    [PROBLEM_TEST] = {"test", "Invalid test"},
};

const char *problem_code(Problem problem) { return problems[problem].code; }
const char *problem_summary(Problem problem) { return problems[problem].summary; }

Diagnostic *diagnostic_new_valist(Problem problem, Place place, const char *format,
                                  va_list arguments) {
  Diagnostic *diagnostic = g_new0(Diagnostic, 1);
  diagnostic->problem = problem;
  g_autofree char *detail = g_strdup_vprintf(format, arguments);
  diagnostic->detail = g_utf8_make_valid(detail, -1);
  diagnostic->source = source_ref(place.source);
  if (place.source && place.node)
    diagnostic->mark = place.node->mark;
  return diagnostic;
}

Diagnostic *diagnostic_new(Problem problem, Place place, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Diagnostic *diagnostic = diagnostic_new_valist(problem, place, format, arguments);
  va_end(arguments);
  return diagnostic;
}

Diagnostic *diagnostic_copy(const Diagnostic *diagnostic) {
  Diagnostic *copy = g_memdup2(diagnostic, sizeof *diagnostic);
  copy->detail = g_strdup(diagnostic->detail);
  copy->path = g_strdup(diagnostic->path);
  copy->source = source_ref(diagnostic->source);
  return copy;
}

void diagnostic_free(Diagnostic *diagnostic) {
  if (!diagnostic)
    return;
  g_free(diagnostic->detail);
  g_free(diagnostic->path);
  source_unref(diagnostic->source);
  g_free(diagnostic);
}

static char *location(const Diagnostic *diagnostic) {
  const Mark *mark = &diagnostic->mark;
  if (!diagnostic->source)
    return g_strdup("");
  if (!mark->line)
    return g_strdup_printf("%s: ", diagnostic->source->name);
  return g_strdup_printf("%s:%u:%u: ", diagnostic->source->name, mark->line, mark->column);
}

char *diagnostic_line(const Diagnostic *diagnostic) {
  g_autofree char *where = location(diagnostic);
  return g_strconcat(where, diagnostic->detail, NULL);
}

/* Shows a window of a long line. Controls become one blank each, so that the caret lines up. */
static void append_excerpt(GString *out, const Diagnostic *diagnostic) {
  const uint32_t lead = 60;
  const uint32_t window = 120;
  const Mark *mark = &diagnostic->mark;
  uint32_t column = mark->column > window - 20 ? mark->column - lead : 1;
  g_autofree char *line =
      source_excerpt_part(diagnostic->source, (Mark){mark->line, column, window});
  if (!*line)
    return;
  g_autoptr(GString) caret = g_string_new(NULL);
  g_autofree char *number = g_strdup_printf("%4u", mark->line);

  g_string_append_printf(out, "%s | ", number);
  for (const char *at = line; *at; at = g_utf8_next_char(at), column++) {
    gunichar shown = g_unichar_isgraph(g_utf8_get_char(at)) ? g_utf8_get_char(at) : ' ';
    g_string_append_unichar(out, shown);
    if (column < mark->column)
      g_string_append(caret, g_unichar_iszerowidth(shown) ? ""
                             : g_unichar_iswide(shown)    ? "  "
                                                          : " ");
    else if (column - mark->column < MAX(mark->width, 1))
      g_string_append_c(caret, column == mark->column ? '^' : '~');
  }
  if (column <= mark->column)
    g_string_append_c(caret, '^');
  g_string_append_printf(out, "\n%*s | %s\n", (int)strlen(number), "", caret->str);
}

void diagnostic_append_text(GString *out, const Diagnostic *diagnostic, bool colour) {
  g_autofree char *where = location(diagnostic);
  const char *paint = diagnostic->is_warning ? "\033[1;33m" : "\033[1;31m";
  text_append_printable(out, where, strlen(where), false);
  g_string_append_printf(out, "%s%s[%s]%s: %s\n", colour ? paint : "",
                         diagnostic->is_warning ? "warning" : "error",
                         problem_code(diagnostic->problem), colour ? "\033[0m" : "",
                         problem_summary(diagnostic->problem));
  if (diagnostic->mark.line)
    append_excerpt(out, diagnostic);
  g_string_append(out, "  ");
  if (diagnostic->path) {
    text_append_printable(out, diagnostic->path, strlen(diagnostic->path), false);
    g_string_append(out, ": ");
  }
  text_append_printable(out, diagnostic->detail, strlen(diagnostic->detail), true);
  g_string_append_c(out, '\n');
}

Value *diagnostic_to_value(const Diagnostic *diagnostic) {
  const Mark *mark = &diagnostic->mark;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "severity", value_string(diagnostic->is_warning ? "warning" : "error"));
  builder_set(&fields, "code", value_string(problem_code(diagnostic->problem)));
  builder_set(&fields, "summary", value_string(problem_summary(diagnostic->problem)));
  builder_set(&fields, "detail", value_string(diagnostic->detail));
  builder_set(&fields, "path", diagnostic->path ? value_string(diagnostic->path) : NULL);
  builder_set(&fields, "file", diagnostic->source ? value_string(diagnostic->source->name) : NULL);
  builder_set(&fields, "line", mark->line ? value_integer(mark->line) : NULL);
  builder_set(&fields, "column", mark->line ? value_integer(mark->column) : NULL);
  return builder_map(&fields);
}

Diagnostics *diagnostics_new(void) {
  Diagnostics *diagnostics = g_new0(Diagnostics, 1);
  diagnostics->items = g_ptr_array_new_with_free_func((GDestroyNotify)diagnostic_free);
  return diagnostics;
}

void diagnostics_free(Diagnostics *diagnostics) {
  g_ptr_array_unref(diagnostics->items);
  g_clear_pointer(&diagnostics->seen, g_hash_table_unref);
  g_free(diagnostics);
}

/* A problem in a file is reported once; a problem of the run, once for each resource. */
static bool concerns_one_resource(const Diagnostic *diagnostic) {
  return !diagnostic->mark.line || diagnostic->problem >= PROBLEM_REFUSED;
}

void diagnostics_add(Diagnostics *diagnostics, Diagnostic *diagnostic) {
  g_autofree char *line = diagnostic_line(diagnostic);
  char *identity = g_strconcat(diagnostic->is_warning ? "w" : "e", line, "\n",
                               concerns_one_resource(diagnostic) ? diagnostic->path : NULL, NULL);
  diagnostics->errors += !diagnostic->is_warning;
  if (!diagnostics->seen)
    diagnostics->seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  if (g_hash_table_add(diagnostics->seen, identity))
    g_ptr_array_add(diagnostics->items, diagnostic);
  else
    diagnostic_free(diagnostic);
}

bool diagnostics_error(Diagnostics *diagnostics, Problem problem, Place place, const char *format,
                       ...) {
  va_list arguments;
  va_start(arguments, format);
  diagnostics_add(diagnostics, diagnostic_new_valist(problem, place, format, arguments));
  va_end(arguments);
  return false;
}

void diagnostics_warn(Diagnostics *diagnostics, Problem problem, Place place, const char *format,
                      ...) {
  va_list arguments;
  va_start(arguments, format);
  Diagnostic *diagnostic = diagnostic_new_valist(problem, place, format, arguments);
  va_end(arguments);
  diagnostic->is_warning = true;
  diagnostics_add(diagnostics, diagnostic);
}

bool diagnostics_check_encoding(Diagnostics *diagnostics, Source *source, Mark bad) {
  if (!bad.line)
    return true;
  Diagnostic *diagnostic =
      diagnostic_new(PROBLEM_ENCODING, (Place){source, NULL},
                     "the file is not UTF-8 or UTF-16 text from here on; save it as UTF-8");
  diagnostic->mark = bad;
  diagnostics_add(diagnostics, diagnostic);
  return false;
}

bool diagnostics_make_errors(Diagnostics *diagnostics) {
  size_t before = diagnostics->errors;
  for (guint i = 0; i < diagnostics->items->len; i++) {
    Diagnostic *diagnostic = diagnostics->items->pdata[i];
    diagnostics->errors += diagnostic->is_warning;
    diagnostic->is_warning = false;
  }
  return diagnostics->errors > before;
}

void diagnostics_clear(Diagnostics *diagnostics) {
  g_ptr_array_set_size(diagnostics->items, 0);
  g_clear_pointer(&diagnostics->seen, g_hash_table_unref);
  diagnostics->errors = 0;
}

void diagnostics_move(Diagnostics *to, Diagnostics *from, const char *path) {
  for (guint i = 0; i < from->items->len; i++) {
    Diagnostic *diagnostic = g_steal_pointer(&from->items->pdata[i]);
    if (!diagnostic->path)
      diagnostic->path = g_strdup(path);
    diagnostics_add(to, diagnostic);
  }
  diagnostics_clear(from);
}

static int compare_places(gconstpointer left, gconstpointer right) {
  const Diagnostic *a = *(Diagnostic *const *)left;
  const Diagnostic *b = *(Diagnostic *const *)right;
  int order = g_strcmp0(a->source ? a->source->name : NULL, b->source ? b->source->name : NULL);
  if (order)
    return order;
  if (a->mark.line != b->mark.line)
    return a->mark.line < b->mark.line ? -1 : 1;
  return (a->mark.column > b->mark.column) - (a->mark.column < b->mark.column);
}

void diagnostics_sort(Diagnostics *diagnostics) {
  g_ptr_array_sort(diagnostics->items, compare_places);
}
