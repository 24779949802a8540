#pragma once

#include "core/engine.h"

/* Everything is borrowed. */
typedef struct {
  const char *listen;                          /* ADDRESS:PORT */
  const char *token_file, *tls_cert, *tls_key; /* nullable */
  bool is_insecure;
  bool is_for_guests;    /* serve only the guests' routes */
  bool logs_stats;       /* how many rows each reply took */
  double client_timeout; /* in seconds: to send a request, and again to take its reply */
  void (*log)(const char *format, ...) G_GNUC_PRINTF(1, 2);
} ServerConfig;
