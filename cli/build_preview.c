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
} Rehearsal;

static void preview_stack(Rehearsal *rehearsal, const Build *build, const char *stack) {
  const Options *options = rehearsal->options;
  Request request = {.command = COMMAND_PREVIEW,
                     .stack = stack,
                     .trial_build = build,
                     .explains = true,
                     .reviews = true,
                     .passes_over_doubts = true};
  g_auto(Outcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  g_auto(Builder) fields = {0};
  bool ok = operation_run(rehearsal->engine, &request, &outcome, &error);
  Preview preview = {stack, outcome.plan, NULL, outcome.review};
  print_diagnostics(rehearsal->engine);
  builder_set(&fields, "stack", value_string(stack));
  builder_set(&fields, "error", ok ? NULL : value_string(error->message));
  builder_set(&fields, "steps", ok ? plan_to_value(outcome.plan) : NULL);
  builder_set(&fields, "outputs", value_ref(value_get(outcome.review, "outputs")));
  builder_add(&rehearsal->stacks, builder_map(&fields));
  rehearsal->failed += !ok;
  rehearsal->changed += ok && preview_has_changes(&preview);
  if (!ok)
    print_message("%s: %s", stack, error->message);
  else if (options->format == OUTPUT_TEXT)
    print_preview(options, &preview);
}

/* Only the stacks of an existing set would run on it. */
static bool preview_set(Rehearsal *rehearsal, const GPtrArray *sets, const BuildChange *change,
                        GError **error) {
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
  g_autoptr(GPtrArray) stacks = store_read_pinned(rehearsal->engine->store, member->set->id, error);
  if (!stacks || (change->bundle && !bundle_unpack(change->bundle, error)))
    return false;
  for (guint i = 0; i < stacks->len; i++)
    preview_stack(rehearsal, &build, stacks->pdata[i]);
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
  Rehearsal rehearsal = {.engine = engine, .options = options};
  if (!sets || !preview_set(&rehearsal, sets, change, error))
    return EXIT_FAILED;
  size_t count = rehearsal.stacks.count;
  g_auto(Builder) fields = {0};
  builder_set(&fields, "id", value_string(change->id));
  builder_set(&fields, "stacks", builder_list(&rehearsal.stacks));
  if (options->format == OUTPUT_JSON)
    print_result(options, &fields, NULL);
  else
    printf("The build %s would change %zu of the %zu stacks of its set. Nothing was stored.\n",
           change->id, rehearsal.changed, count);
  if (rehearsal.failed) {
    fail(error, ERROR_FAILED, "%zu of them cannot be previewed on it", rehearsal.failed);
    return EXIT_FAILED;
  }
  return options->exit_code && rehearsal.changed ? EXIT_CHANGES : EXIT_DONE;
}
