/* Myers' algorithm, from "An O(ND) Difference Algorithm and Its Variations". */
#include "base/line_diff.h"

#include <stdbool.h>

enum { MOST_EDITS = 2000 }; /* the search takes the square of this in memory */

typedef struct {
  char **before, **after;
  int before_count, after_count;
  /* After d edits, reach[d][k + d] is the furthest line of `before` on the diagonal k. */
  GPtrArray *reach;
} Search;

static int reach_at(const Search *search, int edits, int diagonal) {
  return ((const int *)search->reach->pdata[edits])[diagonal + edits];
}

/* Whether the shortest path to this point ends with an insertion. */
static bool ends_in_insertion(const Search *search, int edits, int diagonal) {
  return diagonal == -edits || (diagonal != edits && reach_at(search, edits - 1, diagonal - 1) <
                                                         reach_at(search, edits - 1, diagonal + 1));
}

/* The position in `before` just after that path's last edit. */
static int after_edit(const Search *search, int edits, int diagonal) {
  if (!edits)
    return 0;
  return ends_in_insertion(search, edits, diagonal) ? reach_at(search, edits - 1, diagonal + 1)
                                                    : reach_at(search, edits - 1, diagonal - 1) + 1;
}

/* Gives the number of edits, or -1 if there are too many. */
static int find_path(Search *search) {
  for (int edits = 0; edits <= MOST_EDITS; edits++) {
    int *reach = g_new0(int, 2 * edits + 1);
    g_ptr_array_add(search->reach, reach);
    for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
      int x = after_edit(search, edits, diagonal);
      while (x < search->before_count && x - diagonal < search->after_count &&
             g_str_equal(search->before[x], search->after[x - diagonal]))
        x++;
      reach[diagonal + edits] = x;
      if (x >= search->before_count && x - diagonal >= search->after_count)
        return edits;
    }
  }
  return -1;
}

static void trace_back(const Search *search, int edits, GArray *lines) {
  guint next = (search->before_count + search->after_count + edits) / 2;
  g_array_set_size(lines, next);
  DiffLine *out = (DiffLine *)lines->data;
  for (int diagonal = search->before_count - search->after_count; edits >= 0; edits--) {
    int start = after_edit(search, edits, diagonal);
    for (int x = reach_at(search, edits, diagonal); x > start; x--)
      out[--next] = (DiffLine){' ', search->before[x - 1]};
    if (!edits)
      break;
    bool inserts = ends_in_insertion(search, edits, diagonal);
    out[--next] = inserts ? (DiffLine){'+', search->after[start - diagonal - 1]}
                          : (DiffLine){'-', search->before[start - 1]};
    diagonal += inserts ? 1 : -1;
  }
}

GArray *line_diff(const GPtrArray *before, const GPtrArray *after) {
  g_autoptr(GPtrArray) reach = g_ptr_array_new_with_free_func(g_free);
  Search search = {(char **)before->pdata, (char **)after->pdata, (int)before->len, (int)after->len,
                   reach};
  GArray *lines = g_array_new(false, false, sizeof(DiffLine));
  int edits = before->len && after->len ? find_path(&search) : -1;
  if (edits >= 0) {
    trace_back(&search, edits, lines);
    return lines;
  }
  for (guint i = 0; i < before->len; i++)
    g_array_append_vals(lines, &(DiffLine){'-', before->pdata[i]}, 1);
  for (guint i = 0; i < after->len; i++)
    g_array_append_vals(lines, &(DiffLine){'+', after->pdata[i]}, 1);
  return lines;
}

gboolean line_diff_is_near_change(const GArray *diff, guint index, guint context) {
  for (guint i = index - MIN(index, context); i <= index + context && i < diff->len; i++)
    if (g_array_index(diff, DiffLine, i).sign != ' ')
      return TRUE;
  return FALSE;
}
