/* Run by the build: copies a skeleton to standard output, with the line that ends in a marker
 * replaced by what the option tables say. */
#include "cli/describe.h"

#include <stdio.h>

int main(int argc, char **argv) {
  g_autofree char *skeleton = NULL;
  g_autoptr(GError) error = NULL;
  if (argc != 2 || !g_file_get_contents(argv[1], &skeleton, NULL, &error)) {
    g_printerr("%s\n", error ? error->message : "usage: describe SKELETON");
    return EXIT_USAGE;
  }
  g_auto(GStrv) lines = g_strsplit(g_strchomp(skeleton), "\n", -1);
  g_autoptr(GString) out = g_string_new(NULL);
  for (char **line = lines; *line; line++) {
    if (g_str_has_suffix(*line, "@MANUAL@"))
      manual_append(out);
    else if (g_str_has_suffix(*line, "@COMPLETION@"))
      completion_append(out);
    else
      g_string_append_printf(out, "%s\n", *line);
  }
  g_string_replace(out, "@VERSION@", PACKAGE_VERSION, 0);
  return fputs(out->str, stdout) < 0 || fflush(stdout) != 0 ? EXIT_FAILED : EXIT_DONE;
}
