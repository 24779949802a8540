#include "core/deploy/selection.h"

#include "base/suggest.h"
#include "core/state/dependencies.h"

#include <fnmatch.h>
#include <string.h>

/* `*` stays within one name, unless the pattern has a `**`. A name with brackets matches itself. */
static bool pattern_names(const Value *pattern, const char *path) {
  const char *text = value_text(pattern);
  return !strcmp(text, path) || !fnmatch(text, path, strstr(text, "**") ? 0 : FNM_PATHNAME);
}

bool patterns_name(const Value *patterns, const char *path) {
  if (value_is(patterns, VALUE_MAP))
    return value_get(patterns, path);
  for (size_t i = 0; i < value_count(patterns); i++)
    if (pattern_names(value_item(patterns, i), path))
      return true;
  return false;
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

bool selection_includes(const RunOptions *options, const char *path) {
  return (!value_count(options->targets) || patterns_cover(options->targets, path)) &&
         !patterns_cover(options->excludes, path);
}

static void mark_named(Instance *instance, void *data) {
  const RunOptions *options = data;
  g_autofree char *path = options->targets || options->excludes ? instance_path(instance) : NULL;
  instance->is_selected = !path || selection_includes(options, path);
}

static void mark_unless_excluded(Instance *instance, void *options) {
  g_autofree char *path = instance_path(instance);
  instance->is_selected = !patterns_cover(((const RunOptions *)options)->excludes, path);
}

static bool holds_selected(const Instance *instance) {
  bool holds = instance->is_selected;
  for (guint i = 0; !holds && instance->child && i < instance->child->instances->len; i++)
    holds = holds_selected(stack_instance(instance->child, i));
  return holds;
}

static void mark_dependents(const RunOptions *options, const Stack *stack) {
  g_autoptr(Graph) graph = stored_graph(stack);
  g_autofree bool *is_dependent = stored_reach(stack, graph, holds_selected, graph_needed_by);
  for (guint i = 0; i < stack->instances->len; i++) {
    Instance *instance = stack_instance(stack, i);
    if (is_dependent[i])
      mark_unless_excluded(instance, (void *)options);
    if (instance->child && is_dependent[i])
      stack_foreach(instance->child, mark_unless_excluded, (void *)options);
    else if (instance->child)
      mark_dependents(options, instance->child);
  }
}

void selection_mark(const RunOptions *options, const Stack *stack) {
  stack_foreach(stack, mark_named, (void *)options);
  if (options->target_dependents)
    mark_dependents(options, stack);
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

static void check_pattern(Run *run, const char *option, const Value *pattern, bool is_glob,
                          const GPtrArray *paths) {
  Suggestion guess = {.wanted = value_text(pattern)};
  g_autofree char *as_nested = g_strconcat("/", value_text(pattern), NULL);
  const char *stack_left_out = strchr(value_text(pattern), '/');
  const char *exact = NULL;
  const char *near = NULL;
  Suggestion by_name = guess;
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    if (is_glob ? pattern_names(pattern, path) : value_is_text(pattern, path))
      return;
    suggestion_offer(&guess, path);
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    suggestion_offer(&by_name, name);
    near = by_name.best == name ? path : near;
    if (g_str_has_suffix(path, as_nested) || (stack_left_out && !strcmp(stack_left_out + 1, path)))
      exact = exact ? exact : path;
  }
  guess.best = exact ? exact : guess.best ? guess.best : near;
  g_autofree char *advice = suggestion_text(&guess);
  diagnostics_error(run->problems, PROBLEM_UNKNOWN_RESOURCE, NOWHERE, "%s %s matches no resource%s",
                    option, value_text(pattern), advice);
}

bool selection_check(Run *run) {
  const RunOptions *options = &run->request->options;
  const struct {
    const char *option;
    const Value *patterns;
  } lists[] = {{"--target", options->targets},
               {"--exclude", options->excludes},
               {"--replace", options->replaces},
               {"--resource", run->request->imports}};
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    const Value *patterns = lists[i].patterns;
    if (value_count(patterns) && !paths->len)
      collect_paths(run->root, NULL, paths);
    for (size_t j = 0; j < value_count(patterns); j++)
      check_pattern(run, lists[i].option,
                    patterns->kind == VALUE_MAP ? value_key(patterns, j) : value_item(patterns, j),
                    patterns->kind == VALUE_LIST, paths);
  }
  return run_report(run, NULL);
}
