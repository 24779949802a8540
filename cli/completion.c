#include "cli/describe.h"

static void append_entry(GString *out, const char *key, const char *value) {
  g_autofree char *quoted_key = g_shell_quote(key);
  g_autofree char *quoted_value = g_shell_quote(value);
  g_string_append_printf(out, "    [%s]=%s\n", quoted_key, quoted_value);
}

static char *summary_of(const CommandSpec *command) { return g_strdup(command->summary); }

/* The kinds of a command's arguments, which start its usage line, as in "PATH [KEY]". */
static char *arguments_of(const CommandSpec *command) {
  g_auto(GStrv) words = g_strsplit(command->usage, " ", -1);
  g_autoptr(GString) kinds = g_string_new(NULL);
  for (unsigned i = 0; i < command->most && words[i]; i++)
    g_string_append_printf(kinds, "%s%s", i ? " " : "",
                           g_strstrip(g_strdelimit(words[i], "[]", ' ')));
  return g_strdup(kinds->str);
}

static char *options_of(const CommandSpec *command) {
  g_autoptr(GString) flags = g_string_new(NULL);
  for (const OptionSpec *option = option_specs; option->name; option++)
    if (command_takes(command, option))
      g_string_append_printf(flags, "%s--%s", flags->len ? " " : "", option->name);
  return g_strdup(flags->str);
}

static char *formats_of(const CommandSpec *command) {
  if (command->takes & FOR_GRAPH)
    return g_strdup("dot mermaid json");
  return g_strdup(command->takes & FOR_PREVIEW ? "text json markdown" : "text json");
}

static void append_by_command(GString *out, const char *name,
                              char *(*describe)(const CommandSpec *command)) {
  g_string_append_printf(out, "  local -A %s=(\n", name);
  for (const CommandSpec *command = command_specs; command->name; command++) {
    g_autofree char *description = describe(command);
    append_entry(out, command->name, description);
  }
  g_string_append(out, "  )\n");
}

static void append_by_option(GString *out, const char *name, size_t text_offset) {
  g_string_append_printf(out, "  local -A %s=(\n", name);
  for (const OptionSpec *option = option_specs; option->name; option++) {
    const char *text = G_STRUCT_MEMBER(const char *, option, text_offset);
    g_autofree char *flag = g_strconcat("--", option->name, NULL);
    if (text)
      append_entry(out, flag, text);
    if (text && option->letter)
      append_entry(out, (char[]){'-', option->letter, '\0'}, text);
  }
  g_string_append(out, "  )\n");
}

void completion_append(GString *out) {
  g_autofree char *common = options_of(&(CommandSpec){0});
  g_string_append_printf(out, "  local common_flags='%s'\n", common);
  append_by_command(out, "summaries", summary_of);
  append_by_command(out, "arguments", arguments_of);
  append_by_command(out, "flags", options_of);
  append_by_command(out, "formats", formats_of);
  append_by_option(out, "operands", offsetof(OptionSpec, operand));
  append_by_option(out, "meanings", offsetof(OptionSpec, help));
}
