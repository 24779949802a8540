/* Long options are never abbreviated, so that adding one cannot break a script. */
#include "cli/options.h"

#include "base/error.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/pairs.h"
#include "cli/times.h"

#include <inttypes.h>
#include <string.h>

static void *field_of(Options *options, const OptionSpec *option) {
  return (char *)options + option->offset;
}

static bool is_repeatable(const OptionSpec *option) {
  return option->kind == OPTION_LIST || option->kind == OPTION_PAIRS;
}

void options_clear(Options *options) {
  for (const OptionSpec *option = option_specs; option->name; option++)
    if (is_repeatable(option))
      value_replace(field_of(options, option), NULL);
  g_clear_pointer(&options->arguments, g_ptr_array_unref);
  g_clear_pointer(&options->given, g_array_unref);
}

static bool set_number(uint64_t *field, const OptionSpec *option, const char *text,
                       GError **error) {
  static const char units[] = "KMG";
  char *end;
  uint64_t number = g_ascii_strtoull(text, &end, 10);
  const char *unit =
      option->kind == OPTION_SIZE && *end ? strchr(units, g_ascii_toupper(*end)) : NULL;
  unsigned shift = unit ? 10 * (unit - units + 1) : 0;
  if (unit && number <= option->most >> shift && (!end[1] || !strcmp(end + 1, "iB"))) {
    number <<= shift;
    end += strlen(end);
  }
  *field = number;
  return (g_ascii_isdigit(text[0]) && !*end && number >= 1 && number <= option->most) ||
         fail(error, ERROR_INVALID, "--%s takes a number from 1 to %" PRIu64 "%s, not \"%s\"",
              option->name, option->most,
              option->kind == OPTION_SIZE ? " (bytes, or with K, M or G)" : "", text);
}

static bool set_duration(double *field, const OptionSpec *option, const char *text,
                         GError **error) {
  return duration_parse(text, field) ||
         fail(error, ERROR_INVALID,
              "--%s takes a time with its unit, above zero, as in 90s, 5m or 1h, not \"%s\"",
              option->name, text);
}

static bool set_when(When *field, const OptionSpec *option, const char *text, GError **error) {
  g_autofree char *name = g_strconcat("--", option->name, NULL);
  return when_is_past(*field) ? fail(error, ERROR_INVALID, "%s is given twice", name)
                              : when_parse(text, name, field, error);
}

/* The list or map of all that was given for a repeatable option; NULL if nothing was. */
static Value *collect(const GArray *given, const OptionSpec *option) {
  g_auto(Builder) parts = {0};
  for (guint i = 0; i < given->len; i++) {
    const GivenOption *each = &g_array_index(given, GivenOption, i);
    if (each->option != option)
      continue;
    bool is_pair = option->kind == OPTION_PAIRS;
    if (is_pair)
      builder_add(&parts, pair_key(each->text));
    builder_add(&parts, value_string(is_pair ? pair_separator(each->text) + 1 : each->text));
  }
  if (!parts.count)
    return NULL;
  return option->kind == OPTION_PAIRS ? builder_map(&parts) : builder_list(&parts);
}

static void collect_all(Options *options) {
  for (const OptionSpec *option = option_specs; option->name; option++)
    if (is_repeatable(option))
      value_replace(field_of(options, option), collect(options->given, option));
}

static bool set_option(Options *options, const OptionSpec *option, const char *text,
                       GError **error) {
  void *field = field_of(options, option);
  if (option->kind == OPTION_FLAG) {
    *(bool *)field = true;
    return !text || fail(error, ERROR_INVALID, "--%s takes no value", option->name);
  }
  if (!text || !*text)
    return fail(error, ERROR_INVALID, "--%s needs a value: %s", option->name, option->operand);
  if (is_repeatable(option)) /* the text is not quoted, since it may be a password */
    return option->kind == OPTION_LIST || pair_separator(text) ||
           fail(error, ERROR_INVALID, "--%s takes %s", option->name, option->operand);
  if (option->kind == OPTION_DURATION)
    return set_duration(field, option, text, error);
  if (option->kind == OPTION_WHEN)
    return set_when(field, option, text, error);
  if (option->kind != OPTION_TEXT)
    return set_number(field, option, text, error);
  if (*(const char **)field && strcmp(*(const char **)field, text) != 0)
    return fail(error, ERROR_INVALID, "--%s is given twice", option->name);
  *(const char **)field = text;
  return true;
}

