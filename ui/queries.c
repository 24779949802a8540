#include "ui/queries.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "core/inspect/events.h"
#include "core/inspect/find.h"
#include "core/inspect/impact.h"
#include "core/inspect/inspect.h"
#include "core/inspect/level.h"
#include "core/inspect/stored_input.h"
#include "ui/drawing.h"
#include "ui/values.h"

/* Answers are paged, so only that of `impact` grows with the stack. */
enum { PAGE_ROWS = 200, MOST_FAILURES = 3 };

typedef struct {
  const char *path; /* from the root's name on */
  const char *text, *focus, *filter, *open;
  When at, to;
  size_t offset;
} Question;

/* Takes `rows`. */
static Value *page_new(size_t total, Value *rows) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "total", value_integer((int64_t)total));
  builder_set(&fields, "rows", rows);
  return builder_map(&fields);
}

/* Takes the list, which is NULL after an error. */
static Value *page_of(Value *list, size_t offset, bool is_backwards,
                      Value *(*change)(const Value *row)) {
  if (!list)
    return NULL;
  g_auto(Builder) rows = {0};
  for (size_t i = offset; i < MIN(list->length, offset + PAGE_ROWS); i++)
    builder_add(&rows, change(value_item(list, is_backwards ? list->length - 1 - i : i)));
  Value *page = page_new(list->length, builder_list(&rows));
  value_unref(list);
  return page;
}

/* Replaces the value of a key in `*map`. Takes `value`. */
static void replace_field(Value **map, const char *key, Value *value) {
  value_replace(map, value_map_set(*map, key, value));
}

static Value *ask_stacks(Engine *engine, G_GNUC_UNUSED const Question *question, GError **error) {
  Value *stacks = inspect_list(engine, true, error);
  if (!stacks)
    return NULL;
  g_autofree char *database = store_describe(engine->config.database);
  g_auto(Builder) fields = {0};
  builder_set(&fields, "database", value_string_take(g_utf8_make_valid(database, -1)));
  builder_set(&fields, "stacks", stacks);
  return builder_map(&fields);
}

static Value *ask_search(Engine *engine, const Question *question, GError **error) {
  const char *text = question->text ? question->text : "";
  return page_of(search_resources(engine, text, PAGE_ROWS + 1, error), 0, false, value_ref);
}

static Value *ask_summary(Engine *engine, const Question *question, GError **error) {
  return inspect_summary(engine, question->path, error);
}

static Value *ask_level(Engine *engine, const Question *question, GError **error) {
  LevelPart page = {.offset = question->offset, .limit = PAGE_ROWS, .focus = question->focus};
  return inspect_level(engine, question->path, question->at, page, error);
}

static Value *ask_graph(Engine *engine, const Question *question, GError **error) {
  const char *text = question->open ? question->open : "[]";
  g_autoptr(Value) open = json_parse(text, strlen(text), engine_limits(engine), NULL);
  if (!value_is(open, VALUE_LIST))
    return fail_null(error, ERROR_INVALID, "\"open\" must be a JSON list of paths");
  return draw_stack(engine, &(Drawing){question->path, question->at, open, question->focus}, error);
}

static Value *ask_failures(Engine *engine, const Question *question, GError **error) {
  return inspect_failures(engine, question->path, question->at, MOST_FAILURES, error);
}

static Value *ask_details(Engine *engine, const Question *question, GError **error) {
  static const char *const maps[] = {"properties", "attributes",    "metadata", "parameters",
                                     "outputs",    "update_policy", "lifecycle"};
  Value *details = inspect_show(engine, question->path, question->at, error);
  for (size_t i = 0; i < G_N_ELEMENTS(maps); i++)
    if (value_get(details, maps[i]))
      replace_field(&details, maps[i], entries_as_text(value_get(details, maps[i])));
  return details;
}

static Value *ask_events(Engine *engine, const Question *question, GError **error) {
  g_auto(EventFeed) feed = {.path = question->path,
                            .until = question->at,
                            .offset = question->offset,
                            .limit = PAGE_ROWS};
  g_autoptr(Value) page = page_of(event_feed_read(&feed, engine, error), 0, true, value_ref);
  return page ? page_new(feed.total, value_ref(value_get(page, "rows"))) : NULL;
}

static Value *ask_definition(Engine *engine, const Question *question, GError **error) {
  return inspect_definition(engine, question->path, question->at, error);
}

/* A map of stacks to lists of paths. */
static Value *paths_by_stack(const Value *rows) {
  g_auto(Builder) stacks = {0};
  g_auto(Builder) paths = {0};
  for (size_t i = 0; i < rows->length; i++) {
    const Value *stack = value_get(value_item(rows, i), "stack");
    builder_add(&paths, value_ref(value_get(value_item(rows, i), "path")));
    if (i + 1 == rows->length ||
        !value_string_equal(stack, value_get(value_item(rows, i + 1), "stack")))
      builder_put(&stacks, stack, builder_list(&paths));
  }
  return builder_map(&stacks);
}

