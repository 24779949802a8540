#include "core/host/call.h"

#include "base/text.h"
#include "core/host/call_guard.h"
#include "core/host/log.h"
#include "core/host/resource_call.h"

#include <string.h>

void call_init(HearthCall *call, const CallSettings *settings, Plugin *plugin, Problem problem) {
  *call = (HearthCall){.settings = settings, .plugin = plugin, .problem = problem};
}

void call_clear(HearthCall *call) {
  builder_clear(&call->pool);
  g_clear_pointer(&call->failure, g_free);
  g_clear_pointer(&call->warnings, g_ptr_array_unref);
}

static _Thread_local WaitHook wait_hook;

WaitHook call_set_wait_hook(WaitHook next) {
  WaitHook earlier = wait_hook;
  wait_hook = next;
  return earlier;
}

static void lock_plugin(const Plugin *plugin) {
  const gulong microseconds = 200;
  if (plugin->about.threading != HEARTH_SERIAL)
    return;
  if (!wait_hook.check)
    g_rec_mutex_lock(plugin->serial);
  else
    for (; !g_rec_mutex_trylock(plugin->serial); g_usleep(microseconds))
      wait_hook.check(wait_hook.data);
}

static void unlock_plugin(const Plugin *plugin) {
  if (plugin->about.threading == HEARTH_SERIAL)
    g_rec_mutex_unlock(plugin->serial);
}

static const void *dispatch(HearthCall *call, const Callback *callback) {
  if (callback->evaluate)
    return callback->evaluate(call, callback->value);
  if (callback->find_type)
    return callback->find_type(call, callback->name);
  if (callback->find_function)
    return callback->find_function(call, callback->name);
  if (callback->listen)
    return callback->listen(call, callback->value, callback->descriptor);
  if (callback->drain)
    return callback->drain(call, callback->listener);
  if (callback->check)
    callback->check(call, callback->value);
  else if (callback->act)
    callback->act(call);
  else if (callback->release)
    callback->release(callback->listener);
  return NULL;
}

static const void *dispatch_guarded(HearthCall *call, const Callback *callback) {
  CallGuard guard;
  call_guard_begin(&guard, call->plugin->path, call);
  const void *result = dispatch(call, callback);
  call_guard_end(&guard);
  return result;
}

const void *call_run(HearthCall *call, const Callback *callback) {
  lock_plugin(call->plugin);
  const void *result =
      call->plugin->path ? dispatch_guarded(call, callback) : dispatch(call, callback);
  unlock_plugin(call->plugin);
  return result;
}

void call_yield(HearthCall *call, void (*wait)(HearthCall *call)) {
  unlock_plugin(call->plugin);
  wait(call);
  lock_plugin(call->plugin);
}

const Value *call_keep(HearthCall *call, Value *value) {
  if (value)
    builder_add(&call->pool, value);
  return value;
}

bool call_reads(HearthCall *call, const Value *value, bool deeply) {
  bool is_unknown = deeply ? value_has_unknown(value) : value_is(value, VALUE_UNKNOWN);
  call->read_secret |= deeply ? value_has_secret(value) : value_is_secret(value);
  call->met_unknown |= is_unknown;
  return value && !is_unknown;
}

static void set_failure(HearthCall *call, char *text) {
  call->failure = text;
  call->failed_on_known = !call->met_unknown;
}

const Value *call_refuse(HearthCall *call, Problem problem, const char *format, ...) {
  if (call->failure)
    return NULL;
  va_list arguments;
  va_start(arguments, format);
  set_failure(call, g_strdup_vprintf(format, arguments));
  va_end(arguments);
  call->problem = problem;
  return NULL;
}

/* The format is the plugin's own text; only what it fills in can come from a secret. */
static char *mask_arguments(const char *format, const char *note) {
  GString *text = g_string_new(NULL);
  bool has_masked = false;
  for (const char *at = format; *at; at++) {
    if (*at != '%' || *++at == '%') {
      g_string_append_c(text, *at);
      continue;
    }
    at += strspn(at, "#0123456789-+ '.*hlLjzt");
    at -= !*at;
    g_string_append(text, SECRET_MASK);
    has_masked = true;
  }
  if (has_masked)
    g_string_append(text, note);
  return g_string_free(text, false);
}

