#include "core/host/bundle.h"

#include "base/error.h"
#include "base/file.h"
#include "core/host/library.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static Bundle *bundle_new(void) {
  Bundle *bundle = g_new0(Bundle, 1);
  bundle->files = file_table_new();
  return bundle;
}

void bundle_free(Bundle *bundle) {
  g_hash_table_unref(bundle->files);
  g_free(bundle);
}

static Digest digest_of(GHashTable *files) {
  g_autoptr(GList) paths = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
  g_autoptr(GString) listing = g_string_new(NULL);
  for (const GList *path = paths; path; path = path->next) {
    GBytes *content = g_hash_table_lookup(files, path->data);
    Digest digest = cipher_digest_bytes(NULL, content);
    g_string_append_printf(listing, "%s  %s\n", digest.hex, (const char *)path->data);
  }
  return cipher_digest(NULL, listing->str, listing->len);
}

/* Whether the path stays inside its folder, and needs no escaping in sha256sum's listing. */
static bool is_plain_path(const char *path) {
  g_autofree char *fenced = g_strconcat("/", path, "/", NULL);
  for (const char *at = path; *at; at++)
    if (g_ascii_iscntrl(*at) || *at == '\\')
      return false;
  return g_utf8_validate(path, -1, NULL) && !strstr(fenced, "//") && !strstr(fenced, "/./") &&
         !strstr(fenced, "/../");
}

typedef struct {
  const char *top;
  GHashTable *files;
  uint64_t entries, bytes;
} Reading;

static bool read_folder(Reading *reading, const char *below, GError **error);

static bool read_entry(Reading *reading, const char *below, GError **error) {
  g_autofree char *path = g_build_filename(reading->top, below, NULL);
  g_autofree char *shown = g_utf8_make_valid(path, -1);
  struct stat status;
  if (++reading->entries > BUNDLE_MOST_ENTRIES)
    return fail(error, ERROR_LIMIT, "%s holds more than a build's limit of %d files and folders",
                reading->top, BUNDLE_MOST_ENTRIES);
  if (!is_plain_path(below))
    return fail(error, ERROR_INVALID,
                "%s: a name in a build must be UTF-8, with no backslash or control character",
                shown);
  if (stat(path, &status) < 0)
    return fail(error, ERROR_INVALID, "cannot read %s: %s", shown, g_strerror(errno));
  if (S_ISDIR(status.st_mode))
    return read_folder(reading, below, error);
  if (!S_ISREG(status.st_mode))
    return fail(error, ERROR_INVALID, "%s is neither a file nor a folder", shown);
  if ((reading->bytes += status.st_size) > BUNDLE_MOST_BYTES)
    return fail(error, ERROR_LIMIT, "%s holds more than a build's limit of %d MiB", reading->top,
                BUNDLE_MOST_BYTES >> 20);
  GBytes *content = file_read(path, &(Limits){.file_bytes = BUNDLE_MOST_BYTES}, error);
  if (content)
    g_hash_table_insert(reading->files, g_strdup(below), content);
  return content;
}

static bool read_folder(Reading *reading, const char *below, GError **error) {
  g_autofree char *path = g_build_filename(reading->top, below, NULL);
  g_autoptr(GError) cause = NULL;
  g_autoptr(GDir) folder = g_dir_open(path, 0, &cause);
  if (!folder)
    return fail(error, ERROR_INVALID, "%s", cause->message);
  for (const char *name; (name = g_dir_read_name(folder));) {
    g_autofree char *entry = g_build_filename(below, name, NULL);
    if (!strstr(name, LIBRARY_COPY_SUFFIX) && !read_entry(reading, entry, error))
      return false;
  }
  return true;
}

Bundle *bundle_read(const char *folder, GError **error) {
  g_autoptr(Bundle) bundle = bundle_new();
  if (!read_folder(&(Reading){.top = folder, .files = bundle->files}, "", error))
    return NULL;
  bundle->digest = digest_of(bundle->files);
  return g_steal_pointer(&bundle);
}

static bool holds(const char *folder, const char *digest) {
  g_autoptr(Bundle) found = bundle_read(folder, NULL);
  return found && !strcmp(found->digest.hex, digest);
}

static gboolean is_unsafe(gpointer path, G_GNUC_UNUSED gpointer content,
                          G_GNUC_UNUSED gpointer data) {
  return !is_plain_path(path);
}

static Bundle *read_stored(Store *store, const Build *build, GError **error) {
  g_autoptr(Bundle) bundle = bundle_new();
  if (!store_read_files(store, build->number, NULL, bundle->files, error))
    return NULL;
  bundle->digest = digest_of(bundle->files);
  if (strcmp(bundle->digest.hex, build->digest) != 0 ||
      g_hash_table_find(bundle->files, is_unsafe, NULL))
    return fail_null(error, ERROR_DATABASE, "its files in %s do not match its digest",
                     store_path(store));
  return g_steal_pointer(&bundle);
}

static bool fail_to_write(const char *path, GError **error) {
  return fail(error, ERROR_FAILED, "cannot write %s: %s; XDG_CACHE_HOME names another place", path,
              g_strerror(errno));
}

/* Modes are not stored, and a plugin may run a program that lies beside it. */
static bool write_files(const Bundle *bundle, const char *folder, GError **error) {
  GHashTableIter each;
  gpointer below;
  gpointer content;
  g_hash_table_iter_init(&each, bundle->files);
  while (g_hash_table_iter_next(&each, &below, &content)) {
    g_autofree char *path = g_build_filename(folder, below, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0700) < 0)
      return fail_to_write(parent, error);
    if (!file_write_private(path, g_bytes_get_data(content, NULL), g_bytes_get_size(content),
                            error))
      return false;
    if (chmod(path, 0500) < 0)
      return fail_to_write(path, error);
  }
  return true;
}

/* Other processes may be unpacking or loading the same bundle, so never touch an intact folder. */
static bool move_into_place(const char *draft, const char *folder, const char *digest,
                            GError **error) {
  if (rename(draft, folder) == 0 || holds(folder, digest))
    return true;
  file_remove_tree(folder);
  return rename(draft, folder) == 0 || holds(folder, digest) || fail_to_write(folder, error);
}

/* Non-hex characters are replaced, so that a corrupt digest cannot lead out of the cache. */
static char *folder_of(const char *digest) {
  g_autofree char *name = g_strcanon(g_strdup(digest), "0123456789abcdef", '_');
  g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "hearth", "bundles", name, NULL);
  return g_canonicalize_filename(path, NULL);
}

bool bundle_unpack(const Bundle *bundle, GError **error) {
  g_autofree char *folder = folder_of(bundle->digest.hex);
  g_autofree char *cache = g_path_get_dirname(folder);
  g_autofree char *draft = g_strconcat(folder, ".XXXXXX", NULL);
  if (g_mkdir_with_parents(cache, 0700) < 0 || !g_mkdtemp_full(draft, 0700))
    return fail_to_write(cache, error);
  bool ok = write_files(bundle, draft, error) &&
            move_into_place(draft, folder, bundle->digest.hex, error);
  file_remove_tree(draft);
  return ok;
}

char *bundle_fetch(Store *store, const Build *build, GError **error) {
  g_autofree char *folder = folder_of(build->digest);
  if (holds(folder, build->digest))
    return g_steal_pointer(&folder);
  g_autoptr(Bundle) bundle = read_stored(store, build, error);
  if (bundle && bundle_unpack(bundle, error))
    return g_steal_pointer(&folder);
  g_prefix_error(error, "the build %s cannot be loaded: ", build->id);
  return NULL;
}
