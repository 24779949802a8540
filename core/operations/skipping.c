/* Whether an operation may skip nested stacks. See walk/skip.h. */
#include "core/operations/context.h"

#include "base/json.h"
#include "core/host/file_digest.h"
#include "core/plan/selection.h"

#include <inttypes.h>

static void append_file(GString *text, const char *path) {
  g_autofree char *fingerprint = file_fingerprint(path);
  if (fingerprint)
    g_string_append_printf(text, "%s %s\n", path, fingerprint);
}

static void append_plugins(GString *text, const Host *host) {
  g_autoptr(GPtrArray) names = host_available(host);
  for (guint i = 0; i < names->len; i++)
    for (guint j = 0; j < host->folders->len; j++) {
      g_autofree char *path =
          g_strdup_printf("%s/%s.so", (char *)host->folders->pdata[j], (char *)names->pdata[i]);
      append_file(text, path);
    }
}

/* A digest of everything outside the input that can change a result or cause an error. */
static Value *fingerprint_of(const Engine *engine) {
  const Limits *limits = engine_limits(engine);
  g_autoptr(GString) text = g_string_new(NULL);
  append_file(text, "/proc/self/exe");
  append_plugins(text, engine->host);
  g_string_append_printf(text, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %d\n",
                         limits->value_depth, limits->value_bytes, limits->stack_depth,
                         limits->steps, engine->config.settings.show_secrets);
  if (engine->host->allowed)
    json_append(text, engine->host->allowed, 0);
  return value_string_take(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, -1));
}

static bool evaluates_whole_tree(const Request *request) {
  return (request->command == COMMAND_DEPLOY || request->command == COMMAND_PREVIEW) &&
         !selection_is_partial(&request->options) && !request->imports && !request->dispatcher;
}

static bool needs_every_row(const Request *request) {
  const RunOptions *options = &request->options;
  return request->is_full || request->keeps_tree || options->refresh ||
         value_count(options->replaces) || value_count(options->policies);
}

/* A deployment without a fingerprint may have changed rows, so footprints count only if the newest
 * one has ours. */
bool operation_consider_skipping(Operation *operation, GError **error) {
  Engine *engine = operation->engine;
  if (!evaluates_whole_tree(operation->request))
    return true;
  value_replace(&operation->fingerprint, fingerprint_of(engine));
  if (!operation->root->saving.is_stored || operation->has_writer ||
      needs_every_row(operation->request))
    return true;
  g_auto(DeploymentRow) last = {0};
  if (!store_one(engine->store, QUERY_NEWEST_DEPLOYMENT, operation->root->row.id, NULL, &last,
                 error))
    return false;
  operation->may_skip = value_equal(last.fingerprint, operation->fingerprint, LIKENESS_TYPED);
  operation->deferral = (Deferral){.engine = engine, .is_locked = operation->lock};
  return true;
}

bool operation_stop_skipping(Operation *operation, GError **error) {
  operation->may_skip = false;
  return stack_catch_up(operation->root, CATCH_UP_ALL, error);
}

/* NULL if a file has come or gone, which may change what a name means. */
static Value *find_changed_files(const Input *before, const Input *after) {
  g_auto(Builder) changed = {0};
  GHashTableIter each;
  gpointer path, content;
  for (g_hash_table_iter_init(&each, after->files);
       g_hash_table_iter_next(&each, &path, &content);) {
    const GBytes *earlier = g_hash_table_lookup(before->files, path);
    if (!earlier)
      return NULL;
    if (!g_bytes_equal(earlier, content))
      builder_set(&changed, path, value_null());
  }
  return g_hash_table_size(before->files) == g_hash_table_size(after->files) ? builder_map(&changed)
                                                                             : NULL;
}

/* A merge strategy depends on the type that any template gives to the parameter. */
static bool has_same_environment(const Operation *operation, const Input *stored,
                                 const Value *changed) {
  const Value *paths = operation->input->environment_paths;
  const Environment *environment = catalog_environment(operation->catalog);
  if (!environment || !value_equal(paths, stored->environment_paths, LIKENESS_TYPED))
    return false;
  for (size_t i = 0; i < paths->length; i++)
    if (value_lookup(changed, value_item(paths, i)))
      return false;
  for (guint i = 0; changed->length && i < environment->files->len; i++)
    if (g_array_index(environment->files, EnvironmentFile, i).sections[ENVIRONMENT_STRATEGIES])
      return false;
  return true;
}

bool operation_catch_up_with_input(Operation *operation, GError **error) {
  Stack *root = operation->root;
  operation->may_skip = operation->may_skip && stack_has_deferred(root);
  if (!operation->may_skip || (!operation->request->input && !operation->source.id))
    return true;
  g_autoptr(Input) stored = input_load(operation->engine->store, root->row.input_id, error);
  if (!stored)
    return false;
  const Value *changed = operation->deferral.changed_files =
      find_changed_files(stored, operation->input);
  if (!changed || !has_same_environment(operation, stored, changed) ||
      !value_equal(stored->template_path, operation->input->template_path, LIKENESS_TYPED))
    return operation_stop_skipping(operation, error);
  return stack_catch_up(root, CATCH_UP_CHANGED, error);
}
