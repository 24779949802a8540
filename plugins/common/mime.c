#include "plugins/common/mime.h"

#include <string.h>

enum { BASE64_LINE_BYTES = 57, DEEPEST_NESTING = 32 };

static void part_clear(gpointer data) {
  MimePart *part = data;
  g_free(part->subtype);
  g_free(part->filename);
  g_free(part->charset);
  g_free(part->encoding);
  g_string_free(part->body, true);
}

GArray *mime_parts_new(void) {
  GArray *parts = g_array_new(false, false, sizeof(MimePart));
  g_array_set_clear_func(parts, part_clear);
  return parts;
}

typedef struct {
  const char *start, *end;
} Span;

/* Takes a line off `rest`, and gives it without its ending. */
static Span take_line(Span *rest) {
  Span line = {rest->start, rest->start};
  while (line.end < rest->end && *line.end != '\n' && *line.end != '\r')
    line.end++;
  rest->start = line.end + (line.end < rest->end && *line.end == '\r');
  rest->start += rest->start < rest->end && *rest->start == '\n';
  return line;
}

static bool is_header(Span line) {
  const char *at = line.start;
  while (at < line.end && g_ascii_isgraph(*at) && *at != ':')
    at++;
  return at < line.end && *at == ':';
}

/* Takes the headers off `rest`, and gives them unfolded, each after a newline. */
static char *take_headers(Span *rest) {
  GString *headers = g_string_new(NULL);
  for (Span after = *rest; after.start < after.end; *rest = after) {
    Span line = take_line(&after);
    bool continues = *line.start == ' ' || *line.start == '\t';
    if (line.start == line.end)
      *rest = after;
    if (!continues && !is_header(line) && (headers->len || strncmp(line.start, "From ", 5) != 0))
      break;
    g_string_append_len(g_string_append(headers, continues ? "" : "\n"), line.start,
                        line.end - line.start);
  }
  return g_string_free(headers, false);
}

