#include "base/patch.h"

#include "base/line_diff.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
  const char *start;
  size_t length;
} Span;

static Span span_of(GBytes *bytes) {
  gsize length;
  const char *start = g_bytes_get_data(bytes, &length);
  return (Span){start ? start : "", length};
}

static void advance(Span *span, size_t count) {
  span->start += count;
  span->length -= count;
}

static void add_edit(GString *patch, size_t kept, size_t dropped, Span added) {
  g_string_append_printf(patch, "%zu %zu %zu\n", kept, dropped, added.length);
  g_string_append_len(patch, added.start, (gssize)added.length);
}

/* Each keeps its newline. */
static GPtrArray *split_lines(Span text) {
  GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
  while (text.length) {
    const char *newline = memchr(text.start, '\n', text.length);
    size_t length = newline ? (size_t)(newline + 1 - text.start) : text.length;
    g_ptr_array_add(lines, g_strndup(text.start, length));
    advance(&text, length);
  }
  return lines;
}

static void add_line_edits(GString *patch, size_t kept, Span from, Span to) {
  g_autoptr(GPtrArray) before = split_lines(from);
  g_autoptr(GPtrArray) after = split_lines(to);
  g_autoptr(GArray) diff = line_diff(before, after);
  size_t dropped = 0, added = 0;
  for (guint i = 0; i <= diff->len; i++) {
    DiffLine line = i < diff->len ? g_array_index(diff, DiffLine, i) : (DiffLine){' ', ""};
    if (line.sign == ' ' && dropped + added) {
      add_edit(patch, kept, dropped, (Span){to.start - added, added});
      kept = dropped = added = 0;
    }
    size_t length = strlen(line.text);
    *(line.sign == ' ' ? &kept : line.sign == '-' ? &dropped : &added) += length;
    advance(&to, line.sign == '-' ? 0 : length);
  }
}

GBytes *patch_make(GBytes *from, GBytes *to) {
  Span old = span_of(from), new = span_of(to);
  size_t kept = 0;
  while (kept < MIN(old.length, new.length) && old.start[kept] == new.start[kept])
    kept++;
  advance(&old, kept);
  advance(&new, kept);
  while (old.length && new.length && old.start[old.length - 1] == new.start[new.length - 1]) {
    old.length--;
    new.length--;
  }
  GString *patch = g_string_new(NULL);
  if (memchr(old.start, '\0', old.length) || memchr(new.start, '\0', new.length))
    add_edit(patch, kept, old.length, new);
  else
    add_line_edits(patch, kept, old, new);
  return g_string_free_to_bytes(patch);
}

static bool read_number(Span *patch, char ending, size_t most, size_t *number) {
  const size_t most_digits = 18;
  size_t digits = 0;
  for (*number = 0;
       digits < MIN(patch->length, most_digits) && g_ascii_isdigit(patch->start[digits]); digits++)
    *number = 10 * *number + g_ascii_digit_value(patch->start[digits]);
  if (!digits || digits == patch->length || patch->start[digits] != ending || *number > most)
    return false;
  advance(patch, digits + 1);
  return true;
}

GBytes *patch_apply(GBytes *from, GBytes *patch) {
  Span old = span_of(from), edits = span_of(patch);
  g_autoptr(GString) out = g_string_sized_new(old.length);
  while (edits.length) {
    size_t kept, dropped, added;
    if (!read_number(&edits, ' ', old.length, &kept) ||
        !read_number(&edits, ' ', old.length - kept, &dropped) ||
        !read_number(&edits, '\n', SIZE_MAX, &added) || added > edits.length)
      return NULL;
    g_string_append_len(out, old.start, (gssize)kept);
    g_string_append_len(out, edits.start, (gssize)added);
    advance(&old, kept + dropped);
    advance(&edits, added);
  }
  g_string_append_len(out, old.start, (gssize)old.length);
  return g_string_free_to_bytes(g_steal_pointer(&out));
}
