#include "templates/secrets.h"

#include "templates/template.h"

#include <string.h>

/* The lines of a file whose structure is not known. Where in doubt, too much is hidden. */
typedef struct {
  Source *source;
  GPtrArray *texts;
} Lines;

static Lines lines_of(Source *source) {
  Lines lines = {source, g_ptr_array_new_with_free_func(g_free)};
  for (const char *at = source->text->str; *at;) {
    size_t length = strcspn(at, "\r\n");
    g_ptr_array_add(lines.texts, g_strndup(at, length));
    at += length;
    at += *at == '\r';
    at += *at == '\n';
  }
  return lines;
}

static void lines_clear(Lines *lines) { g_ptr_array_unref(lines->texts); }
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/* A blank line, or one with a tab, may belong to anything above it. */
static size_t indent_of(const char *line) {
  size_t spaces = strspn(line, " ");
  return !line[spaces] || line[spaces] == '\t' ? SIZE_MAX : spaces;
}

static void hide_from(const Lines *lines, guint index, const char *start) {
  const char *line = lines->texts->pdata[index];
  start += strspn(start, " \t");
  Mark rest = {index + 1, g_utf8_pointer_to_offset(line, start) + 1, UINT32_MAX};
  g_autoptr(Value) stretch = value_marked(value_string(start), rest);
  source_hide(lines->source, stretch);
}

/* What follows `key:` on this line, or NULL. */
static const char *after_key(const char *line, const char *key) {
  for (const char *at = strstr(line, key); at && *at; at = strstr(at + 1, key)) {
    const char *colon = at + strlen(key) + strspn(at + strlen(key), "\"' \t");
    if (*colon == ':' && (at == line || strchr(" \t\"'{,", at[-1])))
      return colon + 1;
  }
  return NULL;
}

/* The rest of a key's line, and the lines under it. Gives the last of them. */
static guint hide_value(const Lines *lines, guint index, const char *start) {
  size_t indent = strspn(lines->texts->pdata[index], " ");
  hide_from(lines, index, start);
  while (index + 1 < lines->texts->len) {
    const char *next = lines->texts->pdata[index + 1];
    if (indent_of(next) <= indent && strchr(next, ':') && next[indent_of(next)] != '-')
      break;
    hide_from(lines, ++index, next);
  }
  return index;
}

static bool declares_hidden(const char *line) {
  return after_key(line, "hidden") || after_key(line, "NoEcho");
}

/* Whether a line in the same block as this one says `hidden`. */
static bool is_beside_hidden(const Lines *lines, guint index) {
  const guint reach = 200;
  char **texts = (char **)lines->texts->pdata;
  size_t indent = strspn(texts[index], " ");
  for (guint i = index; i < MIN(lines->texts->len, index + reach) && indent_of(texts[i]) >= indent;
       i++)
    if (declares_hidden(texts[i]))
      return true;
  for (guint i = index; i-- > index - MIN(index, reach) && indent_of(texts[i]) >= indent;)
    if (declares_hidden(texts[i]))
      return true;
  return false;
}

static void hide_written_defaults(Source *source) {
  g_auto(Lines) lines = lines_of(source);
  for (guint i = 0; i < lines.texts->len; i++) {
    const char *hot = after_key(lines.texts->pdata[i], "default");
    const char *start = hot ? hot : after_key(lines.texts->pdata[i], "Default");
    if (start && is_beside_hidden(&lines, i))
      i = hide_value(&lines, i, start);
  }
}

void secrets_hide_in_template(Source *source, const Value *document, GHashTable *names) {
  if (!document) {
    hide_written_defaults(source);
    return;
  }
  bool is_hot = !value_get(document, "Parameters");
  const Value *declared = value_get(document, is_hot ? "parameters" : "Parameters");
  for (size_t i = 0; value_is(declared, VALUE_MAP) && i < declared->length; i++) {
    const Value *declaration = value_item(declared, i);
    if (!parameter_is_hidden(value_get(declaration, is_hot ? "hidden" : "NoEcho"),
                             is_hot ? FORMAT_HOT : FORMAT_AWS_CFN))
      continue;
    g_hash_table_add(names, (gpointer)value_key(declared, i));
    source_hide(source, value_get(declaration, is_hot ? "default" : "Default"));
  }
}

static void hide_written_settings(Source *source, GHashTable *names) {
  g_auto(Lines) lines = lines_of(source);
  g_autoptr(GList) keys = g_hash_table_get_keys(names);
  for (guint i = 0; i < lines.texts->len; i++) {
    const char *first = NULL;
    for (const GList *key = keys; key; key = key->next) {
      const char *start = after_key(lines.texts->pdata[i], value_text(key->data));
      first = start && (!first || start < first) ? start : first;
    }
    if (first)
      i = hide_value(&lines, i, first);
  }
}

static void hide_entries(Source *source, const Value *map, GHashTable *names) {
  for (size_t i = 0; value_is(map, VALUE_MAP) && i < map->length; i++)
    if (g_hash_table_contains(names, value_key(map, i)))
      source_hide(source, value_item(map, i));
}

/* Under any section or none, since a value in the wrong place is just what an error will show. */
void secrets_hide_in_environment(Source *source, const Value *document, GHashTable *names) {
  if (!document) {
    hide_written_settings(source, names);
    return;
  }
  hide_entries(source, document, names);
  for (size_t i = 0; i < value_count(document); i++)
    hide_entries(source, value_item(document, i), names);
}