/* The first group of the first match, or NULL. */
static char *search(const char *pattern, const char *headers) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  return g_regex_match(regex, headers, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

#define QUOTED "\"(?:[^\"\\\\\\n]|\\\\.)*+\""

static char *parameter_of(const char *headers, const char *header, const char *name) {
  g_autofree char *pattern = g_strdup_printf(
      "\\n%s:(?:" QUOTED "|.)*?;[ \\t]*%s[ \\t]*=[ \\t]*(" QUOTED "|[^;\\n]*)", header, name);
  char *value = search(pattern, headers);
  if (!value || *g_strchomp(value) != '"')
    return value;
  char *out = value;
  for (const char *at = value + 1; *at && *at != '"'; at++) {
    at += *at == '\\' && (at[1] == '\\' || at[1] == '"');
    *out++ = *at;
  }
  *out = '\0';
  return value;
}

static char *filename_of(const char *headers) {
  g_autofree char *extended = parameter_of(headers, "Content-Disposition", "filename\\*");
  const char *escaped = extended ? strrchr(extended, '\'') : NULL; /* charset'language'text */
  char *name = escaped ? g_uri_unescape_string(escaped + 1, "\r\n") : NULL;
  if (!name)
    name = parameter_of(headers, "Content-Disposition", "filename");
  return name ? name : parameter_of(headers, "Content-Type", "name");
}

static bool read_message(GArray *parts, Span rest, int depth);

static void read_part(GArray *parts, Span body, int depth) {
  if (depth < DEEPEST_NESTING && read_message(parts, body, depth + 1))
    return;
  g_autofree char *headers = take_headers(&body);
  g_autofree char *subtype = search("\\nContent-Type:[^/;\\n]*/[ \\t]*([^\\s;]+)", headers);
  MimePart part = {
      .subtype = g_ascii_strdown(subtype ? subtype : "plain", -1),
      .filename = filename_of(headers),
      .charset = parameter_of(headers, "Content-Type", "charset"),
      .encoding = search("\\nContent-Transfer-Encoding:[ \\t]*(base64|quoted-printable)", headers),
      .body = g_string_new_len(body.start, body.end - body.start)};
  g_array_append_val(parts, part);
}

typedef enum { LINE_OF_TEXT, LINE_BETWEEN_PARTS, LINE_AFTER_PARTS } LineKind;

static LineKind classify(Span line, const char *boundary) {
  size_t length = strlen(boundary);
  while (line.end > line.start && (line.end[-1] == ' ' || line.end[-1] == '\t'))
    line.end--;
  size_t size = line.end - line.start;
  if ((size != length + 2 && size != length + 4) || memcmp(line.start, "--", 2) != 0 ||
      memcmp(line.start + 2, boundary, length) != 0)
    return LINE_OF_TEXT;
  if (size == length + 2)
    return LINE_BETWEEN_PARTS;
  return memcmp(line.end - 2, "--", 2) != 0 ? LINE_OF_TEXT : LINE_AFTER_PARTS;
}

static bool read_message(GArray *parts, Span rest, int depth) {
  g_autofree char *headers = take_headers(&rest);
  g_autofree char *multipart = search("\\nContent-Type:[ \\t]*(multipart)/", headers);
  g_autofree char *boundary = multipart ? parameter_of(headers, "Content-Type", "boundary") : NULL;
  Span part = {NULL, NULL}; /* the line ending before a boundary belongs to the boundary */
  for (LineKind kind = LINE_OF_TEXT;
       boundary && rest.start < rest.end && kind != LINE_AFTER_PARTS;) {
    Span line = take_line(&rest);
    kind = classify(line, boundary);
    if (kind == LINE_OF_TEXT)
      part.end = line.end;
    if (kind == LINE_BETWEEN_PARTS && part.start && part.end > part.start)
      read_part(parts, part, depth);
    if (kind == LINE_BETWEEN_PARTS)
      part = (Span){rest.start, rest.start};
  }
  if (part.start)
    read_part(parts, part, depth);
  return part.start;
}

bool mime_read(GArray *parts, const char *text, size_t length) {
  return read_message(parts, (Span){text, text + length}, 0);
}

static bool is_ascii(const GString *text) {
  for (size_t i = 0; i < text->len; i++)
    if (text->str[i] & 0x80)
      return false;
  return true;
}

static void write_parameter(GString *out, const char *name, const char *value) {
  if (!g_str_is_ascii(value)) {
    g_string_append_printf(out, "; %s*=utf-8''", name);
    g_string_append_uri_escaped(out, value, NULL, false);
    return;
  }
  g_string_append_printf(out, "; %s=\"", name);
  for (; *value; value++)
    g_string_append_c(g_string_append(out, strchr("\\\"", *value) ? "\\" : ""), *value);
  g_string_append_c(out, '"');
}

static void write_base64(GString *out, const GString *body) {
  for (size_t i = 0; i < body->len; i += BASE64_LINE_BYTES) {
    g_autofree char *line =
        g_base64_encode((const guchar *)body->str + i, MIN(body->len - i, BASE64_LINE_BYTES));
    g_string_append_c(g_string_append(out, line), '\n');
  }
}

static void write_lines(GString *out, const GString *body) {
  for (Span rest = {body->str, body->str + body->len}; rest.start < rest.end;) {
    Span line = take_line(&rest);
    g_string_append_len(out, line.start, line.end - line.start);
    g_string_append(out, line.end < rest.end ? "\n" : "");
  }
}

static void write_part(GString *out, const MimePart *part) {
  bool encodes = !part->encoding && !is_ascii(part->body);
  const char *charset = part->encoding && part->charset ? part->charset : "us-ascii";
  const char *encoding = part->encoding ? part->encoding : "7bit";
  g_string_append_printf(out, "Content-Type: text/%s", part->subtype);
  write_parameter(out, "charset", encodes ? "utf-8" : charset);
  g_string_append_printf(out, "\nMIME-Version: 1.0\nContent-Transfer-Encoding: %s\n",
                         encodes ? "base64" : encoding);
  if (part->filename && *part->filename) {
    write_parameter(g_string_append(out, "Content-Disposition: attachment"), "filename",
                    part->filename);
    g_string_append_c(out, '\n');
  }
  g_string_append_c(out, '\n');
  (encodes ? write_base64 : write_lines)(out, part->body);
}

/* 19 random digits make a collision with a part's text negligible. */
static char *new_boundary(void) {
  return g_strdup_printf("===============%010u%09d==", g_random_int(),
                         g_random_int_range(0, 1000000000));
}

GString *mime_write(const GArray *parts) {
  g_autofree char *boundary = new_boundary();
  GString *out = g_string_new("Content-Type: multipart/mixed");
  write_parameter(out, "boundary", boundary);
  g_string_append_printf(out, "\nMIME-Version: 1.0\n\n--%s\n", boundary);
  for (guint i = 0; i < parts->len; i++) {
    if (i)
      g_string_append_printf(out, "\n--%s\n", boundary);
    write_part(out, &g_array_index(parts, MimePart, i));
  }
  g_string_append_printf(out, "\n--%s--\n", boundary);
  return out;
}
