/* Locking a stack, and reading its rows and its input. */
#include "core/operations/context.h"

#include "base/error.h"
#include "base/file.h"
#include "base/uuid.h"
#include "core/operations/operation.h"
#include "core/operations/pinning.h"
#include "core/state/load.h"

#include <inttypes.h>
#include <string.h>

void operation_clear(Operation *operation) {
  journal_clear(&operation->journal);
  deployment_row_clear(&operation->source);
  deployment_row_clear(&operation->earlier);
  g_free(operation->failure);
  value_unref(operation->folder);
  value_unref(operation->changed_files);
  value_unref(operation->fingerprint);
  value_unref(operation->deferral.changed_files);
  g_free(operation->build_switch.change);
  g_clear_pointer(&operation->consumers, g_array_unref);
  g_clear_pointer(&operation->early, early_plan_free);
  value_unref(operation->newer_settings);
  g_clear_pointer(&operation->remote, remote_runner_free);
  g_clear_pointer(&operation->undo, undo_free);
  g_clear_pointer(&operation->root, stack_unref);
  if (!operation->request->preload || operation->catalog != operation->request->preload->catalog)
    g_clear_pointer(&operation->catalog, catalog_free);
  g_clear_pointer(&operation->policies, policies_free);
  g_clear_pointer(&operation->lock, stack_lock_release);
}

static bool take_lock(Operation *operation, GError **error) {
  return (operation->lock = request_take_lock(operation->engine, operation->request,
                                              operation->request->stack, error));
}

static void warn_of_changed_files(Engine *engine, const Input *input) {
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(input->files), (GCompareFunc)strcmp);
  for (const GList *path = paths; path; path = path->next) {
    if (path_is_in_request(path->data))
      continue;
    g_autoptr(GBytes) now = g_file_test(path->data, G_FILE_TEST_IS_REGULAR)
                                ? file_read(path->data, engine_limits(engine), NULL)
                                : NULL;
    g_autofree char *name = file_display_name(path->data);
    if (!now || !g_bytes_equal(now, g_hash_table_lookup(input->files, path->data)))
      diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                       "%s %s since it was stored; the stored copy is used, unless you give -t",
                       name, now ? "has changed" : "has gone");
  }
}

static bool compares_files(const Request *request) {
  return !request->input && !when_is_past(request->at) &&
         command_traits(request->command)->compares_files;
}

bool request_compare_files(Engine *engine, const Request *request, const StackRow *root,
                           GError **error) {
  if (!compares_files(request))
    return true;
  g_autoptr(Input) input = input_load(engine->store, root->input_id, error);
  if (input)
    warn_of_changed_files(engine, input);
  return input;
}

static int64_t stored_input_id(const Operation *operation) {
  return operation->source.id ? operation->source.input_id : operation->root->row.input_id;
}

static bool use_stored_input(Operation *operation, GError **error) {
  const DeploymentRow *source = &operation->source;
  Input *input = input_load(operation->engine->store, stored_input_id(operation), error);
  if (!input)
    return false;
  operation->input = operation->outcome->stored_input = input;
  g_auto(Builder) parameters = {0};
  builder_extend(&parameters, input->parameters);
  builder_extend(&parameters, operation->request->parameters);
  value_replace(&input->parameters, builder_map(&parameters));
  g_autofree char *name = input_display_name(value_text(input->template_path));
  if (source->id) {
    value_replace(&input->git, deployment_git(source));
    observer_notify(&operation->request->observer,
                    "Using the input of deployment %" PRId64 " (%s).", source->number, name);
  } else {
    observer_notify(&operation->request->observer, "Using the stored input of %s (%s).",
                    operation->request->stack, name);
  }
  if (compares_files(operation->request) && !operation->request->dispatcher)
    warn_of_changed_files(operation->engine, input);
  return true;
}

static gpointer read_files(gpointer data) {
  Operation *operation = data;
  Engine *engine = operation->engine;
  operation->catalog = catalog_new(operation->input, &engine->host->vocabulary,
                                   engine_limits(engine), &engine->stats, engine->diagnostics);
  return NULL;
}

static bool use_preloaded_input(Operation *operation) {
  const Preload *preload = operation->request->preload;
  if (!preload || !preload->catalog || preload->input_id != stored_input_id(operation) ||
      preload->host != operation->engine->host)
    return false;
  operation->input = preload->input;
  operation->catalog = preload->catalog;
  return true;
}

