/* Reports changes to paths, through inotify.
 *
 * An inotify watch follows an inode, not a path. So we watch folders, which report their entries by
 * name, and every folder up to the root, since any of them may be moved or removed. After that, a
 * queue overflow or a mount, all watches are set up again. */
#include "plugins/local/version.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/inotify.h>

enum {
  NAME_EVENTS = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO | IN_ATTRIB,
  CONTENT_EVENTS = IN_MODIFY | IN_CLOSE_WRITE, /* a write through mmap() shows only as the close */
  MOST_READS = 64, /* in one drain, which a busy folder could otherwise keep going */
};

typedef struct Folder {
  char *path;
  const struct Folder *parent; /* NULL for the root */
  GHashTable *objects;         /* a name to its whole path */
  struct Folder *alias;        /* the next that has the same watch, as through a bind mount */
  int watch;                   /* negative if it has none */
  int error;                   /* why not */
} Folder;

typedef struct {
  int inotify;
  /* Polling mountinfo consumes its event, so one descriptor wakes the epoll and drain() polls
   * another. */
  int mounts_to_wake, mounts_to_ask;
  int epoll;          /* an epoll of `inotify` and `mounts_to_wake` */
  GPtrArray *folders; /* each after its parent */
  GHashTable *by_path, *by_watch;
  /* During one drain: */
  GHashTable *touched; /* an object's path to its Folder */
  bool has_moved;      /* a watched folder may have moved */
} Listener;

static void folder_free(gpointer data) {
  Folder *folder = data;
  g_hash_table_unref(folder->objects);
  g_free(folder->path);
  g_free(folder);
}

static Folder *folder_above(Listener *listener, const char *path) {
  g_autofree char *above = g_path_get_dirname(path);
  Folder *folder = g_hash_table_lookup(listener->by_path, above);
  if (folder)
    return folder;
  folder = g_new(Folder, 1);
  *folder = (Folder){.parent = g_str_equal(above, "/") ? NULL : folder_above(listener, above),
                     .objects = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                     .watch = -1};
  folder->path = g_steal_pointer(&above);
  g_ptr_array_add(listener->folders, folder);
  g_hash_table_insert(listener->by_path, folder->path, folder);
  return folder;
}

static void touch_all(Listener *listener, Folder *folder) {
  GHashTableIter each;
  gpointer path;
  g_hash_table_iter_init(&each, folder->objects);
  while (g_hash_table_iter_next(&each, NULL, &path))
    g_hash_table_insert(listener->touched, path, folder);
}

/* A folder that has become a symlink counts as gone, since its target is not ours. */
static bool is_gone(const Folder *folder) {
  return folder && (folder->error == ENOENT || folder->error == ENOTDIR);
}

static void watch_folder(Listener *listener, Folder *folder) {
  uint32_t events = NAME_EVENTS | (g_hash_table_size(folder->objects) ? CONTENT_EVENTS : 0);
  int before = folder->watch;
  folder->watch = -1;
  errno = ENOENT;
  if (!is_gone(folder->parent))
    folder->watch =
        inotify_add_watch(listener->inotify, folder->path,
                          events | IN_MASK_ADD | IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK);
  folder->error = folder->watch < 0 ? errno : 0;
  if (folder->watch != before)
    touch_all(listener, folder);
  if (folder->watch < 0)
    return;
  folder->alias = g_hash_table_lookup(listener->by_watch, GINT_TO_POINTER(folder->watch));
  g_hash_table_insert(listener->by_watch, GINT_TO_POINTER(folder->watch), folder);
}

static void unwatch_if_unused(gpointer watch, G_GNUC_UNUSED gpointer folder, gpointer data) {
  const Listener *listener = data;
  if (!g_hash_table_contains(listener->by_watch, watch))
    inotify_rm_watch(listener->inotify, GPOINTER_TO_INT(watch));
}

/* An unreadable ancestor folder is common and seldom moved, so it is not worth a warning. */
static bool is_unwatchable(const Folder *folder) {
  return folder->error && !is_gone(folder) &&
         (folder->error != EACCES || g_hash_table_size(folder->objects));
}

static void watch_folders(HearthCall *call, Listener *listener) {
  g_autoptr(GHashTable) old = listener->by_watch;
  const Folder *unwatchable = NULL;
  listener->by_watch = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < listener->folders->len; i++) {
    Folder *folder = listener->folders->pdata[i];
    int old_error = folder->error;
    watch_folder(listener, folder);
    if (!unwatchable && folder->error != old_error && is_unwatchable(folder))
      unwatchable = folder;
  }
  g_hash_table_foreach(old, unwatch_if_unused, listener);
  if (unwatchable && unwatchable->error == ENOSPC)
    host->warn(call, "there are too many folders; raise fs.inotify.max_user_watches");
  else if (unwatchable)
    host->warn(call, "cannot watch %s: %s", unwatchable->path, g_strerror(unwatchable->error));
}

