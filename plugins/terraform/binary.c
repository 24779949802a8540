/* A folder on the path may hold, for the provider NAME:
 *   terraform-provider-NAME[_vVERSION...]
 *   HOST/NAMESPACE/NAME/VERSION/PLATFORM/terraform-provider-NAME[_...]
 *   HOST/NAMESPACE/NAME/terraform-provider-NAME_VERSION_PLATFORM.zip */
#include "plugins/terraform/binary.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#if defined(__x86_64__)
#define PLATFORM "linux_amd64"
#elif defined(__aarch64__)
#define PLATFORM "linux_arm64"
#elif defined(__i386__)
#define PLATFORM "linux_386"
#elif defined(__arm__)
#define PLATFORM "linux_arm"
#else
#define PLATFORM "linux_*"
#endif

#define PREFIX "terraform-provider-"

typedef struct {
  const char *provider;
  const char *wanted;   /* the only version that will do; nullable */
  char *path, *version; /* of the best so far */
  char *namespace, *rival_namespace;
} Search;

static void search_clear(Search *search) {
  g_free(search->path);
  g_free(search->version);
  g_free(search->namespace);
  g_free(search->rival_namespace);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

/* The paths below `folder` that match. Glob characters in the folder's name are escaped. */
static GStrv list_matches(const char *folder, const char *pattern) {
  g_autoptr(GString) whole = g_string_new(NULL);
  for (const char *at = folder; *at; at++)
    g_string_append_printf(whole, strchr("*?[\\", *at) ? "\\%c" : "%c", *at);
  g_string_append_printf(whole, "/%s", pattern);
  glob_t found = {0};
  GStrv paths = glob(whole->str, 0, NULL, &found) ? g_new0(char *, 1) : g_strdupv(found.gl_pathv);
  globfree(&found);
  return paths;
}

/* 1.10.0 follows 1.9.0, and 1.9.0 follows 1.9.0-rc1. */
static int compare_versions(const char *a, const char *b) {
  g_autofree char *release_a = g_strndup(a, strcspn(a, "-"));
  g_autofree char *release_b = g_strndup(b, strcspn(b, "-"));
  int order = strverscmp(release_a, release_b);
  if (!order)
    order = !strchr(a, '-') - !strchr(b, '-');
  return order ? order : strverscmp(a, b);
}

static void offer(Search *search, const char *path, const char *version) {
  g_autofree char *bare = g_utf8_make_valid(version, (gssize)strcspn(version, "_"));
  if ((search->wanted && !g_str_equal(bare, search->wanted)) ||
      (search->path && compare_versions(bare, search->version) <= 0))
    return;
  g_free(search->path);
  g_free(search->version);
  search->path = g_strdup(path);
  search->version = g_steal_pointer(&bare);
}

/* The version in a file name; NULL if the file is for another provider with the same prefix. */
static const char *version_in_name(const Search *search, const char *path) {
  const char *rest = strrchr(path, '/') + 1 + strlen(PREFIX) + strlen(search->provider);
  if (*rest != '_')
    return *rest ? NULL : rest;
  return rest + (rest[1] == 'v' ? 2 : 1);
}

static bool is_program(const char *path) {
  return g_file_test(path, G_FILE_TEST_IS_REGULAR) && access(path, X_OK) == 0 &&
         !g_str_has_suffix(path, ".zip");
}

static void search_flat(Search *search, const char *folder) {
  g_autofree char *pattern = g_strdup_printf(PREFIX "%s*", search->provider);
  g_auto(GStrv) paths = list_matches(folder, pattern);
  for (char **path = paths; *path; path++)
    if (version_in_name(search, *path) && is_program(*path))
      offer(search, *path, version_in_name(search, *path));
}

static void note_namespace(Search *search, const char *namespace) {
  if (!search->namespace)
    search->namespace = g_strdup(namespace);
  else if (!search->rival_namespace && !g_str_equal(namespace, search->namespace))
    search->rival_namespace = g_strdup(namespace);
}

static void search_mirror(Search *search, const char *folder, bool is_packed) {
  enum { PART_HOST, PART_NAMESPACE, PART_NAME, PART_VERSION };
  g_autofree char *pattern = g_strdup_printf(is_packed ? "*/*/%s/" PREFIX "%s_*_" PLATFORM ".zip"
                                                       : "*/*/%s/*/" PLATFORM "/" PREFIX "%s*",
                                             search->provider, search->provider);
  g_auto(GStrv) paths = list_matches(folder, pattern);
  for (char **path = paths; *path; path++) {
    g_auto(GStrv) parts = g_strsplit(*path + strlen(folder) + 1, "/", 0);
    if (!version_in_name(search, *path) || !(is_packed || is_program(*path)))
      continue;
    note_namespace(search, parts[PART_NAMESPACE]);
    offer(search, *path, is_packed ? version_in_name(search, *path) : parts[PART_VERSION]);
  }
}

static bool unzip(const char *archive, const char *folder, GError **error) {
  const char *argv[] = {"unzip", "-qq", "-o", archive, "-d", folder, NULL};
  g_autofree char *complaint = NULL;
  int status;
  if (!g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                    NULL, NULL, NULL, &complaint, &status, error))
    return false;
  return g_spawn_check_wait_status(status, *complaint ? NULL : error) ||
         (*complaint && refuse(error, "%s", g_strstrip(complaint)));
}

