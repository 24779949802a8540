#include "ui/graphviz.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/file.h"

#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PIXELS_PER_INCH = 72, MOST_SECONDS = 20 };

static void limit_time(G_GNUC_UNUSED gpointer data) { alarm(MOST_SECONDS); }

/* Input and output are files in memory, so that neither side can block the other. */
static bool run_filter(const char *const *argv, int input, int output, GError **error) {
  g_autoptr(GError) cause = NULL;
  GPid child;
  int status = 0;
  lseek(input, 0, SEEK_SET);
  if (!g_spawn_async_with_fds(NULL, (char **)argv, NULL,
                              G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                  G_SPAWN_STDERR_TO_DEV_NULL,
                              limit_time, NULL, &child, input, output, -1, &cause))
    return fail(error, ERROR_FAILED, "graphs need Graphviz; install the package graphviz (%s)",
                cause->message);
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    ;
  return g_spawn_check_wait_status(status, &cause) ||
         fail(error, ERROR_FAILED, "Graphviz's %s could not lay out this graph (%s)", argv[0],
              cause->message);
}

/* tred drops the implied arrows, which would hide the others and slow dot down. */
static GBytes *run_graphviz(const GString *graph, GError **error) {
  int files[3];
  bool ok = true;
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    ok = (files[i] = memfd_create("graph", MFD_CLOEXEC)) >= 0 && ok;
  if (!ok || write(files[0], graph->str, graph->len) != (ssize_t)graph->len)
    ok = fail(error, ERROR_FAILED, "cannot pass a graph to Graphviz: %s", g_strerror(errno));
  ok = ok && run_filter((const char *[]){"tred", NULL}, files[0], files[1], error) &&
       run_filter((const char *[]){"dot", "-y", "-Tplain", NULL}, files[1], files[2], error);
  g_autofree char *result = g_strdup_printf("/proc/self/fd/%d", files[2]);
  GBytes *layout = ok ? file_read(result, &default_limits, error) : NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
    if (files[i] >= 0)
      close(files[i]);
  return layout;
}

/* hearth sets no locale, so numbers have a point. The limits bound dot's iterations. */
static GString *describe_graph(const GArray *boxes, const bool *is_linked, const GArray *arrows) {
  GString *graph = g_string_new("digraph { rankdir=LR; nodesep=0.17; ranksep=0.55;\n"
                                "nslimit=4; mclimit=0.5;\n"
                                "node [shape=box, label=\"\", fixedsize=true];\n"
                                "edge [dir=none, tailport=e, headport=w];\n");
  for (guint i = 0; i < boxes->len; i++)
    if (is_linked[i])
      g_string_append_printf(graph, "%u [width=%f, height=%f];\n", i,
                             g_array_index(boxes, Box, i).width / PIXELS_PER_INCH,
                             g_array_index(boxes, Box, i).height / PIXELS_PER_INCH);
  for (guint i = 0; i < arrows->len; i++)
    g_string_append_printf(graph, "%u -> %u;\n", g_array_index(arrows, Arrow, i).from,
                           g_array_index(arrows, Arrow, i).to);
  return g_string_append(graph, "}\n");
}

static double pixels(const char *inches) {
  return round(g_ascii_strtod(inches, NULL) * PIXELS_PER_INCH);
}

static uint64_t number(const char *text) { return g_ascii_strtoull(text, NULL, 10); }

/* edge TAIL HEAD COUNT X Y X Y ... */
static Value *read_edge(char **words, size_t count) {
  g_auto(Builder) points = {0};
  for (size_t i = 4; i < MIN(count, 4 + 2 * number(words[3])); i++)
    builder_add(&points, value_integer((int64_t)pixels(words[i])));
  g_auto(Builder) fields = {0};
  builder_set(&fields, "from", value_integer((int64_t)number(words[1])));
  builder_set(&fields, "to", value_integer((int64_t)number(words[2])));
  builder_set(&fields, "points", builder_list(&points));
  return builder_map(&fields);
}

static Value *place_linked(GArray *boxes, const bool *is_linked, const GArray *arrows, Box *bounds,
                           GError **error) {
  g_autoptr(GString) graph = describe_graph(boxes, is_linked, arrows);
  g_autoptr(GBytes) layout = run_graphviz(graph, error);
  if (!layout)
    return NULL;
  g_autoptr(GString) text =
      g_string_new_len(g_bytes_get_data(layout, NULL), (gssize)g_bytes_get_size(layout));
  g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
  g_auto(Builder) edges = {0};
  for (char **line = lines; *line; line++) {
    g_auto(GStrv) words = g_strsplit(*line, " ", -1);
    size_t count = g_strv_length(words);
    if (count < 4)
      continue;
    if (!strcmp(words[0], "graph")) { /* graph SCALE WIDTH HEIGHT */
      *bounds = (Box){.width = pixels(words[2]), .height = pixels(words[3])};
    } else if (!strcmp(words[0], "edge")) {
      builder_add(&edges, read_edge(words, count));
    } else if (number(words[1]) < boxes->len) { /* node NAME X Y ..., of its centre */
      Box *box = &g_array_index(boxes, Box, number(words[1]));
      box->x = pixels(words[2]) - box->width / 2;
      box->y = pixels(words[3]) - box->height / 2;
    }
  }
  /* tred passes nothing on if it fails, but still exits with 0. */
  return edges.count ? builder_list(&edges)
                     : fail_null(error, ERROR_FAILED, "Graphviz has given no layout");
}

/* In rows below the others, in their order. dot would make one tall column of them. */
static void place_unlinked(GArray *boxes, const bool *is_linked, Box *bounds) {
  const double gap = 12, aspect = 1.5;
  double area = 0, x = 0, y = bounds->height ? bounds->height + 2 * gap : 0;
  for (guint i = 0; i < boxes->len; i++) {
    const Box *box = &g_array_index(boxes, Box, i);
    area += is_linked[i] ? 0 : (box->width + gap) * (box->height + gap);
  }
  double row_width = MAX(bounds->width, sqrt(area * aspect));
  for (guint i = 0; i < boxes->len; i++) {
    Box *box = &g_array_index(boxes, Box, i);
    if (is_linked[i])
      continue;
    if (x && x + box->width > MAX(row_width, bounds->width)) {
      x = 0;
      y = bounds->height + gap;
    }
    box->x = x;
    box->y = y;
    bounds->width = MAX(bounds->width, x + box->width);
    bounds->height = MAX(bounds->height, y + box->height);
    x += box->width + gap;
  }
}

Value *graphviz_lay_out(GArray *boxes, const GArray *arrows, Box *bounds, GError **error) {
  g_autofree bool *is_linked = g_new0(bool, boxes->len + 1);
  for (guint i = 0; i < arrows->len; i++) {
    const Arrow *arrow = &g_array_index(arrows, Arrow, i);
    is_linked[arrow->from] = is_linked[arrow->to] = true;
  }
  *bounds = (Box){0};
  Value *edges =
      arrows->len ? place_linked(boxes, is_linked, arrows, bounds, error) : value_empty_list();
  place_unlinked(boxes, is_linked, bounds);
  return edges;
}
