/* What every part of terraform.so shares. */
#pragma once

#include <glib.h>
#include <hearth/plugin.h>
#include <stdbool.h>
#include <string.h>

extern const HearthHost *host;

/* Sets `error`, whose code has no meaning, and returns NULL. */
void *refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

const HearthValue *make_text(HearthCall *call, const char *text);

/* For sorting an array of strings. */
int compare_strings(gconstpointer a, gconstpointer b);
/* The path of `key`'s entry in the user's cache, whose folder is made if that is possible. */
char *cache_path(const char *kind, const char *key);
void remove_tree(const char *path);
