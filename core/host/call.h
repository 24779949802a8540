/* One callback into a plugin: the values that it made, and what it has read and said. */
#pragma once

#include "base/builder.h"
#include "core/host/host.h"

G_BEGIN_DECLS

typedef struct {
  Limits limits;
  bool show_secrets;
  const char *signal_url;     /* the URL that guests are given; nullable */
  bool is_signal_url_assumed; /* it is a server's own address, which a cloud may not reach */
  const Value *(*enrol_guest)(HearthCall *call, const Value *settings); /* from core/guests */
  struct StandIns *stand_ins; /* under `hearth test`; see execute/stand_ins.h */
} CallSettings;

struct HearthCall {
  const CallSettings *settings; /* NULL for a callback that is given no call */
  Plugin *plugin;
  const char *callee; /* the name of the function, constraint or policy; nullable */
  Place place;        /* of a function's call */
  Builder pool;
  const Value *binding; /* nullable */
  uint64_t steps, bytes;
  bool read_secret, met_unknown;
  bool is_on_thread; /* a task: it polls for cancellation, and the run's budget cannot stop it */
  char *failure;
  Problem problem;      /* of the failure */
  bool failed_on_known; /* before it met an unknown, so the failure stands whatever that becomes */
  const Value *blamed;
  GPtrArray *warnings; /* char *; NULL until there is one */
  /* At most one of these, by what is being called: */
  struct FunctionCall *function;
  struct ResourceCall *resource;
};

/* `problem` is what the plugin's own failures count as. */
void call_init(HearthCall *call, const CallSettings *settings, Plugin *plugin, Problem problem);
void call_clear(HearthCall *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HearthCall, call_clear)

/* A plugin's function, with its arguments. At most one of the functions is set. */
typedef struct {
  void (*act)(HearthCall *call);
  void (*check)(HearthCall *call, const Value *value);
  const Value *(*evaluate)(HearthCall *call, const Value *value);
  const HearthType *(*find_type)(HearthCall *call, const char *name);
  const HearthFunction *(*find_function)(HearthCall *call, const char *name);
  void *(*listen)(HearthCall *call, const Value *value, int32_t *descriptor);
  const Value *(*drain)(HearthCall *call, void *listener);
  void (*release)(void *listener);

  const Value *value;
  const char *name;
  int32_t *descriptor;
  void *listener;
} Callback;

/* Every callback of every plugin is called here, under the plugin's thread model. Gives what the
 * callback returns, or NULL. */
const void *call_run(HearthCall *call, const Callback *callback);
/* Called repeatedly while this thread waits for a serial plugin that another thread is in. */
typedef struct {
  void (*check)(void *data); /* nullable */
  void *data;
} WaitHook;
/* Returns the previous hook. */
WaitHook call_set_wait_hook(WaitHook next);
/* From inside a callback: lets the plugin's other callbacks run until `wait` returns. */
void call_yield(HearthCall *call, void (*wait)(HearthCall *call));

/* Takes `value` (nullable) into the pool. */
const Value *call_keep(HearthCall *call, Value *value);
/* Fails the call with a message that is not masked, and so must hold no secret. Returns NULL. */
const Value *call_refuse(HearthCall *call, Problem problem, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* HearthHost.warn. */
void call_warn(HearthCall *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes that the plugin has looked at this value, or with `deeply` at all of it. Gives whether it
 * is there and known. */
bool call_reads(HearthCall *call, const Value *value, bool deeply);

/* Reports the call's warnings, and its failure unless an unknown may explain that. They are placed
 * at the blamed value if it lies within `place`. `label` (nullable) starts each. */
void call_report(const HearthCall *call, Place place, const char *label, Diagnostics *diagnostics);

/* While the log is on: a line about the call. `text` holds no secret. */
void call_log(const HearthCall *call, const char *text);

/* Each fills in its part of the host's table. */
void call_api_fill(HearthHost *api);
void value_api_fill(HearthHost *api);

G_END_DECLS
