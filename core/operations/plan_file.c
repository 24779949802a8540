#include "core/operations/plan_file.h"

#include "base/draft.h"
#include "base/error.h"
#include "base/file.h"
#include "core/state/load.h"
#include "db/codec.h"

#define FORMAT_KEY "hearth_plan"
enum { FORMAT_VERSION = 1 };

static const struct {
  const char *key;
  size_t offset;
} lists[] = {{"targets", offsetof(RunOptions, targets)},
             {"excludes", offsetof(RunOptions, excludes)},
             {"replaces", offsetof(RunOptions, replaces)},
             {"policies", offsetof(RunOptions, policies)}},
  flags[] = {{"target_dependents", offsetof(RunOptions, target_dependents)},
             {"refresh", offsetof(RunOptions, refresh)},
             {"retry_interrupted", offsetof(RunOptions, retry_interrupted)}};

bool plan_file_write(Engine *engine, const char *path, const Request *request,
                     const Outcome *outcome, GError **error) {
  const Input *input = request->input ? request->input : outcome->stored_input;
  const char *options = (const char *)&request->options;
  g_auto(Builder) parts = {0};
  builder_set(&parts, FORMAT_KEY, value_integer(FORMAT_VERSION));
  builder_set(&parts, "stack", value_string(request->stack));
  builder_set(&parts, "uuid", value_ref(outcome->revision.uuid));
  builder_set(&parts, "revision", value_integer(outcome->revision.number));
  builder_set(&parts, "folder", value_string_take(g_get_current_dir()));
  if (request->options.build)
    builder_set(&parts, "build", value_string(request->options.build));
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    builder_set(&parts, lists[i].key,
                value_ref(*(const Value *const *)(options + lists[i].offset)));
  for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
    builder_set(&parts, flags[i].key, value_boolean(*(const bool *)(options + flags[i].offset)));
  builder_set(&parts, "steps", plan_pack(outcome->plan));
  builder_set(&parts, "review", value_ref(outcome->review));
  builder_set(&parts, "drift", outcome->drift ? plan_to_value(outcome->drift) : NULL);
  builder_set(&parts, "destroy", value_boolean(!input));
  builder_set(&parts, "input", input ? input_describe_with_git(input) : NULL);
  builder_set(&parts, "files", input ? input_pack_files(input) : value_empty_map());

  g_autoptr(Value) document = builder_map(&parts);
  g_autoptr(GString) text = g_string_new(NULL);
  if (!engine_load_key(engine, error))
    return false;
  codec_encode(&(Codec){0}, text, document);
  codec_seal(&(Codec){.cipher = engine->cipher}, text, 0);
  g_string_append_c(text, '\n');
  return store_check_output(engine->config.database, engine->config.key_file, path, error) &&
         file_replace_private(path, text->str, text->len, error);
}

static bool are_strings(const Value *container) {
  for (size_t i = 0; i < value_count(container); i++)
    if (value_item(container, i)->kind != VALUE_STRING)
      return false;
  return true;
}

/* Whether each item of a list (nullable) has one of these two keys, as a string. */
static bool are_named(const Value *list, const char *key, const char *other) {
  for (size_t i = 0; i < value_count(list); i++) {
    const Value *item = value_item(list, i);
    if (!value_is(value_get(item, key), VALUE_STRING) &&
        !value_is(value_get(item, other), VALUE_STRING))
      return false;
  }
  return true;
}

/* A damaged plan must not crash the code that shows it. */
static bool can_be_shown(const Value *document) {
  const Value *plans[] = {value_get(document, "steps"), value_get(document, "drift")};
  const Value *review = value_get(document, "review");
  bool ok = value_is_absent(review) || review->kind == VALUE_MAP;
  for (size_t i = 0; i < G_N_ELEMENTS(plans); i++)
    for (size_t j = 0; j < value_count(plans[i]); j++)
      ok &= value_get(value_item(plans[i], j), "type") &&
            are_named(value_get(value_item(plans[i], j), "changes"), "property", "property");
  for (size_t i = 0; i < value_count(review); i++)
    ok &= are_named(value_item(review, i), "name", "path");
  return ok;
}

