#include "cli/build_preview.h"

#include "base/error.h"
#include "cli/preview.h"
#include "cli/print.h"
#include "core/operations/operation.h"

typedef struct {
  Engine *engine;
  const Options *options;
  Builder stacks; /* for JSON */
  size_t changed, failed;
} BuildPreview;

static void preview_stack(BuildPreview *build_preview, const Build *build, const char *stack) {
  const Options *options = build_preview->options;
  Request request = {.command = COMMAND_PREVIEW,
                     .stack = stack,
                     .trial_build = build,
                     .explains = true,
                     .reviews = true,
                     .tolerates_interrupted = true};
  g_auto(Outcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  g_auto(Builder) fields = {0};
  bool ok = operation_run(build_preview->engine, &request, &outcome, &error);
  Preview preview = {stack, outcome.plan, NULL, outcome.review};
  print_diagnostics(build_preview->engine);
  builder_set(&fields, "stack", value_string(stack));
  builder_set(&fields, "error", ok ? NULL : value_string(error->message));
  builder_set(&fields, "steps", ok ? plan_to_value(outcome.plan) : NULL);
  builder_set(&fields, "outputs", value_ref(value_get(outcome.review, "outputs")));
  builder_add(&build_preview->stacks, builder_map(&fields));
  build_preview->failed += !ok;
  build_preview->changed += ok && preview_has_changes(&preview);
  if (!ok)
    print_message("%s: %s", stack, error->message);
  else if (options->format == OUTPUT_TEXT)
    print_preview(options, &preview);
}

/* A build that starts a new set has no stacks to preview. */
static bool preview_set(BuildPreview *build_preview, const GPtrArray *sets,
                        const BuildChange *change, GError **error) {
  const Build *member = NULL;
  if (change->bundle ? !build_check_addition(sets, change, &member, error)
                     : !(member = build_find(sets, change->id, error)))
    return false;
  if (!member)
    return true;
  Build build = *member;
  if (change->bundle)
    build = (Build){
        .id = (char *)change->id, .set = member->set, .digest = (char *)change->bundle->digest.hex};
  g_autoptr(GPtrArray) stacks =
      store_read_pinned(build_preview->engine->store, member->set->id, error);
  if (!stacks || (change->bundle && !bundle_unpack(change->bundle, error)))
    return false;
  for (guint i = 0; i < stacks->len; i++)
    preview_stack(build_preview, &build, stacks->pdata[i]);
  return true;
}

static GPtrArray *read_sets(Engine *engine, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (engine_store(engine, STORE_READ, &cause))
    return store_read_build_sets(engine->store, error);
  return cause->code == ERROR_NOT_FOUND ? g_ptr_array_new()
                                        : fail_null(error, cause->code, "%s", cause->message);
}

ExitStatus preview_build_change(Engine *engine, const Options *options, const BuildChange *change,
                                GError **error) {
  g_autoptr(GPtrArray) sets = read_sets(engine, error);
  BuildPreview build_preview = {.engine = engine, .options = options};
  if (!sets || !preview_set(&build_preview, sets, change, error))
    return EXIT_FAILED;
  size_t count = build_preview.stacks.count;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_string(change->id));
  builder_set(&fields, "stacks", builder_list(&build_preview.stacks));
  if (options->format == OUTPUT_JSON)
    print_result(options, &fields, NULL);
  else
    printf("The build %s would change %zu of the %zu stacks of its set. Nothing was stored.\n",
           change->id, build_preview.changed, count);
  if (build_preview.failed) {
    fail(error, ERROR_FAILED, "%zu of them cannot be previewed on it", build_preview.failed);
    return EXIT_FAILED;
  }
  return options->exit_code && build_preview.changed ? EXIT_CHANGES : EXIT_DONE;
}
