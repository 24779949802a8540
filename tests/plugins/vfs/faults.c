/* No plugin, but a default SQLite VFS that fails on request. Preload it into hearth, and set
 * STORAGE_FAULT to "KIND N". At the Nth I/O call it says so on standard error, and then:
 *
 *   once    that call fails
 *   always  that call fails, and every later one
 *   power   every write that has not been synced is undone, and the process is killed
 *   torn    the same, but every second such write had reached the disk
 */
#include <glib.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  sqlite3_file base;
  const char *path; /* NULL for a temporary file */
  sqlite3_file *real;
} File;

static sqlite3_vfs *real_vfs;
static const char *kind;
static guint64 calls, fault_at, writes;
/* For each file with unsynced changes, by its path: what the disk holds, as a GString. */
static GHashTable *on_disk;

static bool is_kind(const char *name) { return !strcmp(kind, name); }

static void restore(gpointer path, gpointer content, G_GNUC_UNUSED gpointer unused) {
  const GString *bytes = content;
  if (!g_file_set_contents_full(path, bytes->str, (gssize)bytes->len, G_FILE_SET_CONTENTS_NONE,
                                0600, NULL))
    g_error("cannot restore %s", (char *)path);
}

static bool fails(const char *call) {
  if (++calls != fault_at)
    return calls > fault_at && is_kind("always");
  (void)fprintf(stderr, "storage fault in %s\n", call);
  if (is_kind("power") || is_kind("torn")) {
    g_hash_table_foreach(on_disk, restore, NULL);
    (void)raise(SIGKILL);
  }
  return true;
}

static sqlite3_file *real(sqlite3_file *file) { return ((File *)file)->real; }
#define REAL(file, method, ...) real(file)->pMethods->method(real(file), __VA_ARGS__)

/* Before a change. It reads through SQLite, since closing a descriptor would drop its locks. */
static GString *disk_content(sqlite3_file *file) {
  const char *path = ((File *)file)->path;
  GString *content = path ? g_hash_table_lookup(on_disk, path) : NULL;
  sqlite3_int64 size;
  if (content || !path)
    return content;
  if (REAL(file, xFileSize, &size) != SQLITE_OK)
    g_error("cannot measure %s", path);
  content = g_string_set_size(g_string_new(NULL), size);
  if (size && REAL(file, xRead, content->str, (int)size, 0) != SQLITE_OK)
    g_error("cannot read %s", path);
  g_hash_table_insert(on_disk, g_strdup(path), content);
  return content;
}

static int write_file(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
  if (fails("write"))
    return calls % 2 ? SQLITE_IOERR_WRITE : SQLITE_FULL;
  GString *content = disk_content(file);
  if (content && is_kind("torn") && (++writes + fault_at) % 2) {
    while (content->len < (gsize)offset)
      g_string_append_c(content, '\0');
    g_string_overwrite_len(content, offset, bytes, size);
  }
  return REAL(file, xWrite, bytes, size, offset);
}

static int truncate_file(sqlite3_file *file, sqlite3_int64 size) {
  if (fails("truncate"))
    return SQLITE_IOERR_TRUNCATE;
  disk_content(file);
  return REAL(file, xTruncate, size);
}

/* The real disk need not be waited for. */
static int sync_file(sqlite3_file *file, G_GNUC_UNUSED int flags) {
  if (fails("sync"))
    return SQLITE_IOERR_FSYNC;
  if (((File *)file)->path)
    g_hash_table_remove(on_disk, ((File *)file)->path);
  return SQLITE_OK;
}

static int read_file(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
  return fails("read") ? SQLITE_IOERR_READ : REAL(file, xRead, bytes, size, offset);
}

static int measure_file(sqlite3_file *file, sqlite3_int64 *size) {
  return fails("size") ? SQLITE_IOERR_FSTAT : REAL(file, xFileSize, size);
}

static int lock_file(sqlite3_file *file, int level) {
  return fails("lock") ? SQLITE_IOERR_LOCK : REAL(file, xLock, level);
}

