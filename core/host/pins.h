/* Enforcing a lock file: each third-party plugin and each provider is checked here before any of
 * its code runs. */
#pragma once

#include "core/host/host.h"
#include "core/host/lock_file.h"

G_BEGIN_DECLS

typedef enum {
  PINS_ENFORCE,
  PINS_RECORD,  /* everything passes, and a pinned version is preferred */
  PINS_UPGRADE, /* everything passes, and the newest version is taken */
} PinMode;

/* With no lock, so that everything passes. */
Pins *pins_new(void);
void pins_free(Pins *pins);

/* Before anything is loaded. */
void pins_set_mode(Pins *pins, PinMode mode);
/* Enforces `lock` (nullable) from now on, also on what is already loaded. One that `is_stored` came
 * from the database or a saved plan, so `hearth lock` does not update it. */
void pins_hold(Pins *pins, const Value *lock, bool is_stored);
/* Borrowed and nullable. */
const Value *pins_lock(const Pins *pins);
/* Whether anything is being checked or recorded. */
bool pins_are_active(const Pins *pins);

/* Before the code at `path` is loaded or run. `version` is "" if it has none. */
bool pins_admit(Pins *pins, PinKind kind, const char *name, const char *version, const char *path,
                GError **error);
/* Reports what has been refused since pins_hold(), and tells whether there was nothing. */
bool pins_report(const Pins *pins, Diagnostics *diagnostics);
/* A Pin for each admitted program, by kind and name. Only while recording. */
GArray *pins_recorded(const Pins *pins);

void pin_api_fill(HearthHost *api);

G_END_DECLS