static void leave_input_preloaded(Operation *operation) {
  Preload *preload = operation->request->preload;
  if (!preload || !operation->outcome->stored_input || operation->engine->diagnostics->errors)
    return;
  preload_clear(preload);
  *preload = (Preload){NULL, g_steal_pointer(&operation->outcome->stored_input), operation->catalog,
                       stored_input_id(operation), operation->engine->host};
}

/* Whatever changes a row of the tree raises the revision in the root's row. */
static bool take_preloaded_tree(Operation *operation) {
  Preload *preload = operation->request->preload;
  g_autoptr(Stack) tree = preload ? g_steal_pointer(&preload->tree) : NULL;
  const StackRow *now = &operation->root->row;
  if (!tree || tree->row.id != now->id || tree->row.revision != now->revision)
    return false;
  tree->row.cancellations = now->cancellations;
  stack_unref(operation->root);
  operation->root = g_steal_pointer(&tree);
  return true;
}

static bool load_tree(Operation *operation, GError **error) {
  return operation->may_skip ? stack_load_deferring(&operation->deferral, operation->root, error)
                             : stack_load(operation->engine, operation->root, error);
}

/* The files and the rows take about as long, and have nothing in common. */
static bool load_rows_and_files(Operation *operation, GError **error) {
  GThread *reader =
      operation->input ? g_thread_try_new("files", read_files, operation, NULL) : NULL;
  bool ok = load_tree(operation, error);
  if (reader)
    g_thread_join(reader);
  return ok;
}

static bool use_build(Operation *operation, GError **error) {
  Engine *engine = operation->engine;
  const Request *request = operation->request;
  const char *const *folders = engine->config.plugin_folders;
  const StackRow *root = &operation->root->row;
  if (!operation_traits(operation)->has_state)
    return engine_use_build(engine, NULL, error);
  if (request->trial_build)
    return engine_use_build(engine, request->trial_build, error);
  if (!request->dispatcher && !engine_use_build_of(engine, root, request->options.build, error))
    return false;
  const char *build = engine->stamp.build ? value_text(engine->stamp.build) : NULL;
  if (build && request->options.build && strcmp(build, request->options.build) != 0)
    observer_notify(&operation->request->observer,
                    "Using the build %s, which is the default of the set that holds %s.", build,
                    request->options.build);
  else if (build && (request->options.build || !root->id))
    observer_notify(&operation->request->observer, "Using the build %s.", build);
  if (build && folders && folders[0] && folders[1])
    diagnostics_warn(engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
                     "%s takes its plugins from the build %s, and not from --plugin-dir or "
                     "HEARTH_PLUGIN_PATH",
                     request->stack, build);
  return true;
}

static bool choose_plugins(Operation *operation, GError **error) {
  return use_build(operation, error) &&
         pinning_hold(operation->engine, operation->request, stored_input_id(operation), error) &&
         operation_consider_skipping(operation, error);
}

static bool load_stored(Operation *operation, GError **error) {
  Engine *engine = operation->engine;
  const Request *request = operation->request;
  const CommandTraits *traits = operation_traits(operation);
  if (!engine_store(engine, traits->writes ? STORE_WRITE : STORE_READ, error) ||
      (traits->writes && !request->dispatcher && !take_lock(operation, error)) ||
      !store_begin(engine->store, false, error))
    return false;
  operation->has_writer = !traits->writes && stack_lock_is_held(engine->store, request->stack);
  operation->root =
      (request->input ? stack_open_quietly : stack_open)(engine, request->stack, error);
  return store_end(engine->store,
                   operation->root &&
                       (!request->input ||
                        request_complete_input(engine, request, &operation->root->row, error)) &&
                       (!when_is_past(request->at) ||
                        deployment_find_state(engine->store, &operation->root->row, request->at,
                                              &operation->source, error)) &&
                       choose_plugins(operation, error) &&
                       (take_preloaded_tree(operation) || load_rows_and_files(operation, error)) &&
                       (operation->input || !traits->takes_input ||
                        use_preloaded_input(operation) || use_stored_input(operation, error)),
                   error);
}

