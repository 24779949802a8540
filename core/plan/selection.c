#include "core/plan/selection.h"

#include "base/builder.h"
#include "base/suggest.h"
#include "core/state/dependencies.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* `*` stays within one name, unless the pattern has a `**`. A name with brackets matches itself. */
static bool pattern_names(const Value *pattern, const char *path) {
  const char *text = value_text(pattern);
  return !strcmp(text, path) || !fnmatch(text, path, strstr(text, "**") ? 0 : FNM_PATHNAME);
}

static bool is_glob(const Value *pattern) { return strpbrk(value_text(pattern), "*?[\\"); }

static int compare_patterns(const void *a, const void *b) {
  const Value *first = *(Value *const *)a, *second = *(Value *const *)b;
  int order = is_glob(second) - is_glob(first);
  return order ? order : strcmp(value_text(first), value_text(second));
}

Value *patterns_sort(const Value *patterns) {
  if (!value_is(patterns, VALUE_LIST))
    return value_ref(patterns);
  g_auto(Builder) sorted = {0};
  builder_extend(&sorted, patterns);
  qsort((void *)builder_parts(&sorted), sorted.count, sizeof(Value *), compare_patterns);
  return builder_list(&sorted);
}

bool patterns_list(const Value *patterns, const char *path) {
  for (size_t low = 0, high = value_count(patterns); low < high;) {
    size_t middle = (low + high) / 2;
    const Value *pattern = value_item(patterns, middle);
    int order = is_glob(pattern) ? -1 : strcmp(value_text(pattern), path);
    if (!order)
      return true;
    low = order < 0 ? middle + 1 : low;
    high = order < 0 ? high : middle;
  }
  for (size_t i = 0; i < value_count(patterns) && is_glob(value_item(patterns, i)); i++)
    if (value_is_text(value_item(patterns, i), path))
      return true;
  return false;
}

bool patterns_name(const Value *patterns, const char *path) {
  if (value_is(patterns, VALUE_MAP))
    return value_get(patterns, path);
  for (size_t i = 0; i < value_count(patterns) && is_glob(value_item(patterns, i)); i++)
    if (pattern_names(value_item(patterns, i), path))
      return true;
  return patterns_list(patterns, path);
}

bool patterns_cover(const Value *patterns, const char *path) {
  if (!value_count(patterns))
    return false;
  g_autofree char *above = g_strdup(path);
  for (char *end = above + strlen(above); end; end = strrchr(above, '/')) {
    *end = '\0';
    if (patterns_name(patterns, above))
      return true;
  }
  return false;
}

bool selection_includes(const RunOptions *options, const char *path, bool follows) {
  return (!value_count(options->targets) || (follows && options->target_dependents) ||
          patterns_cover(options->targets, path)) &&
         !patterns_cover(options->excludes, path);
}

typedef struct {
  const RunOptions *options;
  Marks *marks;
  bool follows;
} Selector;

static void select_instance(Instance *instance, void *data) {
  const Selector *selector = data;
  g_autofree char *path = instance_path(instance);
  if (selection_includes(selector->options, path, selector->follows))
    marks_add(selector->marks, instance, MARK_SELECTED);
}

static bool holds_selected(const Instance *instance, const void *marks) {
  bool holds = marks_have(marks, instance, MARK_SELECTED);
  for (guint i = 0; !holds && instance->child && i < instance->child->instances->len; i++)
    holds = holds_selected(stack_instance(instance->child, i), marks);
  return holds;
}

static void select_dependents(Selector *selector, const Stack *stack) {
  g_autoptr(Graph) graph = stored_graph(stack, NULL, NULL);
  g_autofree bool *is_dependent =
      stored_reach(stack, graph, holds_selected, selector->marks, graph_needed_by);
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (is_dependent[i])
      select_instance(instance, selector);
    if (instance->child && is_dependent[i])
      stack_foreach(instance->child, select_instance, selector);
    else if (instance->child)
      select_dependents(selector, instance->child);
  }
}

Marks *selection_of_tree(const RunOptions *options, const Stack *root) {
  Selector selector = {options, marks_new(), false};
  stack_foreach(root, select_instance, &selector);
  selector.follows = true;
  if (options->target_dependents)
    select_dependents(&selector, root);
  return selector.marks;
}

static void collect_paths(const Stack *stack, const char *outer, GPtrArray *paths) {
  for (guint i = 0; i < stack->instances->len; i++) {
    const Instance *instance = stack_instance(stack, i);
    char *path = path_join(outer, instance->row.name);
    g_ptr_array_add(paths, path);
    if (instance->child)
      collect_paths(instance->child, path, paths);
  }
}

static void check_pattern(Diagnostics *problems, const char *option, const Value *pattern,
                          bool may_be_glob, const GPtrArray *paths) {
  Suggestion guess = {.wanted = value_text(pattern)};
  g_autofree char *as_nested = g_strconcat("/", value_text(pattern), NULL);
  const char *stack_left_out = strchr(value_text(pattern), '/');
  const char *exact = NULL;
  const char *near = NULL;
  Suggestion by_name = guess;
  bool is_cut = false;
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    if (may_be_glob ? pattern_names(pattern, path) : value_is_text(pattern, path))
      return;
    is_cut |= !may_be_glob && g_str_has_prefix(path, guess.wanted) && path[pattern->length] == '=';
    suggestion_offer(&guess, path);
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    suggestion_offer(&by_name, name);
    near = by_name.best == name ? path : near;
    if (g_str_has_suffix(path, as_nested) || (stack_left_out && !strcmp(stack_left_out + 1, path)))
      exact = exact ? exact : path;
  }
  guess.best = exact ? exact : guess.best ? guess.best : near;
  g_autofree char *advice =
      is_cut ? g_strdup("; write \\= for an = in a name") : suggestion_text(&guess);
  diagnostics_error(problems, PROBLEM_UNKNOWN_RESOURCE, NOWHERE, "%s %s matches no resource%s",
                    option, value_text(pattern), advice);
}

void selection_check(const RunOptions *options, const Value *imports, const Stack *root,
                     Diagnostics *problems) {
  const struct {
    const char *option;
    const Value *patterns;
  } lists[] = {{"--target", options->targets},
               {"--exclude", options->excludes},
               {"--replace", options->replaces},
               {"--resource", imports}};
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    const Value *patterns = lists[i].patterns;
    if (value_count(patterns) && !paths->len)
      collect_paths(root, NULL, paths);
    for (size_t j = 0; j < value_count(patterns); j++) {
      const Value *pattern =
          patterns->kind == VALUE_MAP ? value_key(patterns, j) : value_item(patterns, j);
      if (!stack_descend(root, value_text(pattern)))
        check_pattern(problems, lists[i].option, pattern, patterns->kind == VALUE_LIST, paths);
    }
  }
}