static void release(void *data) {
  Listener *listener = data;
  close(listener->inotify);
  close(listener->mounts_to_wake);
  close(listener->mounts_to_ask);
  close(listener->epoll);
  g_hash_table_unref(listener->touched);
  g_hash_table_unref(listener->by_watch);
  g_hash_table_unref(listener->by_path);
  g_ptr_array_unref(listener->folders);
  g_free(listener);
}

/* Without /proc, mounts are not noticed. */
static bool open_epoll(Listener *listener) {
  listener->mounts_to_wake = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
  listener->mounts_to_ask = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
  if ((listener->epoll = epoll_create1(EPOLL_CLOEXEC)) < 0)
    return false;
  epoll_ctl(listener->epoll, EPOLL_CTL_ADD, listener->mounts_to_wake,
            &(struct epoll_event){.events = EPOLLPRI});
  return !epoll_ctl(listener->epoll, EPOLL_CTL_ADD, listener->inotify,
                    &(struct epoll_event){.events = EPOLLIN});
}

static void *listen_to(HearthCall *call, const HearthValue *ids, int32_t *descriptor) {
  Listener *listener = g_new(Listener, 1);
  *listener = (Listener){.inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
                         .folders = g_ptr_array_new_with_free_func(folder_free),
                         .by_path = g_hash_table_new(g_str_hash, g_str_equal),
                         .by_watch = g_hash_table_new(NULL, NULL),
                         .touched = g_hash_table_new(NULL, NULL),
                         .mounts_to_wake = -1,
                         .mounts_to_ask = -1,
                         .epoll = -1};
  if (listener->inotify < 0 || !open_epoll(listener)) {
    host->fail(call, "cannot use inotify: %s", g_strerror(errno));
    release(listener);
    return NULL;
  }
  *descriptor = listener->epoll;
  for (size_t i = 0; i < host->count(call, ids); i++) {
    const char *id = host->string(call, host->item(call, ids, i), NULL);
    char *path = *id == '/' ? g_strdup(id) : NULL;
    if (path)
      g_hash_table_replace(folder_above(listener, path)->objects, strrchr(path, '/') + 1, path);
  }
  watch_folders(call, listener);
  g_hash_table_remove_all(listener->touched);
  return listener;
}

static void note_entry(Listener *listener, Folder *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder->path, name, NULL);
  char *object = g_hash_table_lookup(folder->objects, name);
  if (object)
    g_hash_table_insert(listener->touched, object, folder);
  listener->has_moved |= g_hash_table_contains(listener->by_path, path);
}

static void note_event(Listener *listener, const struct inotify_event *event) {
  for (guint i = 0; (event->mask & IN_Q_OVERFLOW) && i < listener->folders->len; i++)
    touch_all(listener, listener->folders->pdata[i]);
  Folder *folder = g_hash_table_lookup(listener->by_watch, GINT_TO_POINTER(event->wd));
  listener->has_moved |= (event->mask & IN_Q_OVERFLOW) || (folder && (event->mask & IN_IGNORED));
  for (; folder && event->len; folder = folder->alias)
    note_entry(listener, folder, event->name);
}

static bool read_events(Listener *listener) {
  _Alignas(struct inotify_event) char block[65536];
  ssize_t size = 0;
  for (int i = 0; i < MOST_READS && (size = read(listener->inotify, block, sizeof block)) > 0; i++)
    for (const char *at = block; at < block + size;) {
      const struct inotify_event *event = (const void *)at;
      note_event(listener, event);
      at += sizeof *event + event->len;
    }
  return size >= 0 || errno == EAGAIN || errno == EINTR;
}

static const HearthValue *take_versions(HearthCall *call, Listener *listener) {
  g_autoptr(GPtrArray) pairs = g_ptr_array_new();
  GHashTableIter each;
  gpointer path;
  gpointer folder;
  g_hash_table_iter_init(&each, listener->touched);
  while (g_hash_table_iter_next(&each, &path, &folder)) {
    const HearthValue *version = is_gone(folder) ? NULL : version_on_disk(call, path);
    g_ptr_array_add(pairs, (gpointer)make_text(call, path));
    g_ptr_array_add(pairs, (gpointer)(version ? version : host->make_null(call)));
  }
  g_hash_table_remove_all(listener->touched);
  return host->make_map(call, (const HearthValue *const *)pairs->pdata, pairs->len / 2);
}

static const HearthValue *drain(HearthCall *call, void *data) {
  Listener *listener = data;
  if (!read_events(listener))
    return host->fail(call, "cannot read from inotify: %s", g_strerror(errno));
  if (poll(&(struct pollfd){listener->mounts_to_ask, POLLPRI, 0}, 1, 0) > 0 || listener->has_moved)
    watch_folders(call, listener);
  listener->has_moved = false;
  return take_versions(call, listener);
}

const HearthNotifier path_notifier = {
    .size = sizeof path_notifier, .listen = listen_to, .drain = drain, .release = release};
