#include "cli/parts.h"

#include "base/error.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool needs_postgresql(const Options *options) {
  bool takes_database = g_str_has_prefix(options->command->name, "db ");
  return store_is_url(options->database) ||
         (takes_database && options->arguments->len && store_is_url(options_argument(options, 0)));
}

static bool needs_api(const Options *options) {
  return (options->command->takes & (FOR_SERVE | FOR_UI)) || options->signal_listen;
}

static bool needs_temporal(const Options *options) {
  return options_name_temporal(options) || (options->command->takes & FOR_WORKER);
}

static const struct {
  const char *name, *what;
  bool is_built;
  bool (*is_needed)(const Options *options);
} parts[] = {
    {"api", "the HTTP API", WITH_API, needs_api},
    {"postgresql", "PostgreSQL", WITH_POSTGRESQL, needs_postgresql},
    {"temporal", "Temporal", WITH_TEMPORAL, needs_temporal},
};

/* Found from the program's own place where possible, so that a build tree and a moved
 * installation each use their own. */
char *parts_plugin_folder(void) {
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *folder = g_path_get_dirname(program ? program : "/");
  g_autofree char *build_mark = g_build_filename(folder, "config.status", NULL);
  g_autofree char *beside = g_canonicalize_filename("../lib/hearth/plugins", folder);
  if (&is_hearth_net || g_file_test(build_mark, G_FILE_TEST_EXISTS))
    return g_build_filename(folder, "plugins", NULL);
  return g_file_test(beside, G_FILE_TEST_IS_DIR) ? g_steal_pointer(&beside)
                                                 : g_strdup(PLUGIN_FOLDER);
}

bool parts_require(const Options *options, char **argv, GError **error) {
  bool needs_any = false;
  for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
    if (!parts[i].is_needed(options))
      continue;
    if (!parts[i].is_built)
      return fail(error, ERROR_REFUSED, "this hearth was built without %s; configure it --with-%s",
                  parts[i].what, parts[i].name);
    needs_any = true;
  }
  if (!needs_any || &is_hearth_net)
    return true;
  g_autofree char *plugins = parts_plugin_folder();
  g_autofree char *program = g_canonicalize_filename("../hearth-net", plugins);
  execv(program, argv);
  return fail(error, ERROR_FAILED, "this command needs %s, which cannot be run: %s", program,
              g_strerror(errno));
}
