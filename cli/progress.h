/* What the user sees of a run, and how they stop it. */
#pragma once

#include "cli/options.h"

typedef struct {
  Engine *engine;
  const Options *options;
  GThread *ticker; /* on a terminal, it keeps a last line up to date */
  GMutex lock;     /* of standard error, and of the rest */
  GCond ending;
  bool has_ended, shows_line;
  gint64 started;
  size_t done, expected;
  GHashTable *running; /* paths */
} Display;

/* Sets the request's observer, and makes SIGINT and SIGTERM cancel it. */
void display_start(Display *display, Engine *engine, const Options *options, Request *request);
void display_clear(Display *display);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Display, display_clear)
