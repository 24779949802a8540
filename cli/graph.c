/* `hearth graph`: nested stacks are boxes, and an arrow points at what a resource depends on. */
#include "cli/commands.h"

#include "cli/print.h"
#include "core/inspect/inspect.h"

#include <string.h>

/* Names go only into labels, in which all that could mean something is an entity. Both formats
 * have numeric ones. */
static void append_label(GString *out, const Value *resource, bool is_dot) {
  const char *path = value_text(value_get(resource, "path"));
  g_autoptr(Value) name = value_string(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
  const Value *lines[] = {name, value_get(resource, "type")};
  g_string_append_c(out, '"');
  for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
    g_autoptr(GString) text = g_string_new(NULL);
    append_cell(text, lines[i], false);
    g_string_append(out, !i ? "" : is_dot ? "\\n" : "<br>");
    for (const char *at = text->str; *at; at++) {
      if (is_dot && *at == '\\')
        g_string_append(out, "\\\\");
      else if (strchr(is_dot ? "\"&" : "\"&#<>`\\%$", *at))
        g_string_append_printf(out, "%s#%d;", is_dot ? "&" : "", *at);
      else
        g_string_append_c(out, *at);
    }
  }
  g_string_append_c(out, '"');
}

static void append_node(GString *out, const Value *resource, size_t number, int indent,
                        bool is_dot) {
  bool is_nested = value_is_true(value_get(resource, "nested"));
  if (is_dot && is_nested)
    g_string_append_printf(out, "%*ssubgraph cluster_%zu {\n", indent, "", number);
  g_string_append_printf(out, "%*s%sn%zu%s", indent + 2 * (is_dot && is_nested), "",
                         is_nested && !is_dot ? "subgraph " : "", number,
                         is_dot ? " [label=" : "[");
  append_label(out, resource, is_dot);
  g_string_append(out, !is_dot ? "]\n" : is_nested ? ", shape=folder];\n" : "];\n");
}

/* Draws the resources from `*next` on that lie under `prefix`. */
static void append_nodes(GString *out, const Value *resources, size_t *next, const char *prefix,
                         int indent, bool is_dot) {
  while (*next < resources->length) {
    const Value *resource = value_item(resources, *next);
    g_autofree char *inner = g_strconcat(value_text(value_get(resource, "path")), "/", NULL);
    if (!g_str_has_prefix(inner, prefix))
      return;
    append_node(out, resource, (*next)++, indent, is_dot);
    if (!value_is_true(value_get(resource, "nested")))
      continue;
    append_nodes(out, resources, next, inner, indent + 2, is_dot);
    g_string_append_printf(out, "%*s%s\n", indent, "", is_dot ? "}" : "end");
  }
}

static void append_edges(GString *out, const Value *resources, bool is_dot) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(value_string_hash, value_string_equal);
  for (size_t i = 0; i < resources->length; i++)
    g_hash_table_insert(numbers, (gpointer)value_get(value_item(resources, i), "path"),
                        GSIZE_TO_POINTER(i));
  for (size_t i = 0; i < resources->length; i++) {
    const Value *needs = value_get(value_item(resources, i), "depends_on");
    for (size_t j = 0; j < needs->length; j++)
      g_string_append_printf(out, is_dot ? "  n%zu -> n%zu;\n" : "  n%zu --> n%zu\n", i,
                             GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, value_item(needs, j))));
  }
}

ExitStatus run_graph(Engine *engine, const Options *options, GError **error) {
  g_autoptr(Value) resources =
      inspect_resources(engine, options_argument(options, 0), (When){0}, false, error);
  bool is_dot = options->format == OUTPUT_DOT;
  if (!resources)
    return EXIT_FAILED;
  if (options->format == OUTPUT_JSON) {
    print_json(resources, options->show_secrets);
    return EXIT_DONE;
  }
  g_autoptr(GString) text =
      g_string_new(is_dot ? "digraph {\n  rankdir=RL;\n  node [shape=box];\n" : "flowchart RL\n");
  append_nodes(text, resources, &(size_t){0}, "", 2, is_dot);
  append_edges(text, resources, is_dot);
  print_text(stdout, g_string_append(text, is_dot ? "}\n" : ""));
  return EXIT_DONE;
}