bool option_check(const OptionSpec *option, const char *text, GError **error) {
  return set_option(&(Options){0}, option, text, error);
}

static bool is_given(const Options *options, const OptionSpec *option) {
  for (guint i = 0; i < options->given->len; i++)
    if (g_array_index(options->given, GivenOption, i).option == option)
      return true;
  return false;
}

bool options_add_defaults(Options *options, const GArray *defaults, GError **error) {
  for (guint i = defaults->len; i--;) {
    const GivenOption *each = &g_array_index(defaults, GivenOption, i);
    if (!is_repeatable(each->option) && is_given(options, each->option))
      continue;
    if (!set_option(options, each->option, each->text, error))
      return false;
    g_array_prepend_vals(options->given, each, 1);
  }
  collect_all(options);
  return true;
}

/* For those who come from `openstack stack`, and from other tools. */
static char *hint_for_other_tools(const char *word, size_t length) {
  static const struct {
    const char *word, *advice;
  } hints[] = {
      {"create", "use deploy"},
      {"update", "use deploy"},
      {"apply", "use deploy"},
      {"up", "use deploy"},
      {"plan", "use preview"},
      {"delete", "use destroy"},
      {"version", "use --version"},
      {"stack", "leave it out, as in \"hearth list\""},
      {"--dry-run", "use \"hearth preview\", with --destroy for a destroy"},
      {"-P", "use --parameter"},
      {"--nested-depth", "every level is always shown"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
    if (strlen(hints[i].word) == length && g_str_has_prefix(word, hints[i].word))
      return g_strconcat("; ", hints[i].advice, NULL);
  return NULL;
}

/* `*attached` gets the value in "--name=value" or "-xvalue". */
static const OptionSpec *find_option(const char *word, const char **attached, GError **error) {
  bool is_long = word[1] == '-';
  size_t length = is_long ? strcspn(word, "=") : 2;
  g_autofree char *name = g_strndup(word + 1 + is_long, length - 1 - is_long);
  Suggestion guess = {.wanted = is_long ? name : word + 1};
  *attached = word[length] ? word + length + is_long : NULL;
  for (const OptionSpec *option = option_specs; option->name; option++) {
    if (is_long ? !strcmp(name, option->name) : name[0] == option->letter)
      return option;
    suggestion_offer(&guess, option->name);
  }
  g_autofree char *advice = hint_for_other_tools(word, length);
  if (!advice && guess.best)
    advice = g_strdup_printf(". Did you mean --%s?", guess.best);
  return fail_null(error, ERROR_INVALID, "there is no option %.*s%s", (int)length, word,
                   advice ? advice : "");
}

static bool find_command(Options *options, GError **error) {
  const char *first = options_argument(options, 0);
  g_autofree char *both = g_strjoin(" ", first, options_argument(options, 1), NULL);
  g_autofree char *family = g_strconcat(first, " ", NULL);
  g_autoptr(GString) members = g_string_new(NULL);
  Suggestion guess = {.wanted = first};
  for (const CommandSpec *command = command_specs; command->name; command++) {
    if (!strcmp(command->name, first) || !strcmp(command->name, both)) {
      options->command = command;
      g_ptr_array_remove_range(options->arguments, 0, strcmp(command->name, first) ? 2 : 1);
      return true;
    }
    if (g_str_has_prefix(command->name, family))
      g_string_append_printf(members, "%s%s", members->len ? ", " : "",
                             command->name + strlen(family));
    suggestion_offer(&guess, command->name);
  }
  g_autofree char *advice = hint_for_other_tools(first, strlen(first));
  if (!advice)
    advice = suggestion_text(&guess);
  if (members->len)
    return options->help ||
           fail(error, ERROR_INVALID, "%s must be followed by one of: %s", first, members->str);
  return fail(error, ERROR_INVALID, "there is no command \"%s\"%s", first, advice);
}

/* A hint to append to a usage error whose cause may be a template given without -t. */
static const char *advice_on_template(const Options *options) {
  bool lacks_one = (options->command->takes & TAKES_INPUT) && !options->template_path;
  return lacks_one ? "; a template goes after -t" : "";
}

static bool choose_format(Options *options, GError **error) {
  static const char *const names[] = {"text", "json", "dot", "mermaid", "markdown", NULL};
  bool draws = options->command->takes & FOR_GRAPH;
  g_autoptr(Value) name = value_string(options->format_name ? options->format_name
                                       : draws              ? "dot"
                                                            : "text");
  int format = text_index(names, name);
  options->format = MAX(format, 0);
  bool previews = options->command->takes & FOR_PREVIEW;
  bool fits = format == OUTPUT_MARKDOWN ? previews
                                        : format == OUTPUT_JSON || draws == (format != OUTPUT_TEXT);
  return (format >= 0 && fits) || fail(error, ERROR_INVALID, "the format is %s, not \"%s\"%s",
                                       draws      ? "dot, mermaid or json"
                                       : previews ? "text, json or markdown"
                                                  : "text or json",
                                       value_text(name), advice_on_template(options));
}

static bool check_for_command(Options *options, GError **error) {
  const CommandSpec *command = options->command;
  for (guint i = 0; i < options->given->len; i++) {
    const OptionSpec *option = g_array_index(options->given, GivenOption, i).option;
    if (command_takes(command, option))
      continue;
    g_autofree char *word = g_strconcat("--", option->name, NULL);
    g_autofree char *advice = hint_for_other_tools(word, strlen(word));
    return fail(error, ERROR_INVALID, "%s does not take %s%s", command->name, word,
                advice ? advice : "");
  }
  if (options->arguments->len < command->least)
    return fail(error, ERROR_INVALID, "too few arguments; usage: hearth %s %s", command->name,
                command->usage);
  /* The extra argument is not shown: it may be part of an unquoted password. */
  if (options->arguments->len > command->most)
    return fail(error, ERROR_INVALID, "too many arguments%s; usage: hearth %s%s%s",
                advice_on_template(options), command->name, *command->usage ? " " : "",
                command->usage);
  return choose_format(options, error);
}

static bool read_words(Options *options, char **words, GError **error) {
  bool has_ended = false;
  while (*words) {
    char *word = *words++;
    if (has_ended || word[0] != '-' || !word[1]) {
      g_ptr_array_add(options->arguments, word);
      continue;
    }
    has_ended = !strcmp(word, "--");
    if (has_ended)
      continue;
    const char *text = NULL;
    const OptionSpec *option = find_option(word, &text, error);
    if (option && option->kind != OPTION_FLAG && !text && *words)
      text = *words++;
    if (!option || !set_option(options, option, text, error))
      return false;
    g_array_append_vals(options->given, &(GivenOption){option, text, false}, 1);
  }
  collect_all(options);
  return true;
}

bool options_parse(Options *options, int argc, char **argv, GError **error) {
  *options = (Options){.arguments = g_ptr_array_new(),
                       .given = g_array_new(false, false, sizeof(GivenOption)),
                       .limits = default_limits};
  for (int i = 1; i < argc; i++)
    if (!g_utf8_validate(argv[i], -1, NULL))
      return fail(error, ERROR_INVALID, "argument %d is not UTF-8", i);
  if (!read_words(options, argv + (argc > 0), error)) {
    if (options->arguments->len)
      find_command(options, NULL); /* to point at its help */
    return false;
  }
  if (!g_strcmp0(options_argument(options, 0), "help")) {
    options->help = true;
    g_ptr_array_remove_index(options->arguments, 0);
  }
  if (!options->arguments->len)
    return options->help || options->version || fail(error, ERROR_INVALID, "no command is given");
  return find_command(options, error) &&
         (options->help || options->version || check_for_command(options, error));
}
