#include "functions/yaql/yaql.h"

#include "functions/yaql/eval.h"

/* Templates can compute expressions without end, so the cache stops growing here. */
enum { MOST_CACHED_BYTES = 1 << 20 };

static const HearthHost *host;

static struct {
  GMutex lock;
  GHashTable *trees; /* by their text, as GBytes; nothing is ever removed */
  size_t bytes;
} cache;

/* A tree that the cache has no room for is also put in `uncached`, for the caller to free. */
static const Syntax *parse_once(const char *text, size_t length, Syntax **uncached) {
  g_autoptr(GBytes) key = g_bytes_new_static(text, length);
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&cache.lock);
  if (!cache.trees)
    cache.trees = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  Syntax *syntax = g_hash_table_lookup(cache.trees, key);
  if (syntax)
    return syntax;
  syntax = syntax_parse(text, length);
  if (cache.bytes + length > MOST_CACHED_BYTES)
    return *uncached = syntax;
  cache.bytes += length;
  g_hash_table_insert(cache.trees, g_bytes_new(text, length), syntax);
  return syntax;
}

/* NULL if the call has failed, or the expression is not known yet. */
static const Node *compile(HearthCall *call, const HearthValue *expression, Syntax **uncached) {
  int32_t kind = host->kind(call, expression);
  if (kind == HEARTH_UNKNOWN)
    return NULL;
  host->blame(call, expression);
  if (kind != HEARTH_STRING) {
    host->fail(call, "the expression must be a string, not %s",
               host->text(call, expression, HEARTH_TEXT_BRIEF, NULL));
    return NULL;
  }
  size_t length;
  const char *text = host->string(call, expression, &length);
  const Syntax *syntax = parse_once(text, length, uncached);
  if (!syntax->root)
    host->fail(call, "syntax error at character %u of the expression: %s", syntax->problem_position,
               syntax->problem);
  return syntax->root;
}

static void check_yaql(HearthCall *call, const HearthValue *arguments) {
  const HearthValue *expression = host->get(call, arguments, "expression");
  size_t known_keys = host->get(call, arguments, "data") ? 2 : 1;
  g_autoptr(Syntax) uncached = NULL;
  if (expression && host->count(call, arguments) == known_keys)
    compile(call, expression, &uncached);
  else
    host->fail(call, "the arguments must be a map of 'expression' and, if needed, 'data'");
}

typedef struct {
  const Node *root;
  const HearthValue *data, *result;
} Evaluation;

static void run(Vm *vm, void *data) {
  Evaluation *evaluation = data;
  const HearthValue *given =
      evaluation->data ? evaluation->data : host->make_map(vm->call, NULL, 0);
  Table *top = table_new(vm, 1);
  table_append_entry(vm, top, obj_literal(vm, "data"), obj_wrap(vm, given));
  Context *context = context_new(vm, NULL);
  context->first = obj_of_table(vm, KIND_DICT, top);
  evaluation->result = obj_export(vm, eval_node(vm, evaluation->root, context));
  vm_report_usage(vm, 0);
}

/* The evaluation ends at a failure, or as soon as it comes upon an unknown. */
static const HearthValue *evaluate_yaql(HearthCall *call, const HearthValue *arguments) {
  g_autoptr(Syntax) uncached = NULL;
  Evaluation evaluation = {.root =
                               compile(call, host->get(call, arguments, "expression"), &uncached),
                           .data = host->get(call, arguments, "data")};
  g_auto(Vm) vm;
  vm_init(&vm, host, call);
  return evaluation.root && vm_protect(&vm, run, &evaluation) ? evaluation.result
                                                              : host->make_unknown(call);
}

const HearthPlugin *yaql_init(const HearthHost *given_host) {
#define YAQL(...)                                                                                  \
  {                                                                                                \
    .size = sizeof(HearthFunction), .name = "yaql",                                                \
    .signature = "{expression: TEXT, data: VALUE} -> any",                                         \
    .example = "{yaql: {expression: $.data.max(), data: [1, 2]}}",                                 \
    .summary = "Evaluates a yaql expression on data", .evaluate = evaluate_yaql,                   \
    .check = check_yaql, .formats = HEARTH_FORMAT_HOT, __VA_ARGS__                                 \
  }
  static const HearthFunction early =
      YAQL(.since = "2016-10-14", .until = "2017-09-01", .flags = HEARTH_FUNCTION_HANDLES_UNKNOWN);
  static const HearthFunction late =
      YAQL(.since = "2017-09-01",
           .flags = HEARTH_FUNCTION_IN_CONDITIONS | HEARTH_FUNCTION_HANDLES_UNKNOWN);
  static const HearthFunction *const functions[] = {&early, &late, NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "yaql",
                                      .summary = "The yaql query language",
                                      .functions = functions};
  if (g_once_init_enter(&host))
    g_once_init_leave(&host, given_host);
  return &plugin;
}
