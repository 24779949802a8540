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

  /* Every command */
  const char *database, *format_name, *project_path;
  Value *plugin_folders;
  struct Project *project; /* nullable; owns the strings that came from the project file */
  OutputFormat format;
  bool help, version, stats, verbose, show_secrets;

  /* The input */
  bool existing, upgrade, ignore_pins;
  const char *template_path, *name, *parent;
  Value *environments, *parameters, *parameter_files, *parameter_variables;
  Limits limits;

  /* Planning and running */
  Value *targets, *excludes, *replaces, *policies, *imports;
  const char *plan, *out, *os_cloud, *workdir, *progress;
  bool target_dependents, refresh, full, destroy, purge, dry_run, from_heat, release;
  bool retry_interrupted, continue_on_error, rollback, strict, yes, wait, exit_code;
  uint64_t parallel;
  double timeout, lock_timeout;
  Authorship by;

  /* Queries and history */
  When at, since;
  bool all, resources, deleted, follow;
  const char *type, *status, *id, *keep;
  Value *conditions;
  double older_than;

  /* metadata, signal and test */
  const char *set, *data, *hook, *junit;
  bool unset;

  /* watch */
  bool detect_only, once;
  double resync, contention_interval;
  uint64_t max_contentions;

  /* serve, ui and the listener for guests */
  const char *listen, *token_file, *tls_cert, *tls_key, *signal_listen, *signal_url;
  Value *allowed;
  double client_timeout;
  bool insecure;

  /* Builds and workers */
  bool make_default, fetch_bundles, temporal_tls;
  const char *build, *compatible_with;
  const char *temporal, *temporal_namespace, *temporal_ca, *temporal_api_key_file;
  uint64_t max_sets, slots;
  double worker_timeout;
} Options;

typedef enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_CHANGES } ExitStatus;

/* Sets of options; a command names those that it takes. They are too many for an enum. */
typedef uint64_t OptionSets;
#define OPTION_SET(bit) ((OptionSets)1 << (bit))

/* Shared by several commands: */
#define TAKES_INPUT OPTION_SET(0)
#define TAKES_LIMITS OPTION_SET(1)
#define TAKES_TARGETS OPTION_SET(2)
#define TAKES_PLANNING OPTION_SET(3)
#define TAKES_POLICIES OPTION_SET(4)
#define TAKES_RUNNING OPTION_SET(5)
#define TAKES_RETRY OPTION_SET(6)
#define TAKES_YES OPTION_SET(7)
#define TAKES_EXIT_CODE OPTION_SET(8)
#define TAKES_TEMPORAL OPTION_SET(9)
#define TAKES_PLAN OPTION_SET(10)
#define TAKES_WAITING OPTION_SET(11)
#define TAKES_STRICT OPTION_SET(12)
#define TAKES_AUTHOR OPTION_SET(13)
#define TAKES_AT OPTION_SET(14)
#define TAKES_PARENT OPTION_SET(15)
#define TAKES_DRY_RUN OPTION_SET(16)
#define TAKES_SIGNAL_LISTENER OPTION_SET(17)

/* Of one command: */
#define FOR_DEPLOY OPTION_SET(18)
#define FOR_PREVIEW OPTION_SET(19)
#define FOR_RENDER OPTION_SET(20)
#define FOR_IMPORT OPTION_SET(21)
#define FOR_RESOURCES OPTION_SET(22)
#define FOR_METADATA OPTION_SET(23)
#define FOR_GRAPH OPTION_SET(24)
#define FOR_WATCH OPTION_SET(25)
#define FOR_SERVE OPTION_SET(26)
#define FOR_WORKER OPTION_SET(27)
#define FOR_BUILD_ADD OPTION_SET(28)
#define FOR_BUILD_LIST OPTION_SET(29)
#define FOR_LOCK OPTION_SET(30)
#define FOR_DESTROY OPTION_SET(31)
#define FOR_LIST OPTION_SET(32)
#define FOR_EVENTS OPTION_SET(33)
#define FOR_TEMPLATE OPTION_SET(34)
#define FOR_FIND OPTION_SET(35)
#define FOR_PRUNE OPTION_SET(36)
#define FOR_TEST OPTION_SET(37)
#define FOR_SIGNAL OPTION_SET(38)
#define FOR_UI OPTION_SET(39)

/* Traits of a command, which no option has: */
#define NAMES_STACK OPTION_SET(40)  /* its first argument is a stack's name, or a path */
#define NEEDS_NO_KEY OPTION_SET(41) /* works without the key, masking secrets */

typedef struct CommandSpec {
  const char *name; /* one or two words */
  const char *usage, *summary;
  unsigned least, most; /* arguments */
  OptionSets takes;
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
  OPTION_DURATION,
  OPTION_WHEN,
} OptionKind;

typedef struct {
  const char *name;
  char letter;
  OptionKind kind;
  size_t offset;  /* in Options */
  OptionSets set; /* 0: every command takes it */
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

/* The actor is the user, unless --actor names another. */
static inline Authorship options_authorship(const Options *options) {
  return (Authorship){options->by.actor ? options->by.actor : g_get_user_name(),
                      options->by.message};
}

static inline bool options_name_temporal(const Options *options) {
  return options->temporal || options->temporal_namespace || options->temporal_tls ||
         options->temporal_ca || options->temporal_api_key_file || options->worker_timeout > 0;
}

/* For a suggested command line: appends a space and the shell-quoted word. */
void append_word(GString *line, const char *word);
/* Likewise the given options of these sets, and those that every command takes. The values of
 * parameters are left out, since they may be secret. */
void options_repeat(GString *line, const Options *options, OptionSets sets);

/* For one command, or with NULL for all. */
void help_print(const CommandSpec *command);
