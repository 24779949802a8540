/* What the user sees of a run, and how they stop it. */
#pragma once

#include "cli/options.h"

typedef struct {
  Engine *engine;
  const Options *options;
  bool is_live; /* on a terminal, a last line is kept up to date */
  bool shows_line;
  gint64 next_redraw;
  GHashTable *running; /* paths */
} Display;

/* Sets the request's observer, and makes SIGINT and SIGTERM cancel it. */
void display_start(Display *display, Engine *engine, const Options *options, Request *request);
void display_clear(Display *display);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Display, display_clear)
