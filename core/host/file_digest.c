#include "core/host/file_digest.h"

#include "base/error.h"
#include "base/nettle.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  CHUNK_BYTES = 1 << 18,
  LEAST_CACHED_BYTES = 1 << 20,
  SETTLING_SECONDS = 2, /* the coarsest timestamps of any file system */
  DIGEST_DIGITS = 2 * SHA256_DIGEST_SIZE,
};

/* Includes the ctime: every write advances it and, unlike the mtime, it cannot be set back. */
static char *fingerprint_of(const struct stat *status) {
  return g_strdup_printf("%ju %ju %jd %jd.%09ld %jd.%09ld ", (uintmax_t)status->st_dev,
                         (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                         (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
                         (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

char *file_fingerprint(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? fingerprint_of(&status) : NULL;
}

/* An entry holds the file's fingerprint, and then its digest. */
static char *entry_path(const char *path) {
  g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
  return g_build_filename(g_get_user_cache_dir(), "hearth", "digests", name, NULL);
}

/* An entry that somebody else could have written does not count. */
static char *read_entry(const char *entry, const char *fingerprint) {
  struct stat status;
  g_autofree char *text = NULL;
  bool is_ours = lstat(entry, &status) == 0 && S_ISREG(status.st_mode) &&
                 status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH));
  return is_ours && g_file_get_contents(entry, &text, NULL, NULL) &&
                 g_str_has_prefix(text, fingerprint) &&
                 strlen(text) == strlen(fingerprint) + DIGEST_DIGITS
             ? g_strdup(text + strlen(fingerprint))
             : NULL;
}

/* Where there can be no cache, the file is read every time. */
static void write_entry(const char *entry, const char *fingerprint, const char *digest) {
  g_autofree char *folder = g_path_get_dirname(entry);
  g_autofree char *text = g_strconcat(fingerprint, digest, NULL);
  g_mkdir_with_parents(folder, 0700);
  g_file_set_contents_full(entry, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

static char *read_digest(const char *path, GError **error) {
  g_autofree uint8_t *chunk = g_malloc(CHUNK_BYTES);
  struct sha256_ctx context;
  sha256_init(&context);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return fail_null(error, ERROR_PLUGIN, "cannot read %s: %s", path, g_strerror(errno));
  ssize_t got;
  while ((got = TEMP_FAILURE_RETRY(read(fd, chunk, CHUNK_BYTES))) > 0)
    sha256_update(&context, got, chunk);
  int cause = errno;
  close(fd);
  if (got < 0)
    return fail_null(error, ERROR_PLUGIN, "cannot read %s: %s", path, g_strerror(cause));
  uint8_t digest[SHA256_DIGEST_SIZE];
  FINISH_DIGEST(sha256_digest, &context, sizeof digest, digest);
  return text_hex(digest, sizeof digest);
}

char *file_digest(const char *path, bool trusts_cache, GError **error) {
  struct stat status;
  if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
    return fail_null(error, ERROR_PLUGIN, "%s is not a regular file", path);
  /* A write in the same tick as the last one would leave the fingerprint as it is. */
  bool is_cached = status.st_size >= LEAST_CACHED_BYTES &&
                   status.st_ctim.tv_sec + SETTLING_SECONDS < g_get_real_time() / G_USEC_PER_SEC;
  g_autofree char *fingerprint = fingerprint_of(&status);
  g_autofree char *entry = entry_path(path);
  g_autofree char *digest = is_cached && trusts_cache ? read_entry(entry, fingerprint) : NULL;
  if (digest)
    return g_steal_pointer(&digest);
  if (!(digest = read_digest(path, error)))
    return NULL;
  g_autofree char *afterwards = file_fingerprint(path);
  if (g_strcmp0(fingerprint, afterwards) != 0)
    return fail_null(error, ERROR_PLUGIN, "%s changed while it was being read", path);
  if (is_cached)
    write_entry(entry, fingerprint, digest);
  return g_steal_pointer(&digest);
}