static bool take_document(PlanFile *file) {
  const Value *document = file->document;
  const Value *files = value_get(document, "files");
  const Value *stack = value_get(document, "stack");
  const Value *folder = value_get(document, "folder");
  const Value *revision = value_get(document, "revision");
  file->input = input_new_closed(value_get(document, "input"), NULL);
  file->plan = plan_from_value(value_get(document, "steps"));
  bool destroys = value_is_true(value_get(document, "destroy"));
  if (!file->input != destroys || !file->plan || !value_is(files, VALUE_MAP) ||
      !are_strings(files) || !value_is(stack, VALUE_STRING) || !value_is(folder, VALUE_STRING) ||
      !value_is(revision, VALUE_INTEGER))
    return false;
  file->stack = value_text(stack);
  file->folder = value_text(folder);
  file->revision.number = revision->as.integer;
  if (!value_is_absent(value_get(document, "uuid")))
    file->revision.uuid = value_ref(value_get(document, "uuid"));
  if (file->input)
    input_unpack_files(file->input, files);
  file->review = value_get(document, "review");
  file->drift = value_get(document, "drift");
  const Value *build = value_get(document, "build");
  file->options.build = value_is(build, VALUE_STRING) ? value_text(build) : NULL;
  bool ok = !build || file->options.build;
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
    const Value *list = value_get(document, lists[i].key);
    *(const Value **)((char *)&file->options + lists[i].offset) = list;
    ok &= !value_is(list, VALUE_MAP) && are_strings(list);
  }
  for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
    *(bool *)((char *)&file->options + flags[i].offset) =
        value_is_true(value_get(document, flags[i].key));
  return ok;
}

bool plan_file_read(Engine *engine, const char *path, PlanFile *file, GError **error) {
  Limits limits = {.file_bytes = UINT32_MAX}; /* it holds many files, each within the limit */
  g_autoptr(GBytes) content = file_read(path, &limits, error);
  g_autoptr(GError) cause = NULL;
  if (!content || !engine_load_key(engine, error))
    return false;
  file->document = codec_decode(&(Codec){.cipher = engine->cipher}, g_bytes_get_data(content, NULL),
                                g_bytes_get_size(content), &cause);
  const Value *version = value_get(file->document, FORMAT_KEY);
  if (cause && cause->code == ERROR_REFUSED)
    return fail(error, ERROR_REFUSED, "%s: %s", path, cause->message);
  if (value_is(version, VALUE_INTEGER) && version->as.integer > FORMAT_VERSION)
    return fail(error, ERROR_REFUSED, "%s is a plan from a newer hearth", path);
  return (value_is(version, VALUE_INTEGER) && can_be_shown(file->document) &&
          take_document(file)) ||
         fail(error, ERROR_INVALID,
              "%s is not a plan; make one with: hearth preview STACK --out FILE", path);
}

void plan_file_check_age(Engine *engine, const PlanFile *file) {
  if (!engine_store(engine, STORE_READ, NULL))
    return;
  g_autoptr(Stack) root = stack_open_quietly(engine, file->stack, NULL);
  const StackRow *row = root ? &root->row : &(StackRow){0};
  if (!value_equal(row->uuid, file->revision.uuid, LIKENESS_TYPED) ||
      row->revision != file->revision.number)
    diagnostics_warn(
        engine->diagnostics, PROBLEM_NOTICE, NOWHERE,
        "the stack %s has changed since this plan was made, so it cannot be carried out",
        file->stack);
}

void plan_file_clear(PlanFile *file) {
  g_clear_pointer(&file->input, input_free);
  g_clear_pointer(&file->plan, plan_free);
  value_replace(&file->revision.uuid, NULL);
  value_replace(&file->document, NULL);
}