G_GNUC_PRINTF(2, 0)
static char *compose(const HearthCall *call, const char *format, va_list arguments) {
  if (call->read_secret && !call->settings->show_secrets)
    return mask_arguments(format, " (masked, because a secret was read; --show-secrets shows all)");
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  return g_utf8_make_valid(text, -1);
}

G_GNUC_PRINTF(2, 3)
static const Value *api_fail(HearthCall *call, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!call->failure)
    set_failure(call, compose(call, format, arguments));
  va_end(arguments);
  return NULL;
}

void call_warn(HearthCall *call, const char *format, ...) {
  if (!call->warnings)
    call->warnings = g_ptr_array_new_with_free_func(g_free);
  va_list arguments;
  va_start(arguments, format);
  g_ptr_array_add(call->warnings, compose(call, format, arguments));
  va_end(arguments);
}

void call_log(const HearthCall *call, const char *text) {
  const ResourceCall *resource = call->resource;
  if (!resource) {
    log_line(call->plugin->about.name, text);
    return;
  }
  const Value *name = resource->fields[HEARTH_FIELD_NAME];
  const char *known_as =
      value_is(name, VALUE_STRING) && !value_is_secret(name) ? value_text(name) : SECRET_MASK;
  g_autofree char *subject =
      g_strconcat(resource->type->api.name, " ", resource->path ? resource->path : known_as, NULL);
  log_line(subject, text);
}

/* Logs are kept and passed on, so --show-secrets does not reach them. */
G_GNUC_PRINTF(2, 3)
static void api_log(HearthCall *call, const char *format, ...) {
  if (!log_is_on())
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = call->read_secret
                              ? mask_arguments(format, " (masked, because a secret was read)")
                              : g_strdup_vprintf(format, arguments);
  va_end(arguments);
  call_log(call, text);
}

static void api_blame(HearthCall *call, const Value *value) {
  if (!call->failure)
    call->blamed = value;
}

static int32_t api_spend(HearthCall *call, uint64_t steps, uint64_t bytes) {
  const Limits *limits = &call->settings->limits;
  if (!g_uint64_checked_add(&call->steps, call->steps, steps))
    call->steps = UINT64_MAX;
  if (call->steps > limits->steps || bytes > limits->value_bytes) {
    g_autofree char *excess = bytes > limits->value_bytes ? limits_check_bytes(limits, bytes)
                                                          : limits_check_steps(limits, call->steps);
    call_refuse(call, PROBLEM_LIMIT, "%s", excess);
  } else if (!call->is_on_thread && !call->failure) {
    g_autofree char *excess = budget_spend(limits->budget, steps, bytes);
    if (excess)
      call_refuse(call, PROBLEM_LIMIT, "%s", excess);
  }
  return !call->failure;
}

static const Value *api_binding(HearthCall *call) { return call->binding; }

void call_report(const HearthCall *call, Place place, const char *label, Diagnostics *diagnostics) {
  if (!call->failure && !call->warnings)
    return;
  g_autofree char *within = call->blamed && place.node ? node_path(place.node, call->blamed) : NULL;
  if (within)
    place.node = call->blamed;
  g_autofree char *lead = label ? g_strconcat(label, ": ", NULL) : g_strdup("");
  for (guint i = 0; call->warnings && i < call->warnings->len; i++)
    diagnostics_warn(diagnostics, call->problem == PROBLEM_POLICY ? PROBLEM_POLICY : PROBLEM_NOTICE,
                     place, "%s%s", lead, (char *)call->warnings->pdata[i]);
  if (call->failed_on_known)
    diagnostics_error(diagnostics, call->problem, place, "%s%s", lead, call->failure);
}

void call_api_fill(HearthHost *api) {
  api->fail = api_fail;
  api->warn = call_warn;
  api->log = api_log;
  api->blame = api_blame;
  api->spend = api_spend;
  api->binding = api_binding;
}
