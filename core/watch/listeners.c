#include "core/watch/listeners.h"

#include <poll.h>

typedef struct {
  const Type *type;  /* the first with this notifier */
  GHashTable *paths; /* a physical id to a GPtrArray of the resources that hold it */
  void *handle;      /* NULL unless it is listening */
  int32_t descriptor;
} Listener;

struct Listeners {
  ListenersConfig config;
  GPtrArray *all; /* Listener */
  bool is_sound;
};

static void release(Listener *listener) {
  g_auto(HearthCall) call;
  call_init(&call, NULL, listener->type->plugin, PROBLEM_PLUGIN);
  if (listener->handle)
    call_run(&call, &(Callback){.release = listener->type->api.notifier->release,
                                .listener = g_steal_pointer(&listener->handle)});
}

static void listener_free(gpointer data) {
  Listener *listener = data;
  release(listener);
  g_hash_table_unref(listener->paths);
  g_free(listener);
}

Listeners *listeners_new(const ListenersConfig *config) {
  Listeners *listeners = g_new(Listeners, 1);
  *listeners = (Listeners){*config, g_ptr_array_new_with_free_func(listener_free), true};
  return listeners;
}

void listeners_free(Listeners *listeners) {
  g_ptr_array_unref(listeners->all);
  g_free(listeners);
}

bool listeners_are_healthy(const Listeners *listeners) { return listeners->is_sound; }

static Listener *listener_for(Listeners *listeners, const Type *type) {
  for (guint i = 0; i < listeners->all->len; i++) {
    Listener *listener = listeners->all->pdata[i];
    if (listener->type->api.notifier == type->api.notifier)
      return listener;
  }
  Listener *listener = g_new0(Listener, 1);
  listener->type = type;
  listener->paths =
      g_hash_table_new_full(value_string_hash, value_string_equal, (GDestroyNotify)value_unref,
                            (GDestroyNotify)g_ptr_array_unref);
  g_ptr_array_add(listeners->all, listener);
  return listener;
}

void listeners_add(Listeners *listeners, const Type *type, const Value *physical_id,
                   const char *path) {
  if (!type->api.notifier)
    return;
  GHashTable *paths = listener_for(listeners, type)->paths;
  if (!g_hash_table_contains(paths, physical_id))
    g_hash_table_insert(paths, value_ref(physical_id), g_ptr_array_new_with_free_func(g_free));
  g_ptr_array_add(g_hash_table_lookup(paths, physical_id), g_strdup(path));
}

static void warn(Listeners *listeners, const Listener *listener, const char *cause) {
  g_autofree char *text =
      g_strdup_printf("the plugin %s may miss changes, which only a resync then finds: %s",
                      listener->type->plugin->about.name, cause);
  listeners->is_sound = false;
  listeners->config.warn(listeners->config.data, text);
}

static void begin_call(HearthCall *call, const Listeners *listeners, const Listener *listener) {
  call_init(call, listeners->config.settings, listener->type->plugin, PROBLEM_PLUGIN);
}

static void end_call(HearthCall *call, Listeners *listeners, Listener *listener) {
  for (guint i = 0; call->warnings && i < call->warnings->len; i++)
    warn(listeners, listener, call->warnings->pdata[i]);
  if (!call->failure)
    return;
  warn(listeners, listener, call->failure);
  release(listener);
}

static void add_id(gpointer id, G_GNUC_UNUSED gpointer paths, gpointer ids) {
  builder_add(ids, value_ref(id));
}

static void start(gpointer data, gpointer listeners) {
  Listener *listener = data;
  g_auto(Builder) ids = {0};
  g_auto(HearthCall) call;
  g_hash_table_foreach(listener->paths, add_id, &ids);
  begin_call(&call, listeners, listener);
  listener->descriptor = -1;
  listener->handle =
      (void *)call_run(&call, &(Callback){.listen = listener->type->api.notifier->listen,
                                          .value = call_keep(&call, builder_list(&ids)),
                                          .descriptor = &listener->descriptor});
  if (!listener->handle || listener->descriptor < 0)
    call_refuse(&call, PROBLEM_PLUGIN, "it gave no listener, or no descriptor");
  end_call(&call, listeners, listener);
}

void listeners_start(Listeners *listeners) {
  g_ptr_array_foreach(listeners->all, start, listeners);
}

static void drain(Listeners *listeners, Listener *listener, bool has_ended) {
  g_auto(HearthCall) call;
  begin_call(&call, listeners, listener);
  const Value *versions = call_run(&call, &(Callback){.drain = listener->type->api.notifier->drain,
                                                      .listener = listener->handle});
  if (versions && versions->kind != VALUE_MAP)
    call_refuse(&call, PROBLEM_PLUGIN, "it gave something other than a map of versions");
  for (size_t i = 0; !call.failure && i < value_count(versions); i++) {
    const GPtrArray *paths = g_hash_table_lookup(listener->paths, value_key(versions, i));
    const Value *version = value_item(versions, i);
    for (guint j = 0; paths && j < paths->len; j++)
      listeners->config.hear(listeners->config.data, paths->pdata[j],
                             value_is_absent(version) ? NULL : version);
  }
  if (has_ended)
    call_refuse(&call, PROBLEM_PLUGIN, "its descriptor was closed");
  end_call(&call, listeners, listener);
}

bool listeners_poll(Listeners *listeners, gint64 timeout) {
  guint count = listeners->all->len;
  g_autofree struct pollfd *polled = g_new(struct pollfd, count);
  for (guint i = 0; i < count; i++) {
    const Listener *listener = listeners->all->pdata[i];
    polled[i] = (struct pollfd){listener->handle ? listener->descriptor : -1, POLLIN, 0};
  }
  struct timespec wait = {timeout / G_USEC_PER_SEC, timeout % G_USEC_PER_SEC * 1000};
  if (ppoll(polled, count, &wait, NULL) <= 0)
    return false;
  for (guint i = 0; i < count; i++)
    if (polled[i].revents)
      drain(listeners, listeners->all->pdata[i], polled[i].revents != POLLIN);
  return true;
}
