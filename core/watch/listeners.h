/* The host's side of HearthNotifier: one listener for each notifier, on all of its objects. */
#pragma once

#include "core/host/call.h"

G_BEGIN_DECLS

typedef struct Listeners Listeners;

typedef struct {
  const CallSettings *settings;
  /* `version` is nullable. */
  void (*hear)(void *data, const char *path, const Value *version);
  void (*warn)(void *data, const char *text);
  void *data;
} ListenersConfig;

Listeners *listeners_new(const ListenersConfig *config);
void listeners_free(Listeners *listeners);

/* Before listeners_start(). It does nothing for a type that has no notifier. */
void listeners_add(Listeners *listeners, const Type *type, const Value *physical_id,
                   const char *path);
void listeners_start(Listeners *listeners);
/* False if a listener has failed or warned, so that changes may be missed. */
bool listeners_are_healthy(const Listeners *listeners);

/* Waits up to this many microseconds, or until a signal, and delivers the notifications. Returns
 * whether any listener was readable. */
bool listeners_poll(Listeners *listeners, gint64 timeout);

G_END_DECLS
