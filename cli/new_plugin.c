/* hearth plugins new */
#include "cli/commands.h"

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/results.h"

#include <errno.h>
#include <sys/stat.h>

/* Embeds a source file as a C string. cli/Makefile.am lists these files as dependencies. */
#define EMBED(symbol, path)                                                                        \
  __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol                \
          ": .incbin \"" path "\"\n.byte 0\n.popsection");                                         \
  extern const char symbol[] /* NOLINT(bugprone-macro-parentheses): it is a declarator */

EMBED(skeleton_source, "cli/skeletons/plugin/source.in");
EMBED(skeleton_makefile, "cli/skeletons/plugin/makefile.in");
EMBED(skeleton_template, "cli/skeletons/plugin/template.in");
EMBED(skeleton_test, "cli/skeletons/plugin/test.in");
EMBED(skeleton_header, "plugins/hearth/plugin.h");

static const struct {
  const char *path, *text;
} files[] = {
    {"@NAME@.c", skeleton_source},
    {"Makefile", skeleton_makefile},
    {"tests/example.yaml", skeleton_template},
    {"tests/@NAME@.test.yaml", skeleton_test},
    {"include/hearth/plugin.h", skeleton_header},
};

/* The command that runs this program, quoted for a Makefile. */
static char *program_for_make(void) {
  g_autofree char *own = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *on_path = g_find_program_in_path("hearth");
  g_autofree char *real = on_path ? realpath(on_path, NULL) : NULL;
  if (!own || !g_strcmp0(own, real))
    return g_strdup("hearth");
  g_autofree char *word = text_for_shell(own);
  GString *escaped = g_string_new(word);
  g_string_replace(escaped, "$", "$$", 0);
  g_string_replace(escaped, "#", "\\#", 0);
  return g_string_free(escaped, false);
}

static char *expand_skeleton(const char *skeleton, const char *name) {
  g_autofree char *program = program_for_make();
  GString *text = g_string_new(skeleton);
  g_string_replace(text, "@NAME@", name, 0);
  g_string_replace(text, "@HEARTH@", program, 0);
  return g_string_free(text, false);
}

static bool write_files(const char *name, GError **error) {
  for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
    g_autofree char *below = expand_skeleton(files[i].path, name);
    g_autofree char *path = g_build_filename(name, below, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *text = expand_skeleton(files[i].text, name);
    g_autoptr(GError) cause = NULL;
    g_mkdir_with_parents(folder, 0777);
    if (!g_file_set_contents(path, text, -1, &cause))
      return fail(error, ERROR_FAILED, "%s", cause->message);
  }
  return true;
}

static bool make_folder(const char *name, GError **error) {
  if (mkdir(name, 0777) < 0)
    return fail(error, ERROR_REFUSED, "cannot make the folder %s: %s", name, g_strerror(errno));
  if (write_files(name, error))
    return true;
  file_remove_tree(name);
  return false;
}

ExitStatus run_plugins_new(Engine *engine, const Options *options, GError **error) {
  const char *name = options_argument(options, 0);
  if (!host_check_new_name(engine->host, name, error) || !make_folder(name, error))
    return EXIT_FAILED;
  g_autofree char *sentence =
      g_strdup_printf("Wrote the plugin %s. To build and test it:\n  make -C %s check", name, name);
  return conclude(options, "folder", value_string(name), sentence);
}
