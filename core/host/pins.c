#include "core/host/pins.h"

#include "base/error.h"
#include "core/host/call.h"
#include "core/host/file_digest.h"

/* A plugin or provider that has been found. */
typedef struct {
  PinKind kind;
  char *name, *version, *path;
  char *fingerprint; /* when it was found */
  char *digest;      /* NULL until it is needed */
} Program;

struct Pins {
  PinMode mode;
  Value *lock;
  bool is_stored;
  GMutex mutex;        /* for the lists: callbacks on threads ask for versions */
  GPtrArray *admitted; /* Program; none is ever dropped */
  GPtrArray *refusals; /* char * */
};

static void program_free(Program *program) {
  g_free(program->name);
  g_free(program->version);
  g_free(program->path);
  g_free(program->fingerprint);
  g_free(program->digest);
  g_free(program);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Program, program_free)

Pins *pins_new(void) {
  Pins *pins = g_new0(Pins, 1);
  g_mutex_init(&pins->mutex);
  pins->admitted = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
  pins->refusals = g_ptr_array_new_with_free_func(g_free);
  return pins;
}

void pins_free(Pins *pins) {
  value_unref(pins->lock);
  g_mutex_clear(&pins->mutex);
  g_ptr_array_unref(pins->admitted);
  g_ptr_array_unref(pins->refusals);
  g_free(pins);
}

void pins_set_mode(Pins *pins, PinMode mode) { pins->mode = mode; }

const Value *pins_lock(const Pins *pins) { return pins->lock; }

bool pins_are_active(const Pins *pins) { return pins->lock || pins->mode != PINS_ENFORCE; }

/* A process keeps running the code that it first loaded from a path, even if the file changes. */
static bool is_as_first_admitted(const Program *program, bool admits) {
  static GMutex mutex;
  static GHashTable *fingerprints; /* by path */
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&mutex);
  if (!fingerprints)
    fingerprints = g_hash_table_new(g_str_hash, g_str_equal);
  const char *first = g_hash_table_lookup(fingerprints, program->path);
  if (!first && admits)
    g_hash_table_insert(fingerprints, g_strdup(program->path), g_strdup(program->fingerprint));
  return !first || !g_strcmp0(first, program->fingerprint);
}

static bool take_digest(const Pins *pins, Program *program, GError **error) {
  if (program->digest)
    return true;
  g_autofree char *digest = file_digest(program->path, pins->mode == PINS_ENFORCE, error);
  if (!digest)
    return false;
  g_autofree char *now = file_fingerprint(program->path);
  if (g_strcmp0(now, program->fingerprint) != 0 || !is_as_first_admitted(program, false))
    return fail(error, ERROR_PLUGIN,
                "%s has changed since this process loaded it; start hearth again", program->path);
  program->digest = g_steal_pointer(&digest);
  return true;
}

static const char *version_name(const char *version) { return *version ? version : "(none)"; }

/* Takes `problem`. */
static bool refuse(const Pins *pins, char *problem, const char *lead, GError **error) {
  g_autofree char *text = problem;
  return fail(error, ERROR_PLUGIN, "%s" LOCK_FILE_NAME " %s; %srun \"hearth lock\"%s",
              pins->is_stored ? "the stored " : "", text, lead,
              pins->is_stored ? " and deploy with -t, or give --ignore-pins" : "");
}

static bool check(const Pins *pins, Program *program, GError **error) {
  if (pins->mode != PINS_ENFORCE)
    return take_digest(pins, program, error);
  if (!pins->lock)
    return true;
  Pin pin = lock_find(pins->lock, program->kind, program->name);
  g_autofree char *what = g_strdup_printf("the %s %s", pin_kind_name(pin.kind), pin.name);
  if (!pin.version)
    return refuse(pins, g_strdup_printf("does not list %s", what), "to add it, ", error);
  /* A plugin's version is not known before it is loaded, so only its digest is checked. */
  if (pin.kind == PIN_PROVIDER && strcmp(pin.version, program->version) != 0)
    return refuse(pins,
                  g_strdup_printf("pins %s at version %s, but %s is version %s", what,
                                  version_name(pin.version), program->path,
                                  version_name(program->version)),
                  "install the pinned one, or ", error);
  if (!pin.digest)
    return refuse(pins, g_strdup_printf("has no digest of %s for %s", what, lock_platform()),
                  "to add it, ", error);
  return take_digest(pins, program, error) &&
         (!g_strcmp0(pin.digest, program->digest) ||
          refuse(pins,
                 g_strdup_printf("pins %s to the SHA-256 digest %s, but %s has %s", what,
                                 pin.digest, program->path, program->digest),
                 "install the pinned one or, if you trust this one, ", error));
}

