/* A plugin that tells which copy of it runs. `{version: }` is the text of the file "about/version"
 * beside it. Loading it creates the file "loaded" in the current folder. */
#include <hearth/plugin.h>

#include <dlfcn.h>
#include <glib.h>

static const HearthHost *host;

__attribute__((constructor)) static void leave_trace(void) {
  g_file_set_contents_full("loaded", "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

static const HearthValue *version(HearthCall *call, G_GNUC_UNUSED const HearthValue *argument) {
  Dl_info self;
  g_autofree char *folder = g_path_get_dirname(dladdr(&host, &self) ? self.dli_fname : "");
  g_autofree char *path = g_build_filename(folder, "about", "version", NULL);
  g_autofree char *text = NULL;
  gsize length;
  if (g_file_get_contents(path, &text, &length, NULL))
    return host->make_string(call, text, length);
  host->fail(call, "cannot read %s", path);
  return NULL;
}

static const HearthFunction version_function = {
    .size = sizeof(HearthFunction), .name = "version", .evaluate = version};

static const HearthPlugin plugin = {
    .size = sizeof(HearthPlugin),
    .abi_major = HEARTH_ABI_MAJOR,
    .name = "versioned",
    .functions = (const HearthFunction *const[]){&version_function, NULL},
};

const HearthPlugin *hearth_plugin_init(const HearthHost *given) {
  host = given;
  return &plugin;
}