static void start_root(Operation *operation, const char *folder) {
  operation->root = stack_new(&(StackRow){.name = value_string(operation->request->stack),
                                          .uuid = uuid_new(),
                                          .folder = value_string(folder)});
  journal_init(&operation->journal, operation->root);
}

static bool load_or_start(Operation *operation, GError **error) {
  const Request *request = operation->request;
  g_autoptr(GError) cause = NULL;
  if (operation_traits(operation)->has_state && !load_stored(operation, &cause) &&
      (cause->code != ERROR_NOT_FOUND || !request->input))
    return fail(error, cause->code, "%s%s", cause->message, request_advice(request, cause));
  if (operation->root) {
    operation->outcome->revision =
        (StackRevision){value_ref(operation->root->row.uuid), operation->root->row.revision};
    operation->is_unsettled =
        operation->root->row.input_id != operation->root->row.settled_input_id;
    journal_init(&operation->journal, operation->root);
    return true;
  }
  if (!request_complete_input(operation->engine, request, NULL, error))
    return false;
  g_autofree char *folder = request->folder ? g_strdup(request->folder) : g_get_current_dir();
  if (!g_utf8_validate(folder, -1, NULL))
    return fail(error, ERROR_INVALID, "the name of the current folder is not UTF-8");
  start_root(operation, folder);
  return choose_plugins(operation, error);
}

bool operation_load(Operation *operation, GError **error) {
  const Request *request = operation->request;
  const StackRevision *now = &operation->outcome->revision;
  if (!check_stack_name(request->stack, error) || !load_or_start(operation, error))
    return false;
  if (request->revision && !(value_equal(request->revision->uuid, now->uuid, LIKENESS_TYPED) &&
                             request->revision->number == now->number))
    return fail(error, ERROR_REFUSED,
                "the stack %s has changed since the plan was made; preview again", request->stack);
  operation_choose_folder(operation, true);
  if (!operation_find_consumers(operation, error))
    return false;
  if (value_count(request->options.policies) &&
      !(operation->policies = policies_load(operation->engine, request->options.policies, error)))
    return false;
  if (operation->input && !operation->catalog)
    read_files(operation);
  leave_input_preloaded(operation);
  if (!operation_catch_up_with_input(operation, error) ||
      !pinning_check(operation->engine, operation->input, operation->catalog, operation->root,
                     error) ||
      !operation_find_build_switch(operation, error))
    return false;
  return !request->dispatcher || !request->dispatcher->is_resumed ||
         operation_load_last(operation, error);
}

bool operation_create_store(Operation *operation, GError **error) {
  Engine *engine = operation->engine;
  if (operation->root->saving.is_stored || operation->lock || operation->request->dispatcher)
    return true;
  if (!engine_store(engine, STORE_CREATE, error) || !take_lock(operation, error))
    return false;
  if (store_is_new(engine->store))
    observer_notify(&operation->request->observer, "Created the database %s.",
                    store_path(engine->store));
  g_auto(StackRow) rival = {0};
  return store_one(engine->store, QUERY_ROOT_NAMED, 0, operation->root->row.name, &rival, error) &&
         (!rival.id ||
          fail(error, ERROR_BUSY, "another process has just created the stack %s; run this again",
               operation->request->stack));
}

static bool load_rows(Operation *operation, GError **error) {
  operation->root = stack_open(operation->engine, operation->request->stack, error);
  journal_init(&operation->journal, operation->root);
  return operation->root && store_begin(operation->engine->store, false, error) &&
         store_end(operation->engine->store, load_tree(operation, error), error);
}

bool operation_reload(Operation *operation, GError **error) {
  g_autoptr(Stack) old = g_steal_pointer(&operation->root);
  journal_clear(&operation->journal);
  if (old && !old->saving.is_stored) {
    start_root(operation, value_text(old->row.folder));
    return true;
  }
  if (!load_rows(operation, error))
    return false;
  if (old) /* a cancellation may have come since */
    operation->root->row.cancellations = old->row.cancellations;
  return true;
}

bool operation_load_last(Operation *operation, GError **error) {
  return store_one(operation->engine->store, QUERY_LAST_DEPLOYMENT, operation->root->row.id, NULL,
                   &operation->earlier, error);
}

Input *operation_use_input(Operation *operation, int64_t input_id, GError **error) {
  if ((operation->input = input_load(operation->engine->store, input_id, error)))
    read_files(operation);
  return operation->input;
}
