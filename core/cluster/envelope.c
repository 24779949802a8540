#include "core/cluster/envelope.h"

#include "base/builder.h"
#include "base/error.h"
#include "base/file.h"
#include "core/state/state.h"

#include <string.h>

/* Raised whenever an older worker would misread an envelope. */
enum { ENVELOPE_VERSION = 1 };

typedef enum { FIELD_FLAG, FIELD_INT, FIELD_INT64, FIELD_REAL, FIELD_TEXT, FIELD_VALUE } FieldKind;

typedef struct {
  const char *name;
  size_t offset;
  FieldKind kind;
} Field;

/* Envelopes are stored, so a key stays as it is when its member is renamed. */
#define FIELD_AS(key, Struct, member, kind)                                                        \
  { key, offsetof(Struct, member), FIELD_##kind }
#define FIELD(Struct, member, kind) FIELD_AS(#member, Struct, member, kind)
#define OPTION(member, kind) FIELD_AS("choices." #member, Request, options.member, kind)

static const Field request_fields[] = {FIELD(Request, command, INT),
                                       FIELD(Request, stack, TEXT),
                                       FIELD(Request, imports, VALUE),
                                       OPTION(targets, VALUE),
                                       OPTION(excludes, VALUE),
                                       OPTION(replaces, VALUE),
                                       OPTION(policies, VALUE),
                                       OPTION(target_dependents, FLAG),
                                       OPTION(refresh, FLAG),
                                       OPTION(retry_interrupted, FLAG),
                                       OPTION(build, TEXT),
                                       FIELD(Request, folder, TEXT),
                                       FIELD(Request, workdir, TEXT),
                                       FIELD(Request, is_strict, FLAG),
                                       FIELD(Request, reviews, FLAG),
                                       FIELD(Request, explains, FLAG),
                                       FIELD(Request, ignores_pins, FLAG),
                                       FIELD(Request, continue_on_error, FLAG),
                                       FIELD(Request, rollback, FLAG),
                                       FIELD(Request, parallel, INT),
                                       FIELD(Request, by.actor, TEXT),
                                       FIELD(Request, by.message, TEXT),
                                       FIELD(Request, at.number, INT64),
                                       FIELD(Request, at.time, INT64),
                                       FIELD(Request, purges, FLAG),
                                       {0}};

static const Field settings_fields[] = {FIELD(CallSettings, limits.file_bytes, INT64),
                                        FIELD(CallSettings, limits.value_depth, INT64),
                                        FIELD(CallSettings, limits.value_bytes, INT64),
                                        FIELD(CallSettings, limits.stack_depth, INT64),
                                        FIELD(CallSettings, limits.resources, INT64),
                                        FIELD(CallSettings, limits.steps, INT64),
                                        FIELD(CallSettings, limits.memory, INT64),
                                        FIELD(CallSettings, limits.function_seconds, REAL),
                                        FIELD(CallSettings, show_secrets, FLAG),
                                        FIELD(CallSettings, signal_url, TEXT),
                                        {0}};

static const Field revision_fields[] = {
    FIELD(StackRevision, uuid, VALUE), FIELD_AS("revision", StackRevision, number, INT64), {0}};

static const Field outcome_fields[] = {
    FIELD_AS("standing.uuid", Outcome, revision.uuid, VALUE),
    FIELD_AS("standing.revision", Outcome, revision.number, INT64),
    FIELD(Outcome, outputs, VALUE),
    FIELD(Outcome, review, VALUE),
    FIELD(Outcome, has_begun, FLAG),
    FIELD(Outcome, status.verb, INT),
    FIELD(Outcome, status.phase, INT),
    {0}};

static const Field stats_fields[] = {
    FIELD(Stats, rows_read, INT64),        FIELD(Stats, rows_written, INT64),
    FIELD(Stats, commits, INT64),          FIELD(Stats, stacks_loaded, INT64),
    FIELD(Stats, templates_parsed, INT64), {0}};

static const Field diagnostic_fields[] = {
    FIELD(Diagnostic, problem, INT),    FIELD(Diagnostic, is_warning, FLAG),
    FIELD(Diagnostic, detail, TEXT),    FIELD(Diagnostic, path, TEXT),
    FIELD(Diagnostic, mark.line, INT),  FIELD(Diagnostic, mark.column, INT),
    FIELD(Diagnostic, mark.width, INT), {0}};

static Value *pack_field(const void *at, FieldKind kind) {
  switch (kind) {
  case FIELD_FLAG:
    return value_boolean(*(const bool *)at);
  case FIELD_INT:
    return value_integer(*(const unsigned *)at);
  case FIELD_INT64:
    return value_integer(*(const int64_t *)at);
  case FIELD_REAL:
    return value_float(*(const double *)at);
  case FIELD_TEXT:
    return *(const char *const *)at ? value_string(*(const char *const *)at) : NULL;
  default:
    return value_ref(*(const Value *const *)at);
  }
}

static void pack(Builder *entries, const Field *fields, const void *object) {
  for (const Field *field = fields; field->name; field++)
    builder_set(entries, field->name,
                pack_field((const char *)object + field->offset, field->kind));
}

/* The object borrows its texts and values from `map`. What is null is left as it is. */
static void unpack(const Value *map, const Field *fields, void *object) {
  for (const Field *field = fields; field->name; field++) {
    const Value *value = value_get(map, field->name);
    void *at = (char *)object + field->offset;
    if (value_is_absent(value))
      continue;
    if (field->kind == FIELD_FLAG)
      *(bool *)at = value_is_true(value);
    else if (field->kind == FIELD_INT)
      *(unsigned *)at = value->as.integer;
    else if (field->kind == FIELD_INT64)
      *(int64_t *)at = value->as.integer;
    else if (field->kind == FIELD_REAL)
      *(double *)at = value_to_double(value);
    else if (field->kind == FIELD_TEXT)
      *(const char **)at = value_text(value);
    else
      *(const Value **)at = value;
  }
}

/* Like the stored files, it is encrypted if there is a key. */
static Value *pack_input(const Input *input) {
  g_auto(Builder) fields = {0};
  g_autoptr(Value) description = input_describe_with_git(input);
  g_autoptr(Value) files = input_pack_files(input);
  builder_extend(&fields, description);
  builder_set(&fields, "files", value_with_secrecy(files, true));
  return builder_map(&fields);
}

static Input *unpack_input(const Value *packed) {
  Input *input = value_is_absent(packed) ? NULL : input_new_closed(packed, NULL);
  if (input)
    input_unpack_files(input, value_get(packed, "files"));
  return input;
}

Value *envelope_options(const Request *request, const CallSettings *settings) {
  g_auto(Builder) fields = {0};
  builder_set(&fields, "version", value_integer(ENVELOPE_VERSION));
  pack(&fields, request_fields, request);
  pack(&fields, settings_fields, settings);
  return builder_map(&fields);
}

Value *envelope_operation(const Request *request, const CallSettings *settings) {
  g_autoptr(Value) options = envelope_options(request, settings);
  g_auto(Builder) fields = {0};
  builder_extend(&fields, options);
  if (value_count(request->parameters))
    builder_set(&fields, "parameters", value_with_secrecy(request->parameters, true));
  if (request->input)
    builder_set(&fields, "input", pack_input(request->input));
  if (request->approved)
    builder_set(&fields, "limit", plan_pack(request->approved));
  if (request->revision)
    pack(&fields, revision_fields, request->revision);
  if (request->timeout > 0)
    builder_set(&fields, "deadline",
                value_float((double)now_milliseconds() / 1000 + request->timeout));
  builder_set(&fields, "asks", value_boolean(request->observer.confirm != NULL));
  return builder_map(&fields);
}

bool envelope_open(const Value *envelope, UnpackedRequest *unpacked, CallSettings *settings,
                   GError **error) {
  const double at_once = 0.001;
  const Value *version = value_get(envelope, "version");
  const Value *parameters = value_get(envelope, "parameters");
  const Value *deadline = value_get(envelope, "deadline");
  Request *request = &unpacked->request;
  if (!value_is(version, VALUE_INTEGER) || version->as.integer != ENVELOPE_VERSION)
    return fail(error, ERROR_REFUSED, "a worker runs another version of hearth, " PACKAGE_VERSION);
  unpack(envelope, request_fields, request);
  unpack(envelope, settings_fields, settings);
  unpack(envelope, revision_fields, &unpacked->revision);
  request->revision = value_get(envelope, "revision") ? &unpacked->revision : NULL;
  request->parameters = parameters ? value_with_secrecy(parameters, false) : NULL;
  request->input = unpack_input(value_get(envelope, "input"));
  request->approved = plan_from_value(value_get(envelope, "limit"));
  if (deadline)
    request->timeout = MAX(value_to_double(deadline) - (double)now_milliseconds() / 1000, at_once);
  unpacked->asks = value_is_true(value_get(envelope, "asks"));
  return true;
}

void unpacked_request_clear(UnpackedRequest *unpacked) {
  value_unref((Value *)unpacked->request.parameters);
  g_clear_pointer(&unpacked->request.input, input_free);
  g_clear_pointer(&unpacked->request.approved, plan_free);
}

Value *envelope_outcome(const Request *request, const Outcome *outcome) {
  g_auto(Builder) fields = {0};
  pack(&fields, outcome_fields, outcome);
  builder_set(&fields, "counts", counts_to_value(outcome->counts));
  if (outcome->plan && request->explains)
    builder_set(&fields, "plan", plan_pack(outcome->plan));
  if (outcome->drift)
    builder_set(&fields, "drift", plan_to_value(outcome->drift));
  if (outcome->stored_input && request->command == COMMAND_PREVIEW) /* for --out */
    builder_set(&fields, "input", pack_input(outcome->stored_input));
  return builder_map(&fields);
}

void envelope_open_outcome(const Value *envelope, Outcome *outcome) {
  unpack(envelope, outcome_fields, outcome);
  value_ref(outcome->revision.uuid);
  value_ref(outcome->outputs);
  value_ref(outcome->review);
  counts_add_value(outcome->counts, value_get(envelope, "counts"));
  outcome->plan = plan_from_value(value_get(envelope, "plan"));
  outcome->drift = plan_from_value(value_get(envelope, "drift"));
  outcome->stored_input = unpack_input(value_get(envelope, "input"));
}

/* Packs only the quoted line of the source file, with its secrets masked. */
static Value *pack_diagnostic(const Diagnostic *diagnostic) {
  const uint32_t context = 200;
  Mark line = {diagnostic->mark.line, 1, diagnostic->mark.column + context};
  g_auto(Builder) fields = {0};
  pack(&fields, diagnostic_fields, diagnostic);
  if (diagnostic->source) {
    g_autofree char *path = g_canonicalize_filename(diagnostic->source->name, NULL);
    builder_set(&fields, "file", value_string_take(g_utf8_make_valid(path, -1)));
    builder_set(&fields, "line", value_string_take(source_excerpt_part(diagnostic->source, line)));
  }
  return builder_map(&fields);
}

static Diagnostic *unpack_diagnostic(const Value *packed) {
  const Value *file = value_get(packed, "file");
  Diagnostic borrowed = {0};
  unpack(packed, diagnostic_fields, &borrowed);
  Diagnostic *diagnostic = diagnostic_copy(&borrowed);
  if (file) {
    g_autofree char *name = file_display_name(value_text(file));
    g_autofree char *above = g_strnfill(MAX(borrowed.mark.line, 1) - 1, '\n');
    g_autofree char *text = g_strconcat(above, value_text(value_get(packed, "line")), NULL);
    diagnostic->source = source_new(name, text, strlen(text), &(Mark){0});
  }
  return diagnostic;
}

Value *envelope_findings(Engine *engine) {
  g_auto(Builder) found = {0};
  g_auto(Builder) fields = {0};
  for (guint i = 0; i < engine->diagnostics->items->len; i++)
    builder_add(&found, pack_diagnostic(engine->diagnostics->items->pdata[i]));
  g_autoptr(Value) diagnostics = builder_list(&found); /* unmasked, under --show-secrets */
  builder_set(&fields, "diagnostics",
              value_with_secrecy(diagnostics, engine->config.settings.show_secrets));
  pack(&fields, stats_fields, &engine->stats);
  diagnostics_clear(engine->diagnostics);
  engine->stats = (Stats){0};
  return builder_map(&fields);
}

void envelope_open_findings(const Value *envelope, Engine *engine) {
  const Value *found = value_get(envelope, "diagnostics");
  for (size_t i = 0; i < value_count(found); i++)
    diagnostics_add(engine->diagnostics, unpack_diagnostic(value_item(found, i)));
  for (const Field *field = stats_fields; envelope && field->name; field++)
    *(int64_t *)((char *)&engine->stats + field->offset) +=
        value_get(envelope, field->name)->as.integer;
}
