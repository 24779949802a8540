#include "core/inspect/evaluate.h"

#include "base/error.h"
#include "base/file.h"
#include "base/yaml.h"
#include "core/eval/scope.h"
#include "core/inspect/locate.h"
#include "core/operations/pinning.h"
#include "templates/input.h"

#include <string.h>

typedef struct {
  const Location *location;
  Builder texts;
  GError *error; /* of the store, from a hook that cannot give one */
} Stored;

static bool is_resource(void *data, const Value *name) {
  Stored *stored = data;
  Instance *instance = NULL;
  return !stored->error && stack_find(stored->location->stack, name, &instance, &stored->error) &&
         instance;
}

static bool admit(G_GNUC_UNUSED void *data, G_GNUC_UNUSED HearthCall *call,
                  G_GNUC_UNUSED const Value *resource, G_GNUC_UNUSED const Value *attribute) {
  return true; /* everything stored is there to be read */
}

static const Value *file(void *data, const char *path) {
  Stored *stored = data;
  const Stack *root = stored->location->root;
  g_autoptr(GHashTable) files = file_table_new();
  if (stored->error ||
      !store_read_files(root->store, root->row.input_id, path, files, &stored->error) ||
      !g_hash_table_size(files))
    return NULL;
  Value *text = input_file_value(g_hash_table_lookup(files, path));
  builder_add(&stored->texts, text);
  return text;
}

static Value *project_id(void *data) {
  return stack_project_id(&((Stored *)data)->location->root->row);
}

static bool read_dialect(Engine *engine, const StackRow *row, Dialect *dialect, GError **error) {
  if (!dialect_from_version(dialect, row->version ? value_text(row->version) : "wallaby"))
    return fail(error, ERROR_DATABASE, "the stack's template version, %s, is not known",
                value_text(row->version));
  dialect->plugins = row->plugins;
  for (size_t i = 0; i < value_count(row->plugins); i++)
    if (value_is(value_item(row->plugins, i), VALUE_STRING) &&
        !host_load(engine->host, value_text(value_item(row->plugins, i)), error))
      return false;
  return true;
}

static Value *evaluate_at(Engine *engine, const Location *location, Source *source,
                          const Value *node, GError **error) {
  static const ScopeHooks hooks = {is_resource, admit, file, project_id, NULL, NULL};
  const StackRow *row = &location->stack->row;
  Dialect dialect = {0};
  if (!read_dialect(engine, row, &dialect, error))
    return NULL;
  Stored stored = {.location = location};
  g_auto(Compiler) compiler = {&engine->host->vocabulary, &dialect, source, engine->diagnostics,
                               .exprs = NULL};
  g_auto(Scope) scope = {
      .engine = engine,
      .problems = engine->diagnostics,
      .hooks = &hooks,
      .data = &stored,
      .stack = location->stack,
      .parent = row->owner_id ? parent_new_stored(row->owner_id, engine->store) : NULL,
      .dialect = &dialect,
      .source = source,
      .template_path = row->template_path ? value_text(row->template_path) : NULL,
      .parameters = row->parameters,
      .mappings = row->mappings};
  const Expr *expr = expr_compile(&compiler, node, false);
  scope_check(&scope, expr);
  g_autoptr(Value) value = engine->diagnostics->errors ? NULL : scope_evaluate(&scope, expr);
  builder_clear(&stored.texts);
  if (stored.error) {
    g_propagate_error(error, stored.error);
    return NULL;
  }
  if (engine->diagnostics->errors)
    return fail_null(error, ERROR_INVALID, "the expression has no value");
  return value ? g_steal_pointer(&value) : value_null();
}

Value *evaluate_stored(Engine *engine, const char *path, const char *expression, GError **error) {
  Mark bad;
  g_autoptr(Source) source = source_new("expression", expression, strlen(expression), &bad);
  g_autoptr(Value) node = yaml_parse_source(source, engine_limits(engine), engine->diagnostics);
  g_auto(Location) location = {.wants_only_end = true};
  if (!node)
    return fail_null(error, ERROR_INVALID, "the expression is not valid YAML");
  if (!engine_store(engine, STORE_READ, error) || !location_find(&location, engine, path, error) ||
      !location_need_stack(&location, error) ||
      !engine_use_build_of(engine, &location.root->row, NULL, error) ||
      !pinning_hold(engine, &(Request){0}, location.root->row.input_id, error))
    return NULL;
  return evaluate_at(engine, &location, source, node, error);
}