/* One at a time, since each evaluates a whole tree and calls its plugins. */
static Value *ask_impact(Engine *engine, const Question *question, GError **error) {
  static GMutex turn;
  engine->config.reads_without_key = false;
  g_mutex_lock(&turn);
  g_autoptr(Value) rows = inspect_impact(engine, question->path, error);
  g_mutex_unlock(&turn);
  return rows ? paths_by_stack(rows) : NULL;
}

static Value *ask_history(Engine *engine, const Question *question, GError **error) {
  return page_of(inspect_history(engine, question->path, error), question->offset, true, value_ref);
}

static void replace_changes(Value **map, const char *key) {
  replace_field(map, key, value_with_each(value_get(*map, key), change_as_lines));
}

static Value *step_with_lines(const Value *step) {
  Value *shown = value_ref(step);
  replace_changes(&shown, "changes");
  replace_changes(&shown, "metadata_changes");
  return shown;
}

static Value *ask_deployment(Engine *engine, const Question *question, GError **error) {
  g_autoptr(Value) name = value_string(question->filter ? question->filter : "all");
  int filter = text_index(step_filter_names, name);
  if (filter < 0 || !question->at.number)
    return fail_null(error, ERROR_INVALID,
                     "name a deployment, and its steps: all, critical or failed");
  Value *deployment =
      inspect_timeline(engine, question->path, question->at,
                       (StepPage){filter, question->offset, PAGE_ROWS, MOST_FAILURES}, error);
  if (!deployment)
    return NULL;
  replace_field(&deployment, "options", entries_as_text(value_get(deployment, "options")));
  replace_field(&deployment, "steps",
                value_with_each(value_get(deployment, "steps"), step_with_lines));
  return deployment;
}

static Value *ask_diff(Engine *engine, const Question *question, GError **error) {
  if (!question->at.number)
    return fail_null(error, ERROR_INVALID, "name the deployment to compare from");
  Value *diff = inspect_diff(engine, question->path, question->at, question->to, error);
  if (!diff)
    return NULL;
  replace_changes(&diff, "parameters");
  replace_changes(&diff, "outputs");
  replace_field(
      &diff, "steps",
      page_of(value_ref(value_get(diff, "steps")), question->offset, false, step_with_lines));
  return diff;
}

static const struct {
  const char *name;
  Value *(*ask)(Engine *engine, const Question *question, GError **error);
  bool needs_path;
} queries[] = {
    {"stacks", ask_stacks, false},
    {"search", ask_search, false},
    {"summary", ask_summary, true},
    {"level", ask_level, true},
    {"graph", ask_graph, true},
    {"failures", ask_failures, true},
    {"details", ask_details, true},
    {"events", ask_events, true},
    {"definition", ask_definition, true},
    {"impact", ask_impact, true},
    {"history", ask_history, true},
    {"deployment", ask_deployment, true},
    {"diff", ask_diff, true},
};

/* NULL if it is absent or empty. */
static const char *text_argument(const Value *arguments, const char *key) {
  const Value *text = value_get(arguments, key);
  return text && text->length ? value_text(text) : NULL;
}

/* One that is absent leaves `*number` as it is. */
static bool read_number(const Value *arguments, const char *key, int64_t least, int64_t *number,
                        GError **error) {
  const char *text = text_argument(arguments, key);
  return !text || g_ascii_string_to_signed(text, 10, least, INT32_MAX, number, NULL) ||
         fail(error, ERROR_INVALID, "\"%s\" must be a whole number from %d, not \"%s\"", key,
              (int)least, text);
}

Value *ui_query(Engine *engine, const char *name, const Value *arguments, GError **error) {
  Question question = {.path = text_argument(arguments, "path"),
                       .text = text_argument(arguments, "text"),
                       .focus = text_argument(arguments, "focus"),
                       .filter = text_argument(arguments, "filter"),
                       .open = text_argument(arguments, "open")};
  int64_t offset = 0;
  if (!read_number(arguments, "at", 1, &question.at.number, error) ||
      !read_number(arguments, "to", 1, &question.to.number, error) ||
      !read_number(arguments, "offset", 0, &offset, error))
    return NULL;
  question.offset = offset;
  for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
    if (!strcmp(name, queries[i].name))
      return question.path || !queries[i].needs_path
                 ? queries[i].ask(engine, &question, error)
                 : fail_null(error, ERROR_INVALID, "this query needs a path");
  return fail_null(error, ERROR_NOT_FOUND, "there is no such query");
}
