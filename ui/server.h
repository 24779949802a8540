/* The server of `hearth ui`: the page's files, and read-only queries of the database. */
#pragma once

#include "core/engine.h"

typedef struct UiServer UiServer;

/* Serves on its own threads. Each request gets a new engine configured like `model`, so requests
 * share nothing and read current data. Setting `*cancel` interrupts them. */
UiServer *ui_server_start(Engine *model, const char *listen, const gint *cancel, GError **error);
/* With the token. */
const char *ui_server_url(const UiServer *server);
/* Waits for the requests that are being answered. */
void ui_server_stop(UiServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UiServer, ui_server_stop)
