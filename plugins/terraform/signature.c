#include "plugins/terraform/signature.h"

/* Field numbers. */
enum {
  FUNCTION_PARAMETERS = 1,
  FUNCTION_VARIADIC = 2,
  FUNCTION_RETURN = 3,
  FUNCTION_SUMMARY = 4,
  FUNCTION_DEPRECATION = 7,
};
enum { PARAMETER_NAME = 1, PARAMETER_TYPE = 2, PARAMETER_ALLOWS_NULL = 3 };
enum { RETURN_TYPE = 1 };

static void signature_free(Signature *signature) {
  g_ptr_array_unref(signature->parameters);
  g_clear_pointer(&signature->variadic, shape_free);
  g_clear_pointer(&signature->result, shape_free);
  g_free(signature->summary);
  g_free(signature->deprecation);
  g_free(signature->usage);
  g_free(signature);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Signature, signature_free)

static Shape *read_type(Proto type) { return shape_from_type((const char *)type.data, type.size); }

static Shape *read_parameter(Proto parameter) {
  Shape *shape = read_type(proto_get(parameter, PARAMETER_TYPE));
  if (shape) {
    shape->name = proto_dup_string(parameter, PARAMETER_NAME);
    shape->required = !proto_int(parameter, PARAMETER_ALLOWS_NULL);
  }
  return shape;
}

static char *describe_usage(const Signature *signature) {
  GString *text = g_string_new("[");
  const GPtrArray *parameters = signature->parameters;
  for (guint i = 0; i < parameters->len; i++)
    g_string_append_printf(text, "%s%s", i ? ", " : "", ((Shape *)parameters->pdata[i])->name);
  if (signature->variadic)
    g_string_append_printf(text, "%s%s...", parameters->len ? ", " : "", signature->variadic->name);
  return g_string_free(g_string_append_c(text, ']'), false);
}

Signature *signature_read(Proto function) {
  g_autoptr(Signature) signature = g_new0(Signature, 1);
  signature->parameters = g_ptr_array_new_with_free_func((GDestroyNotify)shape_free);
  for (Proto rest = function, item; proto_next(&rest, FUNCTION_PARAMETERS, &item);) {
    Shape *parameter = read_parameter(item);
    if (!parameter)
      return NULL;
    g_ptr_array_add(signature->parameters, parameter);
  }
  if (proto_has(function, FUNCTION_VARIADIC) &&
      !(signature->variadic = read_parameter(proto_get(function, FUNCTION_VARIADIC))))
    return NULL;
  signature->result = read_type(proto_get(proto_get(function, FUNCTION_RETURN), RETURN_TYPE));
  signature->summary = proto_dup_string(function, FUNCTION_SUMMARY);
  signature->deprecation = proto_dup_string(function, FUNCTION_DEPRECATION);
  signature->usage = describe_usage(signature);
  return signature->result && !*function.malformed ? g_steal_pointer(&signature) : NULL;
}
