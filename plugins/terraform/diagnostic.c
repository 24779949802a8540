#include "plugins/terraform/diagnostic.h"

/* Field numbers. */
enum {
  DIAGNOSTIC_SEVERITY = 1,
  DIAGNOSTIC_SUMMARY = 2,
  DIAGNOSTIC_DETAIL = 3,
  DIAGNOSTIC_PATH = 4
};
enum { PATH_STEPS = 1 };
enum { STEP_NAME = 1, STEP_KEY = 2, STEP_INDEX = 3 };

enum { SEVERITY_WARNING = 2 };

bool diagnostic_is_error(Proto diagnostic) {
  return proto_int(diagnostic, DIAGNOSTIC_SEVERITY) != SEVERITY_WARNING;
}

Proto diagnostic_path(Proto diagnostic) { return proto_get(diagnostic, DIAGNOSTIC_PATH); }

bool path_next(Proto *path, Object *step) {
  Proto message;
  if (!proto_next(path, PATH_STEPS, &message))
    return false;
  Proto text = proto_get(message, proto_has(message, STEP_NAME) ? STEP_NAME : STEP_KEY);
  *step = proto_has(message, STEP_INDEX)
              ? (Object){MSGPACK_OBJECT_POSITIVE_INTEGER, .via.u64 = proto_int(message, STEP_INDEX)}
              : object_string(text.size ? (const char *)text.data : "", text.size);
  return true;
}

char *diagnostic_text(Proto diagnostic) {
  GString *text = g_string_new(NULL);
  Proto path = diagnostic_path(diagnostic);
  for (Object step; path_next(&path, &step);)
    if (step.type == MSGPACK_OBJECT_STR)
      g_string_append_printf(text, "%s%.*s", text->len ? "." : "", (int)step.via.str.size,
                             step.via.str.ptr);
    else
      g_string_append_printf(text, "[%ju]", (uintmax_t)step.via.u64);
  for (unsigned field = DIAGNOSTIC_SUMMARY; field <= DIAGNOSTIC_DETAIL; field++) {
    g_autofree char *part = g_strstrip(proto_dup_string(diagnostic, field));
    g_string_append_printf(text, "%s%s", text->len && *part ? ": " : "", part);
  }
  return g_string_free(text, false);
}
