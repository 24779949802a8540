#include "api/event_patterns.h"

#include <string.h>

/* SQLite refuses a very long pattern, so a long text is matched by its start. */
static GString *append_literal(GString *pattern, const char *text) {
  const size_t longest = 1000;
  for (size_t count = 0; *text && count < longest; count++, text = g_utf8_next_char(text)) {
    if (strchr("!%_$", *text))
      g_string_append_c(pattern, '!');
    g_string_append_unichar(pattern, g_utf8_get_char(text));
  }
  return g_string_append(pattern, *text ? "%" : "");
}

/* NULL unless the query gives exactly one. */
static const char *only_value(const Exchange *exchange, const char *parameter) {
  const Value *all = value_get(exchange->query, parameter);
  return value_count(all) == 1 ? value_text(value_item(all, 0)) : NULL;
}

/* A stack's own events carry the stack's name, which is not part of their path. A nested stack's
 * name ends in 12 hex digits. */
static bool may_name_stack(const Exchange *exchange, const char *name) {
  return value_is_text(exchange->view.stack->row.name, name) ||
         g_regex_match_simple("-[0-9a-f]{12}$", name, 0, 0);
}

static char *path_pattern(const Exchange *exchange, const char *path) {
  const char *name =
      exchange->names[0] ? exchange->names[0] : only_value(exchange, "resource_name");
  GString *pattern = g_string_append_c(append_literal(g_string_new(NULL), path), '%');
  if (name && !may_name_stack(exchange, name))
    append_literal(pattern, name);
  return g_string_free(pattern, false);
}

/* Matches the paths that have too many slashes. */
static char *too_deep_pattern(const char *path, uint64_t depth) {
  uint64_t slashes = MIN(depth, LIMIT_DEEPEST_STACK) + (*path ? 2 : 1);
  for (const char *at = path; *at; at++)
    slashes += *at == '/';
  GString *pattern = g_string_new("%");
  while (slashes--)
    g_string_append(pattern, "/%");
  return g_string_free(pattern, false);
}

static char *status_pattern(const Exchange *exchange) {
  const char *status = only_value(exchange, "resource_status");
  const char *action = only_value(exchange, "resource_action");
  GString *pattern =
      status ? append_literal(g_string_new("%"), status)
             : g_string_append_c(append_literal(g_string_new(NULL), action ? action : ""), '%');
  return g_string_free(pattern, false);
}

EventPatterns event_patterns(const Exchange *exchange, const char *path, uint64_t depth) {
  return (EventPatterns){path_pattern(exchange, path), too_deep_pattern(path, depth),
                         status_pattern(exchange)};
}

void event_patterns_clear(EventPatterns *patterns) {
  g_free(patterns->path);
  g_free(patterns->excluded_path);
  g_free(patterns->status);
}
