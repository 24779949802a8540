#include "ui/drawing.h"

#include "core/inspect/level.h"
#include "ui/graphviz.h"

/* A graph with more boxes than this is unreadable, and slow to lay out. */
enum { MOST_NODES = 200 };
/* In pixels. ui/page/graph.js draws within these. */
enum {
  NODE_HEIGHT = 44,
  NODE_MARGINS = 44,
  TOGGLE_WIDTH = 26,
  INNER_MARGIN = 14,
  NAME_ADVANCE = 8,
  TYPE_ADVANCE = 6,
  MOST_CHARACTERS = 36,
};

/* The ends of a long name say more than its middle. */
static Value *shortened(const Value *text) {
  glong excess = g_utf8_strlen(value_text(text), -1) - MOST_CHARACTERS;
  if (excess <= 0)
    return value_ref(text);
  const glong kept = MOST_CHARACTERS / 3;
  g_autofree char *start = g_utf8_substring(value_text(text), 0, kept);
  const char *end = g_utf8_offset_to_pointer(value_text(text), kept + excess + 1);
  return value_string_take(g_strconcat(start, "…", end, NULL));
}

/* In the cells of a monospaced font. */
static double cells_of(const Value *text) {
  double cells = 0;
  for (const char *at = value_text(text); *at; at = g_utf8_next_char(at))
    cells += g_unichar_iswide(g_utf8_get_char(at)) ? 2 : 1;
  return cells;
}

/* Sets every field but the position, and returns the size. `inner` is nullable. */
static Box describe_node(Builder *fields, const Value *resource, const Value *inner) {
  Value *title = shortened(value_get(resource, "name"));
  Value *subtitle = shortened(value_get(resource, "type"));
  Box box = {.width = MAX(cells_of(title) * NAME_ADVANCE, cells_of(subtitle) * TYPE_ADVANCE) +
                      NODE_MARGINS + TOGGLE_WIDTH * value_is_true(value_get(resource, "nested")),
             .height = NODE_HEIGHT};
  builder_extend(fields, resource);
  builder_set(fields, "title", title);
  builder_set(fields, "subtitle", subtitle);
  builder_set(fields, "inner", value_ref(inner));
  if (inner) {
    box.width = MAX(box.width, value_to_double(value_get(inner, "width")) + 2 * INNER_MARGIN);
    box.height += value_to_double(value_get(inner, "height")) + 2 * INNER_MARGIN;
  }
  return box;
}

static Value *with_place(const Value *node, const Box *box) {
  g_auto(Builder) fields = {0};
  builder_extend(&fields, node);
  builder_set(&fields, "x", value_float(box->x));
  builder_set(&fields, "y", value_float(box->y));
  builder_set(&fields, "width", value_float(box->width));
  builder_set(&fields, "height", value_float(box->height));
  return builder_map(&fields);
}

/* From what is needed to what needs it, which is the order of creation. */
static GArray *arrows_of(const Value *resources) {
  GArray *arrows = g_array_new(false, false, sizeof(Arrow));
  for (uint32_t i = 0; i < resources->length; i++) {
    const Value *needs = value_get(value_item(resources, i), "depends_on");
    for (size_t j = 0; j < needs->length; j++)
      g_array_append_vals(arrows, &(Arrow){value_item(needs, j)->as.integer, i}, 1);
  }
  return arrows;
}

/* The name, in the stack at `outer`, through which the focus is reached; else NULL. */
static char *focus_within(const char *focus, const char *outer) {
  g_autofree char *prefix = outer ? g_strconcat(outer, "/", NULL) : g_strdup("");
  const char *rest = focus && g_str_has_prefix(focus, prefix) ? focus + strlen(prefix) : NULL;
  return rest ? g_strndup(rest, strcspn(rest, "/")) : NULL;
}

/* `outer` is NULL for the root. */
static Value *draw_level(Engine *engine, const Drawing *drawing, const char *outer,
                         GError **error) {
  g_autofree char *whole_path = g_strjoin("/", drawing->stack, outer, NULL);
  g_autofree char *focus = focus_within(drawing->focus, outer);
  LevelPart part = {.limit = MOST_NODES, .focus = focus, .is_neighbourhood = true};
  g_autoptr(Value) level = inspect_level(engine, whole_path, drawing->at, part, error);
  if (!level)
    return NULL;
  const Value *resources = value_get(level, "resources");
  g_autoptr(GArray) boxes = g_array_new(false, false, sizeof(Box));
  g_auto(Builder) unplaced = {0};
  for (size_t i = 0; i < resources->length; i++) {
    const Value *resource = value_item(resources, i);
    g_autoptr(Value) path = value_string_take(path_join(outer, value_get(resource, "name")));
    g_autoptr(Value) inner = NULL;
    if (value_is_true(value_get(resource, "nested")) && value_holds(drawing->open, path) &&
        !(inner = draw_level(engine, drawing, value_text(path), error)))
      return NULL;
    g_auto(Builder) fields = {0};
    Box box = describe_node(&fields, resource, inner);
    g_array_append_val(boxes, box);
    builder_add(&unplaced, builder_map(&fields));
  }

  g_autoptr(GArray) arrows = arrows_of(resources);
  Box bounds = {0};
  Value *edges = graphviz_lay_out(boxes, arrows, &bounds, error);
  if (!edges)
    return NULL;
  g_auto(Builder) nodes = {0};
  for (guint i = 0; i < boxes->len; i++)
    builder_add(&nodes, with_place(builder_parts(&unplaced)[i], &g_array_index(boxes, Box, i)));
  g_auto(Builder) fields = {0};
  builder_set(&fields, "width", value_float(bounds.width));
  builder_set(&fields, "height", value_float(bounds.height));
  builder_set(&fields, "total", value_ref(value_get(level, "total")));
  builder_set(&fields, "nodes", builder_list(&nodes));
  builder_set(&fields, "edges", edges);
  return builder_map(&fields);
}

Value *draw_stack(Engine *engine, const Drawing *drawing, GError **error) {
  return draw_level(engine, drawing, NULL, error);
}
