#include "templates/expr.h"

#include "base/builder.h"

static void expr_free(gpointer data) {
  value_unref(((Expr *)data)->outline);
  g_free(data);
}

void compiler_clear(Compiler *compiler) {
  g_clear_pointer(&compiler->exprs, g_ptr_array_unref);
  for (size_t i = 0; i < G_N_ELEMENTS(compiler->aliased); i++)
    g_clear_pointer(&compiler->aliased[i], g_hash_table_unref);
}

static Expr *expr_new(Compiler *compiler, ExprKind kind, const Value *node, size_t parts) {
  Expr *expr = g_malloc0(sizeof *expr + parts * sizeof(Expr *));
  expr->kind = kind;
  expr->node = node;
  expr->outline = kind == EXPR_LITERAL ? value_ref(node) : value_unknown();
  expr->parts = (const Expr **)(expr + 1);
  if (!compiler->exprs)
    compiler->exprs = g_ptr_array_new_with_free_func(expr_free);
  g_ptr_array_add(compiler->exprs, expr);
  return expr;
}

const Expr *expr_literal(Compiler *compiler, const Value *node) {
  return node ? expr_new(compiler, EXPR_LITERAL, node, 0) : NULL;
}

/* These give NULL for a literal, so that plain data costs no allocation. */
static const Expr *compile(Compiler *compiler, const Value *node, bool in_condition);

static const Expr *compile_container(Compiler *compiler, const Value *node, bool in_condition,
                                     bool starts_with_condition) {
  Expr *expr = NULL;
  for (size_t i = 0; i < value_count(node); i++) {
    const Expr *part =
        compile(compiler, value_item(node, i), in_condition || (starts_with_condition && i == 0));
    if (part && !expr)
      expr = expr_new(compiler, EXPR_CONTAINER, node, node->length);
    if (part)
      expr->parts[i] = part;
  }
  if (!expr)
    return NULL;
  g_auto(Builder) outline = {0};
  for (size_t i = 0; i < node->length; i++) {
    if (!expr->parts[i])
      expr->parts[i] = expr_literal(compiler, value_item(node, i));
    if (node->kind == VALUE_MAP)
      builder_add(&outline, value_ref(value_key(node, i)));
    builder_add(&outline, value_ref(expr->parts[i]->outline));
  }
  expr->outline = builder_like(&outline, node);
  return expr;
}

static void warn_of_plain_map(const Compiler *compiler, const Value *key, Meaning meaning) {
  Place place = {compiler->source, key};
  if (meaning.unlisted_plugin)
    diagnostics_warn(compiler->diagnostics, PROBLEM_UNLISTED_PLUGIN, place,
                     "this stays a plain map; to call \"%s\", add \"plugins: [%s]\" to this file",
                     value_text(key), meaning.unlisted_plugin);
  else if (meaning.resembles)
    diagnostics_warn(compiler->diagnostics, PROBLEM_NOTICE, place,
                     "this stays a plain map, since \"%s\" is no function. Did you mean \"%s\"?",
                     value_text(key), meaning.resembles);
  else if (meaning.is_unoffered)
    diagnostics_warn(compiler->diagnostics, PROBLEM_NOTICE, place,
                     "this stays a plain map, since \"%s\" is no function of that plugin; "
                     "\"hearth plugins NAME\" lists them",
                     value_text(key));
}

static const Expr *compile_fresh(Compiler *compiler, const Value *node, bool in_condition) {
  const Vocabulary *vocabulary = compiler->vocabulary;
  Meaning meaning = {0};
  const Value *key = node->kind == VALUE_MAP && node->length == 1 ? value_key(node, 0) : NULL;
  bool is_each = compiler->has_each && value_is_text(key, "each");
  if (key && !is_each)
    meaning = vocabulary->find(vocabulary->data, compiler->dialect, key, in_condition);
  if (!meaning.function && !meaning.refusal && !is_each) {
    warn_of_plain_map(compiler, key, meaning);
    return compile_container(compiler, node, in_condition, false);
  }

  ExprKind kind = is_each ? EXPR_EACH : meaning.function ? EXPR_CALL : EXPR_REFUSED;
  Expr *call = expr_new(compiler, kind, node, 1);
  const Value *argument = value_item(node, 0);
  const Expr *compiled = meaning.takes_condition && argument->kind == VALUE_LIST
                             ? compile_container(compiler, argument, in_condition, true)
                             : compile(compiler, argument, in_condition);
  call->function = meaning.function;
  call->refusal = meaning.refusal;
  call->parts[0] = compiled ? compiled : expr_literal(compiler, argument);
  return call;
}

static const Expr *compile(Compiler *compiler, const Value *node, bool in_condition) {
  if (!value_is_container(node))
    return NULL;
  if (in_condition || g_atomic_int_get(&node->refs) < 2)
    return compile_fresh(compiler, node, in_condition);
  GHashTable **aliased = &compiler->aliased[compiler->has_each];
  if (!*aliased)
    *aliased = g_hash_table_new(NULL, NULL);
  gpointer expr;
  if (!g_hash_table_lookup_extended(*aliased, node, NULL, &expr)) {
    expr = (gpointer)compile_fresh(compiler, node, false);
    g_hash_table_insert(*aliased, (gpointer)node, expr);
  }
  return expr;
}

const Expr *expr_compile(Compiler *compiler, const Value *node, bool in_condition) {
  const Expr *expr = compile(compiler, node, in_condition);
  return expr ? expr : expr_literal(compiler, node);
}

static bool prepend_path(GString *path, const Value *root, const Value *node) {
  if (root == node)
    return true;
  for (size_t i = 0; i < value_count(root); i++) {
    bool is_map = root->kind == VALUE_MAP;
    if ((is_map && value_key(root, i) == node) || prepend_path(path, value_item(root, i), node)) {
      g_autofree char *step = is_map ? g_strconcat(".", value_text(value_key(root, i)), NULL)
                                     : g_strdup_printf("[%zu]", i);
      g_string_prepend(path, step);
      return true;
    }
  }
  return false;
}

char *node_path(const Value *root, const Value *node) {
  g_autoptr(GString) path = g_string_new(NULL);
  return prepend_path(path, root, node) ? g_strdup(path->str + (path->str[0] == '.')) : NULL;
}
