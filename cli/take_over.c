/* hearth import --from-heat. */
#include "cli/commands.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/invocation.h"
#include "cli/preview.h"
#include "cli/print.h"
#include "cli/progress.h"
#include "core/takeover/hold.h"
#include "core/takeover/release.h"

/* Only the command line counts: a project file may give the input for later deploys. */
static bool names_own_input(const Options *options) {
  static const char *const names[] = {"template", "environment", "resource", NULL};
  for (guint i = 0; i < options->given->len; i++) {
    const GivenOption *given = &g_array_index(options->given, GivenOption, i);
    if (!given->is_from_project && g_strv_contains(names, given->option->name))
      return true;
  }
  return false;
}

static bool find_stored(Engine *engine, const Options *options, StackRow *root, GError **error) {
  g_autoptr(GError) cause = NULL;
  g_autoptr(Value) name = value_string(options_argument(options, 0));
  Store *store = engine_store(engine, options->dry_run ? STORE_READ : STORE_WRITE, &cause);
  if (!store)
    return cause->code == ERROR_NOT_FOUND || fail(error, cause->code, "%s", cause->message);
  return store_one(store, QUERY_ROOT_NAMED, 0, name, root, error);
}

static bool take_over(Invocation *invocation, Engine *engine, const Options *options,
                      GError **error) {
  Request request = invocation->request;
  Outcome *outcome = &invocation->outcome;
  engine_start_budget(engine, request.cancel, 0);
  g_autoptr(HeatStack) heat = heat_stack_read(engine, request.stack, invocation->parameters, error);
  if (!heat)
    return false;
  if (engine->diagnostics->errors)
    return fail(error, ERROR_REFUSED, "%s cannot be taken over as it is; nothing was changed",
                request.stack);
  request.command = options->dry_run ? COMMAND_PREVIEW_TAKE_OVER : COMMAND_TAKE_OVER;
  request.heat = heat;
  request.input = heat->input;
  request.refusal_if_new = NULL;
  request.keeps_tree = request.explains = true;
  return operation_run(engine, &request, outcome, error) &&
         (!options->dry_run || !options->release ||
          release_rehearse(&heat->api, hold_of(&outcome->tree->row), error));
}

static bool release(const Invocation *invocation, Engine *engine, const Options *options,
                    Outcome *outcome, GError **error) {
  Request request = invocation->request;
  request.command = options->dry_run ? COMMAND_PREVIEW_RELEASE : COMMAND_RELEASE;
  request.input = NULL;
  if (operation_run(engine, &request, outcome, error))
    return true;
  g_autoptr(GError) cause = g_steal_pointer(error);
  return fail(error, cause->code,
              "%s\nHeat has not let go of all of %s, and no object was deleted. To carry on, "
              "run:\n  hearth import %s --from-heat --release",
              cause->message, request.stack, request.stack);
}

static void print_pointers(const Value *pointers) {
  g_autoptr(GString) text =
      g_string_new("These still point at Heat, which does not answer them after the release:\n");
  for (size_t i = 0; i < value_count(pointers); i++) {
    const Value *path = value_key(pointers, i);
    text_append_printable(g_string_append(text, "  "), value_text(path), path->length, false);
    g_string_append_printf(text, ": %s\n", value_text(value_item(pointers, i)));
  }
  if (value_count(pointers))
    print_text(stdout, g_string_append_c(text, '\n'));
}

static void report_in_text(const Options *options, const Outcome *import, const Value *pointers) {
  const char *name = options_argument(options, 0);
  print_steps(options, "Where an object differs from the template, the next deploy changes it:\n",
              import->plan);
  print_pointers(pointers);
  if (import->plan)
    printf("%s: %zu resources %s taken over.\n", name, import->plan->counts[ACTION_IMPORT],
           options->dry_run ? "can be" : "are");
  if (options->dry_run)
    printf("%sNothing was changed.\n", options->release ? "Heat would let go of it. " : "");
  else if (options->release)
    printf("%s: Heat has let go of it.\n", name);
  else
    printf("Heat still holds it. To make Heat let go, run:\n  hearth import %s --from-heat "
           "--release\n",
           name);
}

static void report_in_json(const Options *options, const Outcome *import, const Value *pointers) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "stack", value_string(options_argument(options, 0)));
  builder_set(&fields, "status",
              options->dry_run
                  ? NULL
                  : value_string(options->release ? "UPDATE_COMPLETE" : "CREATE_COMPLETE"));
  builder_set(&fields, "counts",
              counts_to_value(import->plan ? import->plan->counts : import->counts));
  builder_set(&fields, "steps", import->plan ? plan_to_value(import->plan) : value_empty_list());
  builder_set(&fields, "released", value_boolean(options->release && !options->dry_run));
  builder_set(&fields, "points_at_heat", value_ref(pointers));
  print_result(options, &fields, NULL);
}

/* Once a stack is stored, only its release is left to do. */
static bool check_stored(const Options *options, const StackRow *root, GError **error) {
  const char *name = options_argument(options, 0);
  if (!root->id || (options->release && came_from_heat(root)))
    return true;
  return hold_of(root) ? fail(error, ERROR_REFUSED,
                              "%s has been taken over already; add --release, or \"hearth forget\" "
                              "it to start again",
                              name)
                       : fail(error, ERROR_REFUSED, "hearth has a stack %s already", name);
}

ExitStatus run_take_over(Engine *engine, const Options *options, GError **error) {
  if (names_own_input(options) || options_name_temporal(options)) {
    fail(error, ERROR_INVALID,
         "--from-heat reads the input and the objects from Heat, in this process, so it takes no "
         "-t, -e, --resource or --temporal");
    return EXIT_USAGE;
  }
  g_auto(Invocation) invocation = {0};
  g_auto(StackRow) stored = {0};
  g_auto(Outcome) released = {0};
  ExitStatus status = invocation_prepare(&invocation, engine, options, COMMAND_TAKE_OVER, error);
  if (status != EXIT_DONE)
    return status;
  g_auto(Display) display;
  display_start(&display, engine, options, &invocation.request);
  bool ok = check_stack_name(invocation.request.stack, error) &&
            find_stored(engine, options, &stored, error) && check_stored(options, &stored, error) &&
            (stored.id || take_over(&invocation, engine, options, error)) &&
            (!options->release || (options->dry_run && !stored.id) ||
             release(&invocation, engine, options, &released, error));
  print_diagnostics(engine);
  const Value *pointers = stored.id ? released.pointers : invocation.outcome.pointers;
  if (ok)
    (options->format == OUTPUT_JSON ? report_in_json : report_in_text)(options, &invocation.outcome,
                                                                       pointers);
  return ok ? EXIT_DONE : EXIT_FAILED;
}
