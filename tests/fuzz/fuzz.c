#include "tests/fuzz/fuzz.h"

#include "base/builder.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/builtins.h"
#include "core/operations/operation.h"

#include <string.h>

/* Small, so that a slow input is a fault and not merely a large one. */
static const Limits limits = {.file_bytes = 1 << 20,
                              .value_depth = 64,
                              .value_bytes = 1 << 20,
                              .stack_depth = 8,
                              .resources = 200,
                              .steps = 20000};

Input *fuzz_input_new(void) {
  Input *input = input_new("/main.yaml", NULL, NULL);
  input->is_closed = true;
  return input;
}

void fuzz_input_add(Input *input, const char *name, const char *bytes, size_t length) {
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  char *path = g_canonicalize_filename(valid, "/");
  if (g_str_has_prefix(name, "env")) {
    g_auto(Builder) paths = {0};
    builder_extend(&paths, input->environment_paths);
    builder_add(&paths, value_string(path));
    value_replace(&input->environment_paths, builder_list(&paths));
  }
  g_hash_table_replace(input->files, path, g_bytes_new(bytes, length));
}

static void check_strings(const Value *value) {
  if (value->kind == VALUE_STRING)
    g_assert_true(text_is_utf8(value_text(value), value->length));
  for (size_t i = 0; i < value_count(value); i++) {
    if (value->kind == VALUE_MAP) {
      g_assert_true(value_is(value_key(value, i), VALUE_STRING));
      check_strings(value_key(value, i));
    }
    check_strings(value_item(value, i));
  }
}

static void check_diagnostic(gpointer diagnostic, G_GNUC_UNUSED gpointer data) {
  g_autoptr(GString) text = g_string_new(NULL);
  diagnostic_append_text(text, diagnostic, false);
  g_assert_true(g_utf8_validate_len(text->str, text->len, NULL));
  g_assert_null(strpbrk(text->str, "\033\a\b\r"));
  g_autoptr(Value) fields = diagnostic_to_value(diagnostic);
  check_strings(fields);
}

static bool run(Input *input, Command command) {
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  g_autoptr(Engine) engine =
      engine_new(&(EngineConfig){.built_ins = built_in_plugins, .settings = {.limits = limits}});
  Request request = {.command = command, .stack = "fuzz", .input = input};
  g_auto(Outcome) outcome = {0};
  g_autoptr(GError) error = NULL;
  bool ok = operation_run(engine, &request, &outcome, &error);

  g_assert_true(ok == !error);
  g_assert_true(ok == !engine->diagnostics->errors); /* no refusal without its reason */
  g_assert_null(engine->store);
  g_ptr_array_foreach(engine->diagnostics->items, check_diagnostic, NULL);
  if (outcome.outputs)
    check_strings(outcome.outputs);
  return ok;
}

bool fuzz_validate(Input *input) { return run(input, COMMAND_VALIDATE); }
bool fuzz_render(Input *input) { return run(input, COMMAND_RENDER); }