/* The folder appears whole or not at all, however many processes try at once. */
static bool unpack_into(const char *archive, const char *folder, GError **error) {
  g_autofree char *scratch = g_strconcat(folder, ".XXXXXX", NULL);
  if (!g_mkdtemp(scratch))
    return refuse(error, "%s: %s", scratch, g_strerror(errno));
  bool ok = unzip(archive, scratch, error);
  if (!ok || rename(scratch, folder) < 0)
    remove_tree(scratch);
  return ok;
}

static char *unpack(const char *provider, const char *archive, GError **error) {
  g_autofree char *fingerprint = binary_fingerprint(archive);
  g_autofree char *folder = cache_path("providers", fingerprint);
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR) && !unpack_into(archive, folder, error)) {
    g_prefix_error(error, "%s cannot be unpacked with unzip: ", archive);
    return NULL;
  }
  g_auto(Search) search = {.provider = provider};
  search_flat(&search, folder);
  return search.path ? g_steal_pointer(&search.path)
                     : refuse(error, "%s holds no program " PREFIX "%s", archive, provider);
}

/* Stops at the first folder that has a match. */
static bool search_path(Search *search, const char *list, GError **error) {
  g_auto(GStrv) folders = g_strsplit(list ? list : "", ":", 0);
  for (char **given = folders; *given && !search->path; given++) {
    if (!**given) /* it must not mean the current folder */
      continue;
    g_autofree char *folder = g_canonicalize_filename(*given, NULL);
    g_clear_pointer(&search->namespace, g_free);
    search_flat(search, folder);
    search_mirror(search, folder, false);
    search_mirror(search, folder, true);
    if (search->rival_namespace)
      return refuse(error, "%s has both %s/%s and %s/%s; put one in a folder earlier on the path",
                    folder, search->namespace, search->provider, search->rival_namespace,
                    search->provider);
  }
  return true;
}

char *binary_find(const char *provider, const char *wanted, char **version, GError **error) {
  const char *list = g_getenv("HEARTH_PROVIDER_PATH");
  g_auto(Search) search = {.provider = provider, .wanted = wanted};
  if (!search_path(&search, list, error))
    return NULL;
  if (!search.path && wanted)
    return binary_find(provider, NULL, version, error);
  if (!search.path)
    return refuse(error, "there is no program " PREFIX "%s on HEARTH_PROVIDER_PATH, which is %s",
                  provider, list && *list ? list : "not set");
  *version = g_steal_pointer(&search.version);
  return g_str_has_suffix(search.path, ".zip") ? unpack(provider, search.path, error)
                                               : g_steal_pointer(&search.path);
}

char *binary_fingerprint(const char *path) {
  struct stat status = {0};
  stat(path, &status); /* whoever opens the file will say what is wrong with it */
  return g_strdup_printf("%s %ju %jd %jd.%09ld", path, (uintmax_t)status.st_ino,
                         (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                         status.st_ctim.tv_nsec);
}