static bool check_and_note(Pins *pins, Program *program, GError **error) {
  g_autoptr(GError) cause = NULL;
  if (check(pins, program, &cause))
    return true;
  if (!g_ptr_array_find_with_equal_func(pins->refusals, cause->message, g_str_equal, NULL))
    g_ptr_array_add(pins->refusals, g_strdup(cause->message));
  g_propagate_error(error, g_steal_pointer(&cause));
  return false;
}

void pins_hold(Pins *pins, const Value *lock, bool is_stored) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pins->mutex);
  value_replace(&pins->lock, value_ref(lock));
  pins->is_stored = is_stored;
  g_ptr_array_set_size(pins->refusals, 0);
  for (guint i = 0; i < pins->admitted->len; i++) {
    Program *program = pins->admitted->pdata[i];
    if (!check(pins, program, NULL))
      g_ptr_array_add(pins->refusals,
                      g_strdup_printf("this process has loaded %s, which " LOCK_FILE_NAME
                                      " no longer pins; start hearth again",
                                      program->path));
  }
}

static Program *find_admitted(const Pins *pins, PinKind kind, const char *name) {
  for (guint i = 0; i < pins->admitted->len; i++) {
    Program *program = pins->admitted->pdata[i];
    if (program->kind == kind && !strcmp(program->name, name))
      return program;
  }
  return NULL;
}

bool pins_admit(Pins *pins, PinKind kind, const char *name, const char *version, const char *path,
                GError **error) {
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pins->mutex);
  g_autoptr(Program) program = g_new(Program, 1);
  *program = (Program){kind, g_utf8_make_valid(name, -1), g_utf8_make_valid(version, -1),
                       g_strdup(path), .fingerprint = file_fingerprint(path)};
  Program *known = find_admitted(pins, kind, program->name);
  if (known && !strcmp(known->path, path) && !g_strcmp0(known->fingerprint, program->fingerprint))
    return check_and_note(pins, known, error);
  if (!check_and_note(pins, program, error))
    return false;
  is_as_first_admitted(program, true);
  if (!known)
    g_ptr_array_add(pins->admitted, g_steal_pointer(&program));
  return true;
}

bool pins_report(const Pins *pins, Diagnostics *diagnostics) {
  for (guint i = 0; i < pins->refusals->len; i++)
    diagnostics_error(diagnostics, PROBLEM_PLUGIN, NOWHERE, "%s", (char *)pins->refusals->pdata[i]);
  return !pins->refusals->len;
}

static int compare_pins(gconstpointer a, gconstpointer b) {
  const Pin *first = a, *second = b;
  return first->kind != second->kind ? (int)first->kind - (int)second->kind
                                     : strcmp(first->name, second->name);
}

GArray *pins_recorded(const Pins *pins) {
  GArray *recorded = g_array_new(false, false, sizeof(Pin));
  for (guint i = 0; i < pins->admitted->len; i++) {
    const Program *program = pins->admitted->pdata[i];
    Pin pin = {program->kind, program->name, program->version, program->digest};
    g_array_append_val(recorded, pin);
  }
  g_array_sort(recorded, compare_pins);
  return recorded;
}

static const char *api_pinned_version(HearthCall *call, const char *provider) {
  Pins *pins = call->plugin->pins;
  if (!provider)
    return NULL;
  g_autoptr(GMutexLocker) held = g_mutex_locker_new(&pins->mutex);
  const Program *admitted = find_admitted(pins, PIN_PROVIDER, provider);
  if (admitted)
    return admitted->version;
  return pins->mode == PINS_UPGRADE ? NULL : lock_find(pins->lock, PIN_PROVIDER, provider).version;
}

static int32_t api_check_pin(HearthCall *call, const char *provider, const char *version,
                             const char *path) {
  g_autoptr(GError) error = NULL;
  if (!provider || !path)
    call_refuse(call, PROBLEM_PLUGIN, "the plugin checked a pin without a name or a path");
  else if (!pins_admit(call->plugin->pins, PIN_PROVIDER, provider, version ? version : "", path,
                       &error))
    call_refuse(call, PROBLEM_PLUGIN, "%s", error->message);
  return !call->failure;
}

void pin_api_fill(HearthHost *api) {
  api->pinned_version = api_pinned_version;
  api->check_pin = api_check_pin;
}
