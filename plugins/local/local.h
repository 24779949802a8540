/* What the types of local.so share. */
#pragma once

#include <glib.h>
#include <hearth/plugin.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

extern const HearthHost *host;
extern const HearthType file_type, directory_type, symlink_type, command_type;
extern const HearthNotifier path_notifier;

typedef int Descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, close, -1)

/* NULL if it is absent or null. */
const HearthValue *property(HearthCall *call, const char *name);
const char *text_of_field(HearthCall *call, int32_t field);
const HearthValue *make_text(HearthCall *call, const char *text);
/* Fails the call with "`what` must be `wanted`, not VALUE", placed at the value. */
void reject(HearthCall *call, const HearthValue *value, const char *what, const char *wanted);
/* Fails the call with `words`, then `detail` unless it is NULL. Only the detail is ever masked. */
void fail_with(HearthCall *call, const char *words, const char *detail);
