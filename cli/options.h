/* The command line: its commands and options, in the tables that --help is made from too. */
#pragma once

#include "base/builder.h"
#include "core/operations/operation.h"

typedef enum { OUTPUT_TEXT, OUTPUT_JSON, OUTPUT_DOT, OUTPUT_MERMAID, OUTPUT_MARKDOWN } OutputFormat;

/* Lists are values, and NULL if the option was not given. */
typedef struct {
  const struct CommandSpec *command;
  GPtrArray *arguments; /* after the command's name; borrowed from argv */
  GArray *given;        /* GivenOption */
  bool help, version, stats, show_secrets;
  bool insecure, temporal_tls, fetch_bundles, make_default;
  const char *database, *format_name, *template_path, *out, *plan, *set, *name;
  const char *listen, *token_file, *tls_cert, *tls_key;
  Value *allowed;
  double client_timeout;
  const char *os_cloud, *workdir, *progress;
  const char *project_path;
  struct Project *project; /* nullable; it holds the texts that it has given */
  bool destroy, existing, strict;
  double lock_timeout;
  Value *parameter_variables;
  const char *temporal, *temporal_namespace, *temporal_ca, *temporal_api_key_file;
  uint64_t slots;
  double worker_timeout;
  Value *plugin_folders, *environments, *parameters, *parameter_files, *imports;
  Value *targets, *excludes, *replaces, *policies;
  bool target_dependents, refresh, retry_interrupted, continue_on_error, rollback;
  bool yes, wait, exit_code, all, resources;
  uint64_t parallel;
  double timeout;
  const char *build, *compatible_with;
  uint64_t max_sets;
  Limits limits;
  bool detect_only, once;
  bool verbose, upgrade, ignore_pins;
  double resync, contention_interval;
  uint64_t max_contentions;
  OutputFormat format;
} Options;

typedef enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_CHANGES } ExitStatus;

/* Sets of options; a command names those that it takes. */
enum {
  TAKES_INPUT = 1 << 0,
  TAKES_LIMITS = 1 << 1,
  TAKES_TARGETS = 1 << 2,
  TAKES_PLANNING = 1 << 3,
  TAKES_POLICIES = 1 << 4,
  TAKES_RUNNING = 1 << 5,
  TAKES_RETRY = 1 << 6,
  TAKES_YES = 1 << 7,
  TAKES_EXIT_CODE = 1 << 8,
  FOR_DEPLOY = 1 << 9,
  FOR_PREVIEW = 1 << 10,
  FOR_RENDER = 1 << 11,
  FOR_IMPORT = 1 << 12,
  FOR_RESOURCES = 1 << 13,
  FOR_METADATA = 1 << 14,
  FOR_GRAPH = 1 << 15,
  FOR_WATCH = 1 << 16,
  FOR_SERVE = 1 << 17,
  FOR_WORKER = 1 << 18,
  TAKES_TEMPORAL = 1 << 19,
  FOR_BUILD_ADD = 1 << 20,
  FOR_BUILD_LIST = 1 << 21,
  TAKES_PLAN = 1 << 22,
  TAKES_WAITING = 1 << 23,
  TAKES_STRICT = 1 << 24,
  NAMES_STACK = 1 << 25, /* its first argument is a stack's name, or a path */
  FOR_LOCK = 1 << 26,
};

typedef struct CommandSpec {
  const char *name; /* one or two words */
  const char *usage, *summary;
  unsigned least, most; /* arguments */
  unsigned takes;
  /* Sets the error when it gives EXIT_FAILED or EXIT_USAGE. */
  ExitStatus (*run)(Engine *engine, const Options *options, GError **error);
} CommandSpec;

typedef enum {
  OPTION_FLAG,
  OPTION_TEXT,
  OPTION_LIST,
  OPTION_PAIRS,
  OPTION_COUNT,
  OPTION_SIZE,
  OPTION_DURATION
} OptionKind;

typedef struct {
  const char *name;
  char letter;
  OptionKind kind;
  size_t offset; /* in Options */
  unsigned set;  /* 0: every command takes it */
  const char *operand, *help;
  uint64_t most; /* of a number */
} OptionSpec;

typedef struct {
  const OptionSpec *option;
  const char *text; /* NULL for a flag */
  bool is_from_project;
} GivenOption;

/* Each ends with an empty entry. */
extern const CommandSpec command_specs[];
extern const OptionSpec option_specs[];

static inline bool command_takes(const CommandSpec *command, const OptionSpec *option) {
  return !option->set || (command->takes & option->set);
}

/* Every error is one of usage. `options->command` is set as soon as it is known. */
bool options_parse(Options *options, int argc, char **argv, GError **error);
/* Adds options that come before the command line's own, which therefore win. */
bool options_add_defaults(Options *options, const GArray *defaults, GError **error);
/* Whether an option could have this text (NULL for a flag). */
bool option_check(const OptionSpec *option, const char *text, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static inline const char *options_argument(const Options *options, guint index) {
  return index < options->arguments->len ? options->arguments->pdata[index] : NULL;
}

static inline bool options_name_temporal(const Options *options) {
  return options->temporal || options->temporal_namespace || options->temporal_tls ||
         options->temporal_ca || options->temporal_api_key_file || options->worker_timeout > 0;
}

/* For a command line to suggest: a blank, and the word as a shell needs it. */
void append_word(GString *line, const char *word);
/* Likewise the given options of these sets, and those that every command takes. The values of
 * parameters are left out, since they may be secret. */
void options_repeat(GString *line, const Options *options, unsigned sets);

/* For one command, or with NULL for all. */
void help_print(const CommandSpec *command);