static int map_index(sqlite3_file *file, int page, int size, int extends, volatile void **out) {
  *out = NULL;
  return fails("map") ? SQLITE_IOERR_SHMMAP : REAL(file, xShmMap, page, size, extends, out);
}

/* These never fail. */
static int close_file(sqlite3_file *file) { return real(file)->pMethods->xClose(real(file)); }
static int unlock_file(sqlite3_file *file, int level) { return REAL(file, xUnlock, level); }
static int is_reserved(sqlite3_file *file, int *out) { return REAL(file, xCheckReservedLock, out); }
static int control(sqlite3_file *file, int operation, void *argument) {
  return REAL(file, xFileControl, operation, argument);
}
static int sector_size(sqlite3_file *file) { return real(file)->pMethods->xSectorSize(real(file)); }
static int characteristics(sqlite3_file *file) {
  return real(file)->pMethods->xDeviceCharacteristics(real(file));
}
static int lock_index(sqlite3_file *file, int first, int count, int flags) {
  return REAL(file, xShmLock, first, count, flags);
}
static void barrier(sqlite3_file *file) { real(file)->pMethods->xShmBarrier(real(file)); }
static int unmap_index(sqlite3_file *file, int deletes) { return REAL(file, xShmUnmap, deletes); }

static const sqlite3_io_methods methods = {.iVersion = 2,
                                           .xClose = close_file,
                                           .xRead = read_file,
                                           .xWrite = write_file,
                                           .xTruncate = truncate_file,
                                           .xSync = sync_file,
                                           .xFileSize = measure_file,
                                           .xLock = lock_file,
                                           .xUnlock = unlock_file,
                                           .xCheckReservedLock = is_reserved,
                                           .xFileControl = control,
                                           .xSectorSize = sector_size,
                                           .xDeviceCharacteristics = characteristics,
                                           .xShmMap = map_index,
                                           .xShmLock = lock_index,
                                           .xShmBarrier = barrier,
                                           .xShmUnmap = unmap_index};

/* The real file lies right after ours. */
static int open_file(G_GNUC_UNUSED sqlite3_vfs *vfs, const char *path, sqlite3_file *out, int flags,
                     int *granted) {
  File *file = (File *)out;
  *file = (File){.path = path, .real = (sqlite3_file *)(file + 1)};
  if (fails("open"))
    return SQLITE_CANTOPEN;
  int result = real_vfs->xOpen(real_vfs, path, file->real, flags, granted);
  file->base.pMethods = file->real->pMethods ? &methods : NULL;
  return result;
}

static int delete_file(G_GNUC_UNUSED sqlite3_vfs *vfs, const char *path, int syncs_folder) {
  if (fails("delete"))
    return SQLITE_IOERR_DELETE;
  g_hash_table_remove(on_disk, path);
  return real_vfs->xDelete(real_vfs, path, syncs_folder);
}

static int access_file(G_GNUC_UNUSED sqlite3_vfs *vfs, const char *path, int flags, int *out) {
  return fails("access") ? SQLITE_IOERR_ACCESS : real_vfs->xAccess(real_vfs, path, flags, out);
}

static void content_free(gpointer content) { g_string_free(content, true); }

__attribute__((constructor)) static void install(void) {
  static sqlite3_vfs vfs;
  g_auto(GStrv) order = g_strsplit(g_getenv("STORAGE_FAULT"), " ", 2);
  kind = g_intern_string(order[0]);
  fault_at = g_ascii_strtoull(order[1], NULL, 10);
  on_disk = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, content_free);
  real_vfs = sqlite3_vfs_find(NULL);
  vfs = *real_vfs;
  vfs.zName = "faults";
  vfs.szOsFile += (int)sizeof(File);
  vfs.xOpen = open_file;
  vfs.xDelete = delete_file;
  vfs.xAccess = access_file;
  sqlite3_vfs_register(&vfs, true);
}
