/* provider::NAME::FUNCTION. The host calls it only when all its arguments are known. */
#include "plugins/terraform/catalog.h"
#include "plugins/terraform/decode.h"
#include "plugins/terraform/encode.h"
#include "plugins/terraform/protocol.h"
#include "plugins/terraform/types.h"

static const Function *function_of(HearthCall *call) {
  return catalog_get_function(call, host->string(call, host->field(call, HEARTH_FIELD_NAME), NULL));
}

static bool take_arguments(Session *session, const Signature *signature,
                           const HearthValue *arguments, Object *encoded) {
  HearthCall *call = session->call;
  size_t count = host->count(call, arguments), fixed = signature->parameters->len;
  if (host->kind(call, arguments) == HEARTH_LIST &&
      (signature->variadic ? count >= fixed : count == fixed))
    return encode_arguments(session, signature, arguments, encoded);
  host->blame(call, arguments);
  return session_fail(session, "it takes the list %s, not %s", signature->usage,
                      host->text(call, arguments, HEARTH_TEXT_BRIEF, NULL));
}

static void check_call(HearthCall *call, const HearthValue *arguments) {
  const Function *function = function_of(call);
  g_auto(Session) session;
  session_init_untyped(&session, call, function->provider);
  Object encoded;
  if (*function->signature->deprecation)
    host->warn(call, "it is deprecated: %s", function->signature->deprecation);
  if (host->kind(call, arguments) != HEARTH_UNKNOWN)
    take_arguments(&session, function->signature, arguments, &encoded);
}

static const HearthValue *evaluate_call(HearthCall *call, const HearthValue *arguments) {
  const Function *function = function_of(call);
  g_auto(Session) session;
  session_init_untyped(&session, call, function->provider);
  Object encoded = OBJECT_NULL, result;
  if (!take_arguments(&session, function->signature, arguments, &encoded) ||
      !call_function(&session, function->name, arguments, encoded, &result))
    return NULL;
  return host->mark(call, decode_result(&session, function->signature->result, result),
                    host->is_secret(call, arguments));
}

const HearthFunction function_prototype = {.size = sizeof function_prototype,
                                           .flags = HEARTH_FUNCTION_IN_CONDITIONS,
                                           .evaluate = evaluate_call,
                                           .check = check_call};
