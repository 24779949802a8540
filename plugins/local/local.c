#include "plugins/local/local.h"

const HearthHost *host;

const HearthValue *property(HearthCall *call, const char *name) {
  const HearthValue *value = host->get(call, host->field(call, HEARTH_FIELD_PROPERTIES), name);
  return host->kind(call, value) == HEARTH_NULL ? NULL : value;
}

const char *text_of_field(HearthCall *call, int32_t field) {
  return host->string(call, host->field(call, field), NULL);
}

const HearthValue *make_text(HearthCall *call, const char *text) {
  return host->make_string(call, text, strlen(text));
}

void fail_with(HearthCall *call, const char *words, const char *detail) {
  g_autoptr(GString) format = g_string_new(words);
  g_string_replace(format, "%", "%%", 0);
  host->fail(call, g_string_append(format, detail ? " %s" : "")->str, detail);
}

void reject(HearthCall *call, const HearthValue *value, const char *what, const char *wanted) {
  g_autofree char *words = g_strdup_printf("%s must be %s, not", what, wanted);
  host->blame(call, value);
  fail_with(call, words, host->text(call, value, HEARTH_TEXT_BRIEF, NULL));
}

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  static const HearthType *const types[] = {&file_type, &directory_type, &symlink_type,
                                            &command_type, NULL};
  static const HearthPlugin plugin = {.size = sizeof plugin,
                                      .abi_major = HEARTH_ABI_MAJOR,
                                      .threading = HEARTH_PARALLEL,
                                      .name = "local",
                                      .summary = "Files, directories, symlinks and commands",
                                      .types = types};
  host = given;
  return &plugin;
}
